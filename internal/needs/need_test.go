package needs

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/test/seeded"
)

var operator = rbac.ServiceAccount("shop", "operator")

func encode(p Profile) string {
	data, err := json.Marshal(struct {
		SchemaVersion int        `json:"schemaVersion"`
		Gaps          []diag.Gap `json:"gaps"`
		Saved
	}{SchemaVersion, p.Gaps, p.Saved()})
	if err != nil {
		panic(err)
	}
	return string(data)
}

func profiles() *rapid.Generator[Profile] {
	word := func(words ...string) *rapid.Generator[string] { return rapid.SampledFrom(words) }
	conditions := rapid.SliceOfN(rapid.SampledFrom([]Condition{
		{Kind: OnFlag, Name: "a"}, {Kind: OnFeatureGate, Name: "B", Value: "true"}, {Kind: OnFlag, Name: "c", Value: "true", Default: true}}), 0, 2)
	return rapid.Custom(func(t *rapid.T) Profile {
		when := time.Unix(rapid.Int64Range(1, 9).Draw(t, "time"), 0).UTC()
		p := Profile{
			Programs: []Program{{Path: "app", Applier: rapid.Bool().Draw(t, "applier")}},
			Logs: []Log{{Kind: LogKind(word("eks", "gke").Draw(t, "kind")), From: when, To: when, Requests: 1,
				Subjects: []LoggedSubject{{operator, []string{word("x", "y").Draw(t, "group")}}}}},
		}
		for range rapid.IntRange(0, 6).Draw(t, "needs") {
			permission := rbac.Permission{Verb: word("get", "list").Draw(t, "verb"), Resource: "pods", Scope: rbac.InNamespace(word("", "?").Draw(t, "namespace"))}
			site := Evidence{Kind: FromSource, Position: diag.Position{File: word("a.go", "b.go").Draw(t, "file"), Line: 1},
				Path: []Frame{{Function: word("f", "g").Draw(t, "function")}}}
			names := lists.SortedUnion(rapid.SliceOfN(rapid.StringMatching(`[a-l]`), 0, 6).Draw(t, "names"), nil)
			logged := Need{Permission: permission, Subject: operator, Evidence: []Evidence{{Kind: FromAuditLog, Time: when, Last: when, Count: 1, Names: names}}}
			p.Needs = append(p.Needs, logged, Need{Permission: permission, Program: "app", When: conditions.Draw(t, "when"), Evidence: []Evidence{site}})
			p.Denied = append(p.Denied, logged)
		}
		return p
	})
}

func TestMergingIsAssociativeAndCommutativeThroughFiles(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		a, b, c := profiles().Draw(t, "a"), profiles().Draw(t, "b"), profiles().Draw(t, "c")
		saved := func(p Profile) Profile {
			read, err := Decode("saved.json", []byte(encode(p)))
			if err != nil {
				t.Fatal(err)
			}
			return read
		}
		want := encode(Merge(a, b, c))
		for _, got := range []Profile{Merge(saved(Merge(a, b)), c), Merge(a, saved(Merge(b, c))), Merge(c, saved(Merge(b)), a)} {
			if encode(got) != want {
				t.Fatalf("got\n%s\nwant\n%s", encode(got), want)
			}
		}
	})
}

