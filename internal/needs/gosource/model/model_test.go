package model_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"leastwise/internal/needs/gosource/model"
)

func TestUsersModelsExtendAndOverride(t *testing.T) {
	table, err := model.Load("testdata/version1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	rotate := []string{"example.com/certs.RotateEvery"}
	if f := table.Lookup(rotate, "v1.2.0", false); f == nil || f.Requests[0].Resource.Name != "secrets" || f.Requests[0].Name.Op != model.Field {
		t.Errorf("the model is %+v", f)
	}
	if table.Lookup(rotate, "v1.1.9", false) != nil {
		t.Error("the model applies to a version before its own")
	}
	if table.Lookup([]string{"os.Exit"}, "", false).Does != model.Nothing {
		t.Error("the built-in model wins over the user's")
	}
	for path, want := range map[string]bool{"example.com/certs": false, "k8s.io/client-go/rest": false, "k8s.io/client-go/util/retry": true} {
		if read, decided := table.Reading(path); read != want || !decided {
			t.Errorf("%s: read %t, decided %t", path, read, decided)
		}
	}
}

func TestMistakesHaveAPlaceAndACause(t *testing.T) {
	const start = "version: 1\nfunctions:\n  - match: [a.B]\n"
	for content, want := range map[string]string{
		"":                                         "m.yaml: not a file of library models",
		"version: 2":                               "m.yaml: library models are of version 2",
		start + "    request: []":                  "m.yaml:4: field request not found",
		start + "    returns: secrets":             `m.yaml:4: secrets is none of arg0`,
		start + "    returns: arg0 +":              "m.yaml:4: cannot read the expression",
		start + "    does: magic":                  `m.yaml:3: no behaviour is called "magic"`,
		start + "    does: flag":                   `m.yaml:3: "flag" takes 2 expressions`,
		start + "    requests: [{verbs: [get]}]":   "m.yaml:3: a request needs an object",
		start + "    requests: [{object: arg0}]":   "m.yaml:3: a request needs verbs",
		start + "  - match: [\"a.{B\"]":            "m.yaml:4: unbalanced braces",
		start + "  - returns: arg0":                "m.yaml:4: a model needs match",
		start + "---\nversion: 1\nfunctions: []\n": "m.yaml: library models are one YAML document",
	} {
		path := filepath.Join(t.TempDir(), "m.yaml")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := model.Load(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}
