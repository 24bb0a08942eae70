package snapfile_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/load"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
	"leastwise/internal/snapshot/snapfile"
)

func parse(t *testing.T, text []byte) *snapshot.Objects {
	t.Helper()
	objects, err := load.Parse(load.Stream{Name: "input", Text: text, Lines: map[int]int{}})
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func write(t *testing.T, objects *snapshot.Objects, options snapshot.Options) []byte {
	t.Helper()
	var text bytes.Buffer
	if err := snapfile.Write(&text, snapshot.New(objects, options), objects.Gaps); err != nil {
		t.Fatal(err)
	}
	return text.Bytes()
}

func TestEveryFieldSurvives(t *testing.T) {
	original := parse(t, read(t, "testdata/everything.yaml"))
	original.RedactContainers()
	want := snapshot.New(original, snapshot.Options{Version: 31})
	got := snapshot.New(parse(t, write(t, original, snapshot.Options{Version: 31})), snapshot.Options{})
	if got.Version != want.Version {
		t.Errorf("the version became %s", got.Version)
	}
	set := map[string]bool{}
	lists, readBack := reflect.ValueOf(want.Objects), reflect.ValueOf(got.Objects)
	for i := range lists.NumField() {
		if !reflect.DeepEqual(lists.Field(i).Interface(), readBack.Field(i).Interface()) {
			t.Errorf("%s changed", lists.Type().Field(i).Name)
		}
		if list := lists.Field(i); list.Kind() == reflect.Slice && list.Type().Elem().Kind() == reflect.Pointer {
			set[lists.Type().Field(i).Name] = list.Len() > 0
			noteSetFields(list, set)
		}
	}
	// A field that the example leaves empty could be lost unnoticed. The unstored ones say how the input was read.
	unstored := []string{"Meta.Live", "Meta.Derived", "Meta.Installer", "Meta.Shaped", "Binding.InstallsAccount", "Container.Environment", "Container.HookWords",
		"Binding.Cloud", "Binding.Conditional", "BoundSubject.SignsInAs"}
	for field, isSet := range set {
		if !isSet && !slices.Contains(unstored, field) {
			t.Errorf("testdata/everything.yaml never sets %s; set it there, and write it in this package", field)
		}
	}
}

// noteSetFields records, for each field of the snapshot package's types, whether any value has it.
func noteSetFields(v reflect.Value, set map[string]bool) {
	switch {
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			noteSetFields(reflect.Indirect(v.Index(i)), set)
		}
	case v.Kind() == reflect.Struct && v.Type().PkgPath() == reflect.TypeFor[snapshot.Meta]().PkgPath():
		for i := range v.NumField() {
			name := v.Type().Name() + "." + v.Type().Field(i).Name
			set[name] = set[name] || !v.Field(i).IsZero()
			noteSetFields(v.Field(i), set)
		}
	}
}

func TestNoValueIsStored(t *testing.T) {
	text := string(write(t, parse(t, read(t, "testdata/everything.yaml")), snapshot.Options{}))
	for line := range strings.Lines(text) {
		if strings.Contains(line, "PLANTED") {
			t.Errorf("a value was stored: %s", line)
		}
	}
	for _, kept := range []string{
		`"args":["--leader-elect","--token","--feature-gates","Fast=true","--watch-namespace=shop","--debug=false"],"command":["/web"]`,
		`"args":["/usr/bin/agent"]`,
	} {
		if !strings.Contains(text, kept) {
			t.Errorf("want %s in\n%s", kept, text)
		}
	}
}

func TestAClusterKeepsNamesThatLookLikeTemplates(t *testing.T) {
	objects, err := load.DecodeLive([]byte(`{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding",
		"metadata": {"name": "slip", "uid": "1", "resourceVersion": "1"},
		"roleRef": {"kind": "ClusterRole", "name": "view"}, "subjects": [{"kind": "User", "name": "{{ .Values.user }}"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	objects.Cluster = &snapshot.Cluster{Version: "v1.34.3"}
	if stored := parse(t, write(t, objects, snapshot.Options{})); len(stored.Bindings) != 1 || !stored.Bindings[0].Live {
		t.Errorf("read back %+v", stored.Bindings)
	}
}

func TestVersion1StaysReadable(t *testing.T) {
	s := snapshot.New(parse(t, read(t, "testdata/v1.json")), snapshot.Options{})
	if s.Version != 31 || s.Cluster == nil || s.Cluster.Version != "v1.31.4" || !s.Unlisted("rolebindings", "vault") {
		t.Errorf("got version %s of %+v with the gaps %+v", s.Version, s.Cluster, s.Gaps)
	}
	if resolved := s.Catalog.Resolve("wd"); resolved.Resource != "widgets" {
		t.Errorf("the catalogue gives %+v", resolved)
	}
	a := access.New(s, access.Options{})
	for _, subject := range []rbac.Subject{rbac.ServiceAccount("shop", "web"), rbac.Node("n1")} {
		if !a.Allowed(subject.User(), rbac.Request{Verb: "get", Resource: "secrets", Namespace: "shop", Name: "web-login"}) {
			t.Errorf("%s lost its Secret", subject)
		}
	}
}

func TestVersion2StaysReadable(t *testing.T) {
	text := read(t, "testdata/v2.json")
	objects := parse(t, text)
	s := snapshot.New(objects, snapshot.Options{})
	var again strings.Builder
	if err := snapfile.Write(&again, s, objects.Gaps); err != nil || again.String() != string(text) {
		t.Errorf("reading and writing gave %v and\n%s", err, again.String())
	}
	a, pat := access.New(s, access.Options{}), s.User(rbac.FromUsername("dev:pat"))
	secrets := rbac.Request{Verb: "get", Resource: "secrets", Namespace: "team-a"}
	if !a.Allowed(pat, secrets) || a.Unconditional(pat).Contains(secrets.Permission()) || !pat.InGroup("devs") || !s.Cloud.IgnoresAWSAuth || len(s.Cloud.Gaps) != 1 {
		t.Errorf("%+v lost a part of %+v", pat, s.Cloud)
	}
}

func TestAnUnreadableHeaderIsRefused(t *testing.T) {
	for header, want := range map[string]string{
		`"formatVersion": 3, "gaps": {"another": "shape"}`:                                           "format version 3",
		`"formatVersion": 2, "cloud": {"authorizer": "EKS", "grants": [{"name": "a", "role": "b"}]}`: "damaged",
		`"formatVersion": "one"`:        "no valid formatVersion",
		`"formatVersion": 1, "gaps": 7`: "damaged",
	} {
		text := fmt.Sprintf(`{"apiVersion": "v1", "kind": "List", "items": [{"apiVersion": "leastwise/v1", "kind": "Snapshot", %s}]}`, header)
		_, err := load.Parse(load.Stream{Name: "cluster.json", Text: []byte(text)})
		if located, ok := errors.AsType[*diag.Error](err); !ok || !strings.Contains(err.Error(), want) || located.File != "cluster.json" || located.Remedy == "" {
			t.Errorf("got %v, want %q with the file and a remedy", err, want)
		}
	}
}
