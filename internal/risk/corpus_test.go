package risk_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/access"
	"leastwise/internal/load"
	"leastwise/internal/reach"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
	"leastwise/internal/test/testenv"
)

func readAuthorizer(t testing.TB, path, namespace string) *access.Authorizer {
	t.Helper()
	input, err := load.Read(t.Context(), load.Options{Paths: []string{path}})
	if err != nil {
		t.Fatal(err)
	}
	return access.New(snapshot.New(input.Objects, snapshot.Options{InstallNamespace: namespace}), access.Options{})
}

func TestRealInstalls(t *testing.T) {
	corpus := testenv.Corpus(t)
	labels, err := os.ReadFile(filepath.Join("testdata", "installs.txt"))
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range strings.Split(string(labels), "\n== ")[1:] {
		title, want, _ := strings.Cut(section, "\n")
		file, namespace, _ := strings.Cut(title, " ")
		t.Run(file, func(t *testing.T) {
			result := auditWith(t, readAuthorizer(t, filepath.Join(corpus, file), namespace), risk.Options{})
			if got := bySubject(result); got != want {
				t.Errorf("got\n%swant\n%s", got, want)
			}
		})
	}
}

// bySubject writes findings as testdata/installs.txt has them.
func bySubject(result *risk.Result) string {
	rules := map[string][]string{}
	for _, f := range result.Findings {
		who := f.Subject.String()
		if who == "" {
			who = f.Cause
		}
		if !slices.ContainsFunc(rules[who], func(seen string) bool { return strings.HasSuffix(seen, " "+f.Rule.ID) }) {
			rules[who] = append(rules[who], f.Severity.String()+" "+f.Rule.ID)
		}
	}
	var text strings.Builder
	for _, who := range slices.Sorted(maps.Keys(rules)) {
		text.WriteString(who + ": " + strings.Join(rules[who], ", ") + "\n")
	}
	return text.String()
}

// BenchmarkAudit measures the rules alone, on the input that LEASTWISE_BENCH_CLUSTER names. The
// graph keeps what it has solved, so the first audit's search is left out.
func BenchmarkAudit(b *testing.B) {
	path := os.Getenv("LEASTWISE_BENCH_CLUSTER")
	if path == "" {
		testenv.Skip(b, "it needs LEASTWISE_BENCH_CLUSTER, a folder of manifests")
	}
	a := readAuthorizer(b, path, "")
	graph := reach.New(a, reach.Options{})
	run := func() *risk.Result {
		result, err := risk.Audit(b.Context(), a, func() *reach.Graph { return graph }, risk.Options{})
		if err != nil {
			b.Fatal(err)
		}
		return result
	}
	findings := len(run().Findings)
	for b.Loop() {
		run()
	}
	b.ReportMetric(float64(findings), "findings")
}