func TestVersion1StaysReadable(t *testing.T) {
	data, err := os.ReadFile("testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	p, err := Decode("version1.json", data)
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprintln(p.Needs[0].Permission, "|", p.Needs[0].WhenText(), "|", p.Needs[1].Requests(), p.Denied[0].Permission,
		len(p.Gaps), p.Gaps[0].Concerns, p.Logs[0].Window(), p.Subjects())
	want := "get leases.coordination.k8s.io named lock in one namespace known at run time | --leader-elect=true | [get secrets named tls in shop] get /metrics " +
		"1 [patch *.* cluster-wide] 2026-05-01 09:00:00 to 2026-05-02 09:00:00 UTC (24 hours) [sa:shop/operator]\n"
	if got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestSavedRequestsStayReadable(t *testing.T) {
	data, err := os.ReadFile("testdata/version1-requests.json")
	if err != nil {
		t.Fatal(err)
	}
	p, err := Decode("version1-requests.json", data)
	if err != nil {
		t.Fatal(err)
	}
	if p.Programs[0].IsOld() || len(p.Needs)+len(p.Gaps) > 0 {
		t.Errorf("what follows from the requests is not left to be worked out again: %+v", p)
	}
	var stored, written struct{ Requests []any }
	if err := errors.Join(json.Unmarshal(data, &stored), json.Unmarshal([]byte(encode(p)), &written)); err != nil || !reflect.DeepEqual(stored, written) {
		t.Errorf("the requests do not open whole (%v):\n%s", err, encode(p))
	}

	p.Requests = p.Requests[1:]
	filtered := strings.Replace(encode(p), fmt.Sprintf(`"requests":%d`, len(p.Requests)), fmt.Sprintf(`"requests":%d`, len(p.Requests)+1), 1)
	if p, err = Decode("filtered.json", []byte(filtered)); err != nil || !p.Programs[0].IsOld() {
		t.Errorf("a file that lacks a request is trusted (%v)", err)
	}
}

func TestDecodeRefuses(t *testing.T) {
	for text, want := range map[string]string{
		`{"schemaVersion": 2, "needs": "another shape"}`:                                   "schemaVersion 2, and this Leastwise reads up to 1",
		`{"schemaVersion": 1, "missing": []}`:                                              "lacks schemaVersion or needs",
		`{"schemaVersion": 1, "needs": [], "requests": [{"program": "a", "verb": "get"}]}`: "requests[0]: a request needs",
		`{"schemaVersion": 1, "needs": [], "requests": [{"program": "a", "verb": "get", "resource": "pods", "names": [{"value": {"op": "flag"}}]}]}`: "requests[0]: a value is missing",
		`{"schemaVersion": 1, "needs": []}`:                                                         "hold no evidence",
		"{\n\"schemaVersion\": 1,\n\"needs\": [,]}":                                                 "n.json:3: not saved needs",
		"{\"schemaVersion\": 1,\n\"needs\": [{\"verb\": 7}]}":                                       "n.json:2: not saved needs",
		`{"schemaVersion": 1, "needs": [{"subject": "user:a", "verb": "get", "resource": "pods"}]}`: `needs[0]: a permission's scope is ""`,
		`{"schemaVersion": 1, "needs": [{"verb": "get", "url": "/"}]}`:                              "neither a subject nor a program",
	} {
		if _, err := Decode("n.json", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestSettle(t *testing.T) {
	elect := Condition{Kind: OnFlag, Name: "leader-elect", Value: "true"}
	gate := Condition{Kind: OnFeatureGate, Name: "Fast", Value: "true"}
	everywhere := Condition{Kind: OnFlag, Name: "all", Value: "true", Default: true}
	for _, test := range []struct {
		condition       Condition
		arguments, want string
	}{
		{elect, "", "--leader-elect=true"},
		{elect, "/manager --leader-elect", ""},
		{elect, "-leader-elect=1 --v=2", ""},
		{elect, "--leader-elect serve", ""},
		{elect, "--leader-elect --leader-elect=false", "--leader-elect=true"},
		{elect, "--leader-elect=$(ELECT)", "--leader-elect=true"},
		{elect, "--leader-election-id=x", "--leader-elect=true"},
		{gate, "--feature-gates=Slow=false,Fast=true", ""},
		{gate, "--feature-gates Fast=true", ""},
		{gate, "--feature-gates=Fast=false,Faster=true", "feature gate Fast is on"},
		{everywhere, "", ""},
		{everywhere, "--all=false", "--all=true"},
		{everywhere, "--all=$(ALL)", ""},
		{Condition{Kind: OnFlag, Name: "cert"}, "--cert tls", ""},
		{Condition{Kind: OnFlag, Name: "cert"}, "--cert=", "--cert is set"},
		{Condition{Kind: OnFlag, Name: "mode", Value: "crd"}, "--mode=crd", ""},
		{Condition{Kind: OnOther, Name: "a CRD is installed"}, "--a", "a CRD is installed"},
	} {
		if got := (Need{When: []Condition{test.condition}}).Settle(strings.Fields(test.arguments), nil).WhenText(); got != test.want {
			t.Errorf("%v with %q: got %q, want %q", test.condition, test.arguments, got, test.want)
		}
	}
}

func TestMissed(t *testing.T) {
	logged := func(p rbac.Permission, names ...string) Need {
		return Need{Permission: p, Subject: operator, Evidence: []Evidence{{Kind: FromAuditLog, Names: names}}}
	}
	p := Profile{
		Programs: []Program{{Path: "app", Subject: operator}},
		Gaps:     []diag.Gap{{Subject: operator, Program: "app", Concerns: []rbac.Permission{{Verb: "patch", Group: "*", Resource: "*"}}}},
		Needs: []Need{
			{Subject: operator, Program: "app", Permission: rbac.Permission{Verb: "get", Resource: "secrets", Scope: rbac.RunTimeNamespace, Name: "tls"}},
			logged(rbac.Permission{Verb: "get", Resource: "secrets", Scope: rbac.InNamespace("a")}, "tls"),
			logged(rbac.Permission{Verb: "get", Resource: "secrets", Scope: rbac.InNamespace("b")}, "other", "tls"),
			logged(rbac.Permission{Verb: "patch", Resource: "pods"}),
			logged(rbac.Permission{Verb: "get", URL: "/apis/apps"}),
			{Subject: rbac.ServiceAccount("shop", "unanalysed"), Permission: rbac.Permission{Verb: "list", Resource: "pods"}},
		},
		Denied: []Need{logged(rbac.Permission{Verb: "list", Resource: "nodes"})},
	}
	if got, want := fmt.Sprint(Permissions(p.Missed()).Slice()), "[list nodes cluster-wide get secrets in b]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
