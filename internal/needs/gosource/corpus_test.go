package gosource_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/needs/auditlog"
	"leastwise/internal/needs/gosource"
	"leastwise/internal/needs/resolve"
	"leastwise/internal/rbac"
	"leastwise/internal/test/testenv"
)

// publicProgram is what is known of a public program, from reading or running it.
// docs/source-analysis.md gives the commits.
type publicProgram struct {
	dir string
	// needed are needs without a condition; unneeded are not; untouched have no need at all.
	needed, unneeded, untouched []string
	// conditional are needs only under a condition.
	conditional []string
	// site is where the first of needed arises.
	site, gap, auditLog   string
	applier, impersonates bool
}

var publicPrograms = []publicProgram{
	{dir: "kueue-before/cmd/kueue", auditLog: "before", needed: []string{"watch secrets", "list secrets"}, site: "multikueuecluster.go:601"},
	{dir: "kueue-after/cmd/kueue", auditLog: "after", needed: []string{"list secrets in ?"}, conditional: []string{"update secrets in ?"}, unneeded: []string{"list secrets", "update secrets"}},
	{dir: "source-controller", needed: []string{"head /livez/ping"}, conditional: []string{"get secrets"}, unneeded: []string{"list secrets", "watch secrets"}, untouched: []string{"kustomizations"}},
	{dir: "notification-controller", untouched: []string{"deployments", "daemonsets", "kustomizations"}, gap: "patch on a kind that is known only at run time"},
	{dir: "kustomize-controller", conditional: []string{"impersonate serviceaccounts"}, applier: true, impersonates: true},
	{dir: "seaweedfs-operator/cmd", needed: []string{"watch pods", "update statefulsets.apps"}, unneeded: []string{"get pods"}},
	{dir: "risingwave-operator/cmd/manager", needed: []string{"create events.events.k8s.io", "patch events.events.k8s.io"}},
	{dir: "sample-controller", needed: []string{"watch foos.samplecontroller.k8s.io"}, conditional: []string{"update foos.samplecontroller.k8s.io/status"}, untouched: []string{"pods"}},
	{dir: "sealed-secrets/cmd/controller", needed: []string{"create secrets", "list secrets in ?"}, unneeded: []string{"delete secrets"}},
	{dir: "knative-sample-controller/cmd/controller", needed: []string{"watch configmaps in ?", "watch pods"}, unneeded: []string{"watch configmaps"}},
	{dir: "reloader", conditional: []string{"watch secrets", "patch deployments.apps"}},
	{dir: "rabbitmq-cluster-operator/cmd", conditional: []string{"create pods/exec", "get endpoints"}},
	{dir: "external-snapshotter/cmd/snapshot-controller", needed: []string{"patch volumesnapshotcontents.snapshot.storage.k8s.io/status"}, unneeded: []string{"list nodes"}},
	{dir: "metrics-server/cmd/metrics-server", needed: []string{"watch pods", "create tokenreviews.authentication.k8s.io"}, gap: "requests a path"},
	{dir: "descheduler/cmd/descheduler", conditional: []string{"create pods/eviction"}},
	{dir: "metallb/controller", needed: []string{"watch ipaddresspools.metallb.io in ?"}, unneeded: []string{"watch secrets"}, untouched: []string{"servicel2statuses"}},
}

// TestPublicPrograms runs on the checkouts in the folder that LEASTWISE_SOURCES names.
func TestPublicPrograms(t *testing.T) {
	sources := os.Getenv("LEASTWISE_SOURCES")
	if sources == "" {
		testenv.Skip(t, "set LEASTWISE_SOURCES to a folder with the checkouts that docs/source-analysis.md lists")
	}
	for _, program := range publicPrograms {
		name, _, _ := strings.Cut(program.dir, "/")
		t.Run(name, func(t *testing.T) {
			if _, err := os.Stat(filepath.Join(sources, name)); err != nil {
				testenv.Missing(t, "%v", err)
			}
			profile, err := gosource.Analyze(t.Context(), filepath.Join(sources, program.dir), gosource.Options{})
			if err != nil {
				t.Fatal(err)
			}
			profile = resolve.Alone(profile)
			t.Logf("%d permissions needed, %d gaps", needs.Permissions(profile.Needs).Len(), len(profile.Gaps))
			program.checkNeeds(t, profile.Needs)
			program.checkRest(t, profile)
			if program.auditLog != "" {
				checkCoversLog(t, profile.Needs, testenv.Corpus(t, "cases", "kueue", program.auditLog+".audit.jsonl.gz"))
			}
		})
	}
}

func (p publicProgram) checkNeeds(t *testing.T, found []needs.Need) {
	usual := map[string]needs.Need{}
	for _, n := range found {
		if n.Permission.HasWildcard() || slices.Contains(p.untouched, n.Permission.BaseResource()) {
			t.Errorf("wrongly needs %s", n.Permission)
		}
		if !n.Conditional() {
			usual[spell(n.Permission)] = n
		}
	}
	for _, permission := range p.conditional {
		if !slices.ContainsFunc(found, func(n needs.Need) bool { return spell(n.Permission) == permission }) {
			t.Errorf("does not need %s", permission)
		}
	}
	for _, permission := range slices.Concat(p.needed, p.unneeded, p.conditional) {
		if _, found := usual[permission]; found != slices.Contains(p.needed, permission) {
			t.Fatalf("%s: needed is %t", permission, found)
		}
	}
	if p.site != "" {
		if at := usual[p.needed[0]].Evidence[0].Position; !strings.HasSuffix(at.String(), p.site) {
			t.Errorf("%s points at %s", p.needed[0], at)
		}
	}
}

func (p publicProgram) checkRest(t *testing.T, profile needs.Profile) {
	if got := profile.Programs[0]; got.Applier != p.applier || got.Impersonates != p.impersonates {
		t.Errorf("Applier is %t and Impersonates %t", got.Applier, got.Impersonates)
	}
	if len(profile.Gaps) > 0 && profile.Gaps[0].Unreadable {
		t.Errorf("does not load: %s", profile.Gaps[0].Message)
	}
	if p.gap != "" && !slices.ContainsFunc(profile.Gaps, func(gap diag.Gap) bool { return strings.Contains(gap.Message, p.gap) }) {
		t.Errorf("no gap says %q", p.gap)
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
