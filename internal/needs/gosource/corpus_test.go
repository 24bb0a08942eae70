package gosource_test

import (
	"slices"
	"testing"

	"leastwise/internal/needs"
	"leastwise/internal/needs/auditlog"
	"leastwise/internal/needs/gosource"
	"leastwise/internal/needs/resolve"
	"leastwise/internal/rbac"
	"leastwise/internal/test/testenv"
)

func TestKueuesNeedsCoverItsLogs(t *testing.T) {
	for _, run := range []string{"before", "after"} {
		t.Run(run, func(t *testing.T) {
			log := testenv.Corpus(t, "cases", "kueue", run+".audit.jsonl.gz")
			profile, err := gosource.Analyze(t.Context(), testenv.Source(t, "kueue-"+run, "cmd", "kueue"), gosource.Options{})
			if err != nil {
				t.Fatal(err)
			}
			checkCoversLog(t, resolve.Alone(profile).Needs, log)
		})
	}
}

// checkCoversLog leaves out the needs behind a flag, a variable or a gate that is off, since the runs set none.
func checkCoversLog(t *testing.T, found []needs.Need, log string) {
	logged, err := auditlog.Read(t.Context(), []string{log}, auditlog.Options{})
	if err != nil || len(logged.Needs) == 0 {
		t.Fatalf("%d requests in the log: %v", len(logged.Needs), err)
	}
	var inferred []rbac.Permission
	for _, n := range found {
		if n.Permission.Scope == rbac.RunTimeNamespace {
			n.Permission.Scope = rbac.InNamespace(logged.Needs[0].Subject.Namespace)
		}
		if !slices.ContainsFunc(n.When, func(c needs.Condition) bool { return !c.Default && c.Kind != needs.OnOther }) {
			inferred = append(inferred, n.Permission)
		}
	}
	for _, n := range logged.Needs {
		if n.Permission.URL == "" && !n.MetBy(rbac.NewSet(inferred...)) {
			t.Errorf("logged, but not inferred: %s", n.Permission)
		}
	}
}
