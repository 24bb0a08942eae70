package load_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"leastwise/internal/diag"
	"leastwise/internal/load"
	"leastwise/internal/snapshot"
)

const (
	rbacV1 = "apiVersion: rbac.authorization.k8s.io/v1\n"

	readerRole = rbacV1 + `kind: Role
metadata: {name: reader, namespace: shop} # café
rules:
- apiGroups: [""]
  resources: [pods]
  verbs: [get]
- apiGroups: [apps]
  resources: [deployments]
  resourceNames: [web]
  verbs: [get, patch]
`
	readerBinding = rbacV1 + `kind: RoleBinding
metadata: {name: readers, namespace: shop}
roleRef: {kind: Role, name: reader}
subjects:
- {kind: ServiceAccount, name: web}
- {kind: User, name: "system:serviceaccount:a:b"}
- {kind: Group, name: team}
`
)

func parse(t *testing.T, text string) *snapshot.Objects {
	t.Helper()
	objects, err := load.Parse(load.Stream{Name: "in", Text: []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

// outline lists the objects with the lines of their rules and subjects.
func outline(o *snapshot.Objects) string {
	var parts []string
	for _, role := range o.Roles {
		parts = append(parts, fmt.Sprintf("%s@%d", role.Title(), role.Position.Line))
		for _, rule := range role.Rules {
			parts = append(parts, fmt.Sprintf("%q%v@%d", rule.APIGroups, slices.Concat(rule.Resources, rule.ResourceNames, rule.Verbs), rule.Position.Line))
		}
	}
	for _, binding := range o.Bindings {
		parts = append(parts, fmt.Sprintf("%s>%s@%d", binding.Title(), binding.RoleTitle(), binding.Position.Line))
		for _, subject := range binding.Subjects {
			parts = append(parts, fmt.Sprintf("%s@%d", subject.Subject, subject.Position.Line))
		}
	}
	return strings.Join(parts, " ")
}

func TestEveryWayOfSavingGivesTheSameObjectsAndLines(t *testing.T) {
	const (
		clean = readerRole + "---\n" + readerBinding
		want  = `Role shop/reader@1 [""][pods get]@5 ["apps"][deployments web get patch]@8 ` +
			`RoleBinding shop/readers>Role shop/reader@13 sa:/web@18 sa:a/b@19 group:team@20`
	)
	for _, saved := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, charmap.Windows1252,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			text, _ := saved.NewEncoder().String(strings.ReplaceAll(clean, "\n", lineEnd))
			if objects := parse(t, text); outline(objects) != want || len(objects.Warnings) > 0 {
				t.Errorf("%v with %q: got %s, %v", saved, lineEnd, outline(objects), objects.Warnings)
			}
			decoded, encode := (&load.Stream{Text: []byte(text)}).Decoded()
			if !bytes.Contains(decoded, []byte("café")) || string(encode(decoded)) != text {
				t.Errorf("%v with %q does not survive decoding and encoding", saved, lineEnd)
			}
		}
	}
}

func TestFormsOfInput(t *testing.T) {
	const (
		typed = `"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", `
		body  = `"metadata": {"name": "r"}, "rules": [` + "\n" + `{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}]`
		want  = `Role r@1 [""][pods get]@2`
	)
	for name, c := range map[string]struct{ text, want string }{
		"JSON":              {"{" + typed + body + "}", want},
		"JSON stream":       {"{" + typed + body + `}{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "s"}}`, want},
		"JSON between ---":  {"{" + typed + body + "}\n---\n{}\n", want},
		"bare list":         {"[{" + typed + body + "}]", want},
		"nested Lists":      {`{"items": [{"kind": "List", "items": [{` + typed + body + `}]}], "kind": "List"}`, want},
		"typed List":        {`{"apiVersion": "rbac.authorization.k8s.io/v1", "items": [{` + body + `}], "kind": "RoleList"}`, want},
		"flow style":        {"{apiVersion: rbac.authorization.k8s.io/v1beta1, kind: Role, " + body + ",}", want},
		"null rules":        {"---\n---\n# nothing\n---\n" + rbacV1 + "kind: ClusterRole\nmetadata: {name: r}\nrules: null\n", "ClusterRole r@5"},
		"null is core":      {rbacV1 + "kind: Role\nmetadata: {name: r}\nrules:\n- apiGroups:\n  -\n  resources: [pods]\n  verbs: [get]", `Role r@1 [""][pods get]@5`},
		"another API's":     {"apiVersion: iam.example.com/v1\nkind: Role\nmetadata: {name: r}\nrules: []\n", ""},
		"not Kubernetes":    {"on: push\njobs: !custom {a: [1]}\n---\n- 1\n---\njust text\n---\nkind: Role\n", ""},
		"generated names":   {strings.Repeat("---\n"+rbacV1+"kind: Role\nmetadata: {generateName: r-}\n", 2), "Role r-*@2 Role r-*2@6"},
		"anchors and merge": {rbacV1 + "kind: Role\nmetadata: {name: r}\nrules:\n- &a {apiGroups: [a], resources: [b], verbs: [get]}\n- <<: *a\n  verbs: [list]", `Role r@1 ["a"][b get]@5 ["a"][b list]@6`},
	} {
		if objects := parse(t, c.text); outline(objects) != c.want || len(objects.Warnings)+len(objects.Gaps) > 0 {
			t.Errorf("%s: got %s, %v, %v; want %s", name, outline(objects), objects.Warnings, objects.Gaps, c.want)
		}
	}
}

func TestMistakesAreReportedAtTheirLine(t *testing.T) {
	for _, c := range []struct{ text, old, mistake, want string }{
		{readerRole, "resourceNames", "resourceName", `in:10: Role shop/reader has an unknown field "resourceName", which is ignored; did you mean "resourceNames"?`},
		{readerRole, "resourceNames", "ResourceNames", `in:10: Role shop/reader has an unknown field "ResourceNames"`},
		{readerRole, "namespace", "namespce", `in:3: Role reader has an unknown field "namespce"`},
		{readerRole, "resourceNames", "verbs", `in:11: Role shop/reader has the field "verbs" twice`},
		{readerRole, "[get]", "get", "in:7: the API server would refuse Role shop/reader: verbs has a string where a list should be"},
		{readerRole, "[web]", "[no]", "in:10: the API server would refuse Role shop/reader: no in resourceNames is a boolean"},
		{readerRole, "[get]", "[]", "in:5: the API server would refuse Role shop/reader: a rule has no verbs"},
		{readerRole, `[""]`, "[]", "in:5: the API server would refuse Role shop/reader: a rule has no apiGroups"},
		{readerRole, "resourceNames", "nonResourceURLs", "in:8: the API server would refuse Role shop/reader: only a ClusterRole"},
		{readerRole, "shop}", "my_shop}", `in:3: the API server would refuse Role my_shop/reader: "my_shop" cannot be`},
		{readerRole, "k8s.io/v1", "k8s.io", `in:1: Role reader has apiVersion "rbac.authorization.k8s.io"`},
		{readerRole, "kind: Role", "kind: role", `in:2: reader has kind "role"`},
		{readerRole, "name: reader, ", "", "in:1: a Role with no name was not read"},
		{"apiVersion: v1\nkind: Service\n---\napiVersion: v1\nkind: Service\n", "---\n", "", "in:3: a second apiVersion in one document"},
		{account("a"), "name", "title", "in:1: a ServiceAccount with no name was not read"},
		{account("a"), "apiVersion", "version", "in:1: a ServiceAccount with no apiVersion was not read"},
		{account("a"), "ServiceAccount", "serviceaccount", `in:1: a has the unknown kind "serviceaccount"`},
		{readerBinding, "kind: Role,", "kind: role,", `in:4: the API server would refuse RoleBinding shop/readers: its roleRef has kind "role"`},
		{readerBinding, "kind: RoleBinding", "kind: ClusterRoleBinding", `in:4: the API server would refuse ClusterRoleBinding readers: its roleRef`},
		{readerBinding, "kind: Group", "kind: Team", `in:8: the API server would refuse RoleBinding shop/readers: a subject has kind "Team"`},
		{readerBinding, "name: web", "name: web, apiGroup: v1", `in:6: the API server would refuse RoleBinding shop/readers: a ServiceAccount subject`},
		{"apiVersion: v1\nitems: []\nkind: List\n", "kind: List", "", "in:1: this List has no kind"},
		{"apiVersion: v1\nitems: []\nkind: List\n", "items", "metadata: {continue: abc}\nitems", "in:1: this List is only one page"},
	} {
		objects := parse(t, strings.Replace(c.text, c.old, c.mistake, 1))
		said := objects.Warnings
		for _, gap := range objects.Gaps {
			said = append(said, diag.Warnf(gap.Position, "%s", gap.Message))
		}
		if len(said) != 1 || !strings.HasPrefix(said[0].String(), c.want) {
			t.Errorf("%q for %q: got %v, want only %s", c.mistake, c.old, said, c.want)
		}
	}
}

func TestATemplateThatIsValidYAMLIsRefused(t *testing.T) {
	for _, text := range []string{
		strings.Replace(readerRole, "name: reader", `name: "{{ .Release.Name }}"`, 1),
		strings.Replace(readerRole, "[pods]", `["{{ .Values.resource }}"]`, 1),
		strings.Replace(readerBinding, "name: team", `name: "{{ team }}"`, 1),
	} {
		_, err := load.Parse(load.Stream{Name: "in", Text: []byte(text)})
		before, _, _ := strings.Cut(text, "{{")
		line := strings.Count(before, "\n") + 1
		if want := fmt.Sprintf("in:%d: this is an unrendered template", line); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestASmallRoleThatMultipliesOutIsRefused(t *testing.T) {
	many := "[" + strings.Repeat("x,", 200) + "]"
	text := strings.NewReplacer("[apps]", many, "[deployments]", many, "[web]", many).Replace(readerRole)
	_, err := load.Parse(load.Stream{Name: "in", Text: []byte(text)})
	if want := "in:8: exceeds the role size limit of 2000000 permissions in Role shop/reader"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

// largeList is a typed List, too large to be held whole, whose kind comes after its items.
func largeList(count int, asJSON bool) string {
	head, item, tail := rbacV1+"items:\n", "- metadata: \n    name: r%d\n  rules: [] # "+strings.Repeat("-", 500)+"\n", "kind: ClusterRoleList\n"
	if asJSON {
		head, tail = "{\"apiVersion\": \"rbac.authorization.k8s.io/v1\",\n\"items\": [\n", `null], "kind": "ClusterRoleList"}`
		item = "{\"metadata\":\n{\"name\": \"r%d\"},\n\"rules\": []" + strings.Repeat(" ", 500) + "},\n"
	}
	text := []byte(head)
	for i := range count {
		text = fmt.Appendf(text, item, i)
	}
	return string(text) + tail
}

func TestALargeListKeepsOrderAndLinesOnAnyNumberOfCores(t *testing.T) {
	const count = 5000
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 8} {
		runtime.GOMAXPROCS(cores)
		for _, asJSON := range []bool{true, false} {
			text := largeList(count, asJSON)
			roles := parse(t, text).Roles
			for i, role := range roles {
				if role.Title() != fmt.Sprint("ClusterRole r", i) || role.Position.Line != 3+3*i {
					t.Fatalf("item %d is %s at line %d", i, role.Title(), role.Position.Line)
				}
			}
			broken := strings.NewReplacer("r4000", "\"r: [\n", "r4900", "\"r: [\n").Replace(text)
			_, err := load.Parse(load.Stream{Name: "in", Text: []byte(broken)})
			if located, ok := errors.AsType[*diag.Error](err); len(roles) != count || !ok || located.Line != 4+3*4000 {
				t.Errorf("JSON is %t: got %d roles, and for a broken item %v", asJSON, len(roles), err)
			}
		}
	}
}

func TestDecodeLiveMarksObjectsAndGivesNoPosition(t *testing.T) {
	objects, err := load.DecodeLive([]byte(`{"kind": "NodeList", "apiVersion": "v1", "items": [{"metadata": {"name": "a"}}]}`))
	want := []*snapshot.Node{{Meta: snapshot.Meta{Kind: "Node", Name: "a", Live: true}}}
	if err != nil || !reflect.DeepEqual(objects.Nodes, want) {
		t.Errorf("got %+v, %v", objects, err)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{readerRole, readerBinding, linkedPod, definitions, largeList(2, true), largeList(2, false)} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		objects, err := load.Parse(load.Stream{Name: "in", Text: text})
		if err != nil {
			if located, ok := errors.AsType[*diag.Error](err); !ok || located.File != "in" {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		for meta := range objects.Metas() {
			if meta.Name == "" || meta.Position.Line < 1 {
				t.Fatalf("an object has no name or no line: %+v", meta)
			}
		}
		if _, err := json.Marshal(objects); err != nil {
			t.Fatal(err)
		}
	})
}

func TestNoOverlayHidesAnothersGrants(t *testing.T) {
	var streams []load.Stream
	for _, text := range []string{
		readerRole, strings.Replace(readerRole, "[pods]", "[secrets]", 1), readerBinding, strings.Replace(readerBinding, "team", "other", 1),
		account("a"), account("a") + "# built again\n",
	} {
		streams = append(streams, load.Stream{Name: "base.yaml", Origin: load.FromKustomize, Text: []byte(text)})
	}
	objects, err := load.Parse(streams...)
	if err != nil {
		t.Fatal(err)
	}
	const want = `Role shop/reader@1 [""][pods get]@5 ["apps"][deployments web get patch]@8 [""][secrets get]@5 ` +
		`RoleBinding shop/readers>Role shop/reader@1 sa:/web@6 sa:a/b@7 group:team@8 group:other@8`
	if outline(objects) != want || len(objects.ServiceAccounts) != 1 || len(objects.Warnings) != 2 {
		t.Errorf("got %s, %d accounts, %v", outline(objects), len(objects.ServiceAccounts), objects.Warnings)
	}
}
