package replay_test

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"leastwise/internal/access"
	"leastwise/internal/access/replay"
	"leastwise/internal/load"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
	"leastwise/internal/test/testenv"
	"leastwise/internal/textfile"
)

func freshCluster() *access.Authorizer {
	return access.New(snapshot.New(&snapshot.Objects{}, snapshot.Options{}), access.Options{})
}

// verdicts returns a y or an n for each review in JSON lines.
func verdicts(t *testing.T, lines string) string {
	t.Helper()
	var all strings.Builder
	for line := range strings.Lines(lines) {
		var review struct{ Status struct{ Allowed bool } }
		if err := json.Unmarshal([]byte(line), &review); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		all.WriteString(map[bool]string{true: "y", false: "n"}[review.Status.Allowed])
	}
	return all.String()
}

func answer(t *testing.T, a *access.Authorizer, reviews string) (string, error) {
	var out bytes.Buffer
	err := replay.Answer(t.Context(), a, "in", strings.NewReader(reviews), &out, func(rbac.User, rbac.Request) {})
	return verdicts(t, out.String()), err
}

func TestAgreesWithRecordedDecisions(t *testing.T) {
	folders := map[string]snapshot.Version{"a": 34, "b": 34}
	// CI has no server of these versions.
	for version := snapshot.Version(35); version <= snapshot.NewestVersion; version++ {
		folders[version.String()] = version
	}
	for cluster, version := range folders {
		input, err := load.Read(t.Context(), load.Options{Paths: []string{testenv.Testdata(t, "decisions", cluster, "world.json")}})
		if err != nil {
			t.Fatal(err)
		}
		file, err := textfile.Open(testenv.Testdata(t, "decisions", cluster, "reviews.jsonl.gz"), nil)
		if err != nil {
			t.Fatal(err)
		}
		recorded, _ := io.ReadAll(file)
		_ = file.Close()
		got, err := answer(t, access.New(snapshot.New(input.Objects, snapshot.Options{Version: version}), access.Options{}), string(recorded))
		want := verdicts(t, string(recorded))
		if err != nil || len(got) != len(want) || len(want) == 0 {
			t.Fatalf("%d answers to %d reviews: %v", len(got), len(want), err)
		}
		for i, line := range strings.Split(string(recorded), "\n")[:len(want)] {
			if got[i] != want[i] {
				t.Errorf("cluster %s disagrees with %s", cluster, line)
			}
		}
	}
}

const (
	allowed = `{"spec":{"groups":["system:authenticated"],"nonResourceAttributes":{"verb":"get","path":"/api"}}}`
	// No groups are added, and the recorded status does not count.
	refused = `{"spec":{"user":"dana","nonResourceAttributes":{"verb":"get","path":"/api"}},"status":{"allowed":true}}`
	kubelet = `{"spec":{"user":"system:node:n1","groups":["system:nodes"],"resourceAttributes":{"verb":"list","resource":"pods","fieldSelector":`
)

var forms = []struct{ text, want, failure string }{
	{allowed + "\r\n\r\n" + refused + "\r\n", "yn", ""},
	{"[" + refused + "," + allowed + "]", "ny", ""},
	{`{"kind":"List","items":[` + allowed + "," + refused + "]}", "yn", ""},
	{"# two\n---\n" + allowed + "\n---\n---\n" + refused, "yn", ""},
	{kubelet + `{"rawSelector":"a=b,spec.nodeName=n1"}}}}` + kubelet + `{"rawSelector":"spec.nodeName!=n1"}}}}`, "yn", ""},
	{kubelet + `{"requirements":[{"key":"spec.nodeName","operator":"In","values":["n1"]}]}}}}`, "y", ""},
	{strings.Repeat(allowed+refused, 700), strings.Repeat("yn", 700), ""},
	{`{"status":null,` + strings.ReplaceAll(allowed[1:], ",", ",\n"), "y", ""},
	{`{"spec":{"user":7}}`, "", `in:1: the review has a value of the wrong type at "/spec/user"`},
	{"", "", "in: no SubjectAccessReview found"},
	{allowed + "\n" + allowed + "\n{\"spec\":,}\n" + allowed + "\n", "yy", "in:3: not valid JSON"},
	{allowed + "\n" + allowed[:30], "y", "in:2: not valid JSON"},
	{allowed + "\n" + `{"spec":{"user":"dana"}}` + "\n" + allowed, "y", "in:2: the review needs exactly one of"},
	{"\nkind: Pod\n", "", "in:2: the review is a Pod"},
}

func TestForms(t *testing.T) {
	a := freshCluster()
	for _, form := range forms {
		got, err := answer(t, a, form.text)
		if got != form.want || (err == nil) != (form.failure == "") || err != nil && !strings.HasPrefix(err.Error(), form.failure) {
			t.Errorf("%q: got %q, %v; want %q, %s", form.text, got, err, form.want, form.failure)
		}
	}
}

func FuzzAnswer(f *testing.F) {
	for _, form := range forms {
		f.Add(form.text)
	}
	a := freshCluster()
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := answer(t, a, text); err == nil && got == "" {
			t.Fatal("no answer and no error")
		}
	})
}
