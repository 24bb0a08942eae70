package config_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"leastwise/internal/config"
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/risk"
	"leastwise/internal/test/seeded"
	"leastwise/internal/test/testenv"
)

var fixture = filepath.Join("testdata", "version1.yaml")

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func rule(t testing.TB, id string) *risk.Rule {
	t.Helper()
	found, err := risk.Lookup(id)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestVersion1(t *testing.T) {
	got, err := config.Read(fixture)
	if err != nil {
		t.Fatal(err)
	}
	paths := func(names ...string) []string {
		for i, name := range names {
			names[i] = filepath.Join("testdata", name)
		}
		return names
	}
	at := func(line int) diag.Position { return diag.Position{File: fixture, Line: line} }
	agents := []risk.SubjectPattern{"sa:shop/agent-*"}
	want := &config.Config{
		Inputs: config.Inputs{Files: paths("deploy", "charts/shop"), Kustomizations: paths("overlays/prod"), Values: paths("prod.yaml"),
			Set: []string{"replicas=2"}, Release: "shop", InstallNamespace: "shop", KubeVersion: "1.30"},
		Sources:   []config.Source{{Dir: paths("cmd/manager")[0]}, {Dir: paths("cmd/agent")[0], Subject: rbac.ServiceAccount("shop", "agent")}},
		AuditLogs: paths("logs"), Needs: paths("needs.json"), Models: paths("models.yaml"), Operators: paths("operators.yaml"), FailOn: "medium",
		Acceptances: []risk.Acceptance{{
			Rule: rule(t, "secret-read"), Cause: "RoleBinding shop/agent", Subjects: agents, Reason: "It serves this certificate.",
			Grant:   rbac.NewSet(rbac.Permission{Verb: "get", Resource: "secrets", Name: "tls", Scope: rbac.InNamespace("shop")}, rbac.Permission{Verb: "get", URL: "/metrics"}),
			Expires: time.Date(2031, 1, 31, 0, 0, 0, 0, time.UTC), Position: at(20)}},
		Invariants: []risk.Invariant{
			{Name: "payment keys", Severity: diag.Critical, Only: agents, Position: at(29), Can: &risk.Access{
				Verbs: []string{"get", "list"}, Resources: []string{"secrets"}, Namespaces: []string{"shop"}, Names: []string{"payment-keys"}}},
			{Name: "contractors", Never: []risk.SubjectPattern{"group:contractors"}, Position: at(33)}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestHoweverItWasSaved(t *testing.T) {
	clean := readFile(t, fixture)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(clean)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), config.FileName)
	if _, err := config.Read(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("with no file: %v", err)
	}
	want, _ := config.Parse(path, clean)
	for name, text := range map[string][]byte{
		"CRLF": bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n")), "BOM": append([]byte("\ufeff"), clean...), "UTF-16": wide,
		"an empty last document": append(slices.Clip(clean), "---\n"...),
	} {
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := config.Read(path); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

const (
	v1       = "version: 1\n"
	accepted = v1 + "accept:\n- rule: secret-read\n  cause: ClusterRoleBinding a\n"
	named    = v1 + "invariants:\n- name: a\n"
)

// faults are wrong files. The schema must refuse them too, except where only the program can tell.
var faults = []struct {
	text, want   string
	beyondSchema bool
}{
	{"", "c.yaml: the configuration has no version", false},
	{"version: 2\nnewKey: x", "c.yaml:1: this file is version 2", false},
	{"version: one", "c.yaml:1: the version must be a whole number", false},
	{v1 + "acept: []", `c.yaml:2: unknown key "acept" in the configuration: did you mean accept?`, false},
	{v1 + "inputs: [a]", "c.yaml:2: inputs must be a mapping", false},
	{v1 + "inputs: {kubeVersion: latest}", `"latest" is not a Kubernetes version`, false},
	{v1 + "failOn: severe", `c.yaml:2: "severe" is not a severity`, false},
	{v1 + "sources: [{subject: 'sa:a/b'}]", "a source has no dir", false},
	{accepted, "c.yaml:3: an acceptance has no reason", false},
	{accepted + `  reason: " "`, "c.yaml:5: an acceptance's reason is empty", false},
	{accepted + "  reason: r\n  expire: 2030-01-01", "c.yaml:6: unknown key \"expire\" in an acceptance: did you mean expires?", false},
	{accepted + "  reason: r\n  expires: 31/01/2030", `c.yaml:6: "31/01/2030" is not a date`, false},
	{accepted + "  reason: r\n  subjects: [shop/ci]", `c.yaml:6: "shop/ci" is not a subject`, false},
	{accepted + "  reason: r\n  grant: [{verbs: [get], resources: [secrets]}]", "a grant needs apiGroups and resources", false},
	{named + "  reach: cluster-admin", `needs either "only" or "never"`, false},
	{named + "  never: []\n  reach: cluster-admin", `needs either "only" or "never"`, false},
	{named + "  only: []", `needs either "can" or "reach"`, false},
	{named + "  only: []\n  can: {verbs: [get]}", `"can" needs verbs and resources`, false},

	{v1 + "accept: [", "the configuration is not YAML", true},
	{v1 + "---\naccept: []", "c.yaml:3: the configuration has a second document", true},
	{v1 + "accept: []\naccept: []", `c.yaml:3: the key "accept" is in the configuration twice`, true},
	{v1 + "accept: [{rule: secret-reed}]", "did you mean secret-read?", true},
	{named + "  only: []\n  can: {verbs: [read], resources: [secrets]}", "did you mean get, list, watch?", true},
	{named + "  only: []\n  can: {verbs: [get], resources: [secrets], namespaces: [prod-*]}", `"prod-*" is a pattern`, true},
	{v1 + "invariants: [&a {name: a, only: [], reach: cluster-admin}, *a]", `two invariants are named "a"`, true},
	{accepted + "  grant: [{verbs: &a [" + strings.Repeat("a,", 99) + "a], apiGroups: *a, resources: *a, resourceNames: *a}]", "more than 2000000 values", true},
}

func TestFaultsSayWhereAndWhy(t *testing.T) {
	for _, fault := range faults {
		_, err := config.Parse("c.yaml", []byte(fault.text))
		if located, ok := errors.AsType[*diag.Error](err); !ok || !strings.Contains(located.Error()+": "+located.Remedy, fault.want) {
			t.Errorf("got %v, want %q, for\n%s", err, fault.want, fault.text)
		}
	}
}

func TestSchemaAgreesWithTheReader(t *testing.T) {
	root := testenv.Root(t)
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(root, "docs", "leastwise.schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text []byte) error {
		var value any
		if err := yaml.Unmarshal(text, &value); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(value)
	}
	for _, path := range []string{fixture, filepath.Join(root, "examples", "shop.leastwise.yaml")} {
		if err := validate(readFile(t, path)); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	for _, fault := range faults {
		if !fault.beyondSchema && validate([]byte(fault.text)) == nil {
			t.Errorf("the schema allows\n%s", fault.text)
		}
	}
}

func TestWrittenAcceptancesReadBackExactly(t *testing.T) {
	word := rapid.SampledFrom([]string{"a", "b", "*", "null", "1.30", "x: y", "#", "it's", "\x1b[2J", "two\nlines", "a\u202eb", " é "})
	optional := rapid.OneOf(rapid.Just(""), word)
	permission := rapid.Custom(func(t *rapid.T) rbac.Permission {
		return rbac.Permission{Verb: word.Draw(t, "verb"), Group: optional.Draw(t, "group"), Resource: word.Draw(t, "resource"),
			Scope: rbac.InNamespace(optional.Draw(t, "namespace")), Name: rapid.OneOf(optional, rapid.Just(rbac.Nameless)).Draw(t, "name")}
	})
	secretRead := rule(t, "secret-read")
	seeded.Check(t, func(t *rapid.T) {
		grant := rbac.NewSet(rapid.SliceOfN(permission, 0, 6).Draw(t, "grant")...)
		finding := &risk.Finding{Rule: secretRead, Cause: "RoleBinding " + word.Draw(t, "name"), Subject: rbac.Group(word.Draw(t, "group")), Permissions: grant}
		var written bytes.Buffer
		single, ofAddOn := []*risk.Finding{finding}, []*risk.Finding(nil)
		if finding.Origin.Install = optional.Draw(t, "install"); finding.Origin.Install != "" {
			single, ofAddOn = ofAddOn, single
		}
		if err := config.WriteAcceptances(&written, single, ofAddOn); err != nil {
			t.Fatal(err)
		}
		if _, err := config.Parse("c.yaml", written.Bytes()); err == nil || strings.ContainsAny(written.String(), "\x1b\u202e") {
			t.Fatalf("it needs no reason, or holds a control character:\n%s", &written)
		}
		read, err := config.Parse("c.yaml", bytes.Replace(written.Bytes(), []byte(`reason: ""`), []byte("reason: meant"), 1))
		if err != nil {
			t.Fatalf("%v in\n%s", err, &written)
		}
		if got := read.Acceptances[0]; !got.Grant.Equal(grant) || got.Cause != finding.Cause || !got.Subjects[0].Matches(finding.Subject) {
			t.Fatalf("read %+v from\n%s", got, &written)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(readFile(f, fixture))
	for _, fault := range faults {
		f.Add([]byte(fault.text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		c, err := config.Parse("c.yaml", text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "c.yaml:") {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		for _, a := range c.Acceptances {
			if a.Rule == nil || a.Cause == "" || a.Reason == "" {
				t.Fatalf("an incomplete acceptance was read: %+v", a)
			}
		}
		for _, v := range c.Invariants {
			if v.Name == "" || len(v.Only) > 0 && len(v.Never) > 0 {
				t.Fatalf("an unsound invariant was read: %+v", v)
			}
		}
	})
}
