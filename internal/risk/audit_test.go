package risk_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/needs"
	"leastwise/internal/needs/check"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
	"leastwise/internal/test/testenv"
)

func TestDefaultsAreNoFindings(t *testing.T) {
	for version := snapshot.OldestVersion; version <= snapshot.NewestVersion+2; version++ {
		result := auditWith(t, access.New(snapshot.New(&snapshot.Objects{}, snapshot.Options{Version: version}), access.Options{}),
			risk.Options{Invariants: exampleInvariants})
		if len(result.Findings)+len(result.Standings)+len(result.ChokePoints) > 0 {
			t.Errorf("%s: findings %q, standings %v, choke points %v", version, summary(result, diag.Open), result.Standings, result.ChokePoints)
		}
	}
}

func TestAWideHolderIsOneFinding(t *testing.T) {
	for manifests, want := range map[string]string{
		builtIn("cluster-admin", actor, ""):                 "critical cluster-admin",
		builtIn("cluster-admin", actor, "app"):              "medium wildcard-resources",
		grant(actor, "", "get,list *.*", "get secrets"):     "high wildcard-resources",
		grant(actor, "app", "get *.*", "create pods/exec"):  "medium wildcard-resources; medium pod-exec",
		builtIn("system:node", "group:system:nodes", ""):    "high secret-read; high node-widened",
		grant(actor, "", "create,update roles"+rbacGroup):   "low rbac-write",
		role("unbound", "", "* secrets,pods/exec,nodes"):    "",
		grant(actor, "", "create "+csrs, "list pods,nodes"): "",
	} {
		if got := summary(audit(t, manifests, risk.Options{}), diag.Open); got != want {
			t.Errorf("got %q, want %q, for\n%s", got, want, manifests)
		}
	}
}

func TestWithoutNodeRestrictionANodesWritesCount(t *testing.T) {
	s := snapshot.New(objectsOf(t, builtIn("system:node", "group:system:nodes", "")), snapshot.Options{})
	result := auditWith(t, access.New(s, access.Options{NoNodeRestriction: true}), risk.Options{})
	for _, id := range []string{"token-create", "workload-write", "node-write"} {
		if len(ofRule(result, id)) != 1 {
			t.Errorf("no %s among %s", id, summary(result, diag.Open))
		}
	}
}

func TestVersionsChangeWhatIsDangerous(t *testing.T) {
	objects := objectsOf(t, grant(actor, "", "get pods/exec", "impersonate:user-info users.authentication.k8s.io"))
	for version, want := range map[snapshot.Version][2]int{34: {1, 0}, 35: {0, 0}, 36: {0, 1}} {
		result := auditWith(t, access.New(snapshot.New(objects, snapshot.Options{Version: version}), access.Options{}), risk.Options{})
		if got := [2]int{len(ofRule(result, "pod-exec")), len(ofRule(result, "impersonate"))}; got != want {
			t.Errorf("%s: pod-exec and impersonate fire %v times, want %v", version, got, want)
		}
	}
}

func TestOnlyAClusterProvesAbsence(t *testing.T) {
	manifests := binding("b", "app", "Role", "gone", "sa:other/gone")
	files := audit(t, manifests, risk.Options{})
	if len(files.Gaps) != 1 || files.Gaps[0].Kind != diag.GapUnknownRole || summary(files, diag.Open) != "low missing-role; info missing-subject" {
		t.Errorf("from files: %s, gaps %v", summary(files, diag.Open), files.Gaps)
	}

	objects := objectsOf(t, manifests)
	objects.Cluster = &snapshot.Cluster{Version: "v1.34.0"}
	inCluster := func() *risk.Result {
		return auditWith(t, access.New(snapshot.New(objects, snapshot.Options{}), access.Options{}), risk.Options{})
	}
	if result := inCluster(); len(result.Gaps) > 0 || summary(result, diag.Open) != "low missing-role; low missing-subject" ||
		!strings.Contains(result.Findings[0].Message, "does not exist") {
		t.Errorf("from a cluster: %s, gaps %v", summary(result, diag.Open), result.Gaps)
	}
	objects.Gaps = []diag.Gap{{Resource: "roles"}, {Resource: "serviceaccounts", Namespace: "other"}}
	if got := summary(inCluster(), diag.Open); got != "" {
		t.Errorf("where the lists were forbidden: %s", got)
	}
}

func TestACombinationNamesBothGrants(t *testing.T) {
	result := audit(t, namedGrant("binder", actor, "", "bind clusterroles"+rbacGroup)+namedGrant("writer", actor, "app", "create rolebindings"+rbacGroup), risk.Options{})
	finding := ofRule(result, "bind-roles")[0]
	if finding.Cause != "ClusterRoleBinding binder" || len(finding.Grants) != 2 || finding.Grants[1].Binding.Name != "writer" {
		t.Errorf("cause %q with %d grants", finding.Cause, len(finding.Grants))
	}
	if want := "bind clusterroles cluster-wide, together with create rolebindings in app"; finding.Message != want {
		t.Errorf("got %q, want %q", finding.Message, want)
	}
}

func TestAPathBelongsToTheBindingsThatStartIt(t *testing.T) {
	creates, reads := namedGrant("creates", actor, "ops", "create secrets"), namedGrant("reads", actor, "", "list secrets")
	for manifests, want := range map[string]string{
		creates + reads: "RoleBinding ops/creates",
		creates + namedGrant("both", actor, "", "list secrets", "create jobs.batch"): "ClusterRoleBinding both, RoleBinding ops/creates",
		grant("group:system:serviceaccounts:app", "ops", "create secrets") + reads:   "ClusterRoleBinding reads",
	} {
		var causes []string
		for _, f := range ofRule(audit(t, adminInOps+manifests, risk.Options{}), risk.PathToClusterAdmin) {
			causes = append(causes, f.Cause)
		}
		if got := strings.Join(causes, ", "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// The audit's opening lines must never name someone whom no finding, and so no gate, would catch.
func TestWhoeverReachesAdminInTheCorpusHasAFinding(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testenv.Testdata(t, "paths"), "*.yaml"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		got := slices.ContainsFunc(ofRule(audit(t, "---\n"+string(text), risk.Options{}), risk.PathToClusterAdmin), func(f *risk.Finding) bool {
			return f.Subject == subjectOf(actor)
		})
		if want := strings.HasSuffix(file, ".yes.yaml"); got != want {
			t.Errorf("%s: a finding for the actor's path: %v", filepath.Base(file), got)
		}
	}
}

func TestEvidenceMarksFindingsAndPutsUnusedFirst(t *testing.T) {
	a := authorizerOf(t, adminInOps+grant(actor, "", "get,patch secrets", "get nodes/proxy")+grant(actor, "app", "patch pods")+
		grant(actor, "ops", "create serviceaccounts/token"))
	const program = "example.com/actor"
	evidence, err := check.Run(a, needs.Profile{
		Programs: []needs.Program{{Path: program, Subject: subjectOf(actor), Analysis: needs.Analysis}},
		Needs:    []needs.Need{{Subject: subjectOf(actor), Program: program, Permission: rbac.Permission{Verb: "get", Resource: "secrets", Scope: rbac.InNamespace("app")}}},
		Gaps:     []diag.Gap{{Kind: "dynamic", Program: program, Concerns: []rbac.Permission{{Verb: "get", Resource: "nodes/proxy"}}}},
	}, check.Options{})
	if err != nil {
		t.Fatal(err)
	}
	result := auditWith(t, a, risk.Options{Evidence: evidence})
	for id, want := range map[string]needs.Status{"secret-read": needs.Needed, "secret-write": needs.Unused, "pod-write": needs.Unused,
		"node-proxy": needs.Unknown, "cluster-admin": needs.Unknown, "path-to-cluster-admin": needs.Unused} {
		if got := ofRule(result, id)[0].Usage; got != want {
			t.Errorf("%s is %q, want %q", id, got, want)
		}
	}
	if got := words.Permissions(ofRule(result, "secret-read")[0].Evidence.Unused.Slice()); got != "patch secrets cluster-wide" {
		t.Errorf("the unused part of secret-read is %q", got)
	}
	if got := words.Permissions(ofRule(result, "secret-read")[0].Evidence.Enough.Slice()); got != "get secrets in app" {
		t.Errorf("the part of secret-read to keep is %q", got)
	}
	isUnused := func(f *risk.Finding) bool { return f.Usage == needs.Unused }
	if rest := result.Findings[slices.IndexFunc(result.Findings, func(f *risk.Finding) bool { return !isUnused(f) }):]; slices.ContainsFunc(rest, isUnused) {
		t.Errorf("an unused finding comes after another: %s", summary(result, diag.Open))
	}
}

func TestInvariantsSeeThroughGroups(t *testing.T) {
	readSecrets := &risk.Access{Verbs: []string{"get"}, Resources: []string{"secrets"}}
	everyAccount := grant("group:system:serviceaccounts:app", "app", "get secrets")
	for _, c := range []struct {
		invariant       risk.Invariant
		manifests, want string
	}{
		{risk.Invariant{Never: []risk.SubjectPattern{actor}}, everyAccount, actor},
		{risk.Invariant{Only: []risk.SubjectPattern{actor}}, everyAccount, "group:system:serviceaccounts:app"},
		{risk.Invariant{Only: []risk.SubjectPattern{"group:system:serviceaccounts:app"}}, grant(actor, "", "get secrets"), ""},
		{risk.Invariant{Never: []risk.SubjectPattern{"group:guests"}}, grant("group:system:authenticated", "", "get secrets"), "group:guests"},
		{risk.Invariant{Never: []risk.SubjectPattern{"group:guests"}}, grant("group:staff", "", "get secrets"), ""},
	} {
		c.invariant.Can = readSecrets
		var got []string
		for _, f := range ofRule(audit(t, c.manifests, risk.Options{Invariants: []risk.Invariant{c.invariant}}), "forbidden-access") {
			got = append(got, f.Subject.String())
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("only %v, never %v: broken by %v, want %q", c.invariant.Only, c.invariant.Never, got, c.want)
		}
	}
}

func TestAnInvariantThatCannotFailIsAWarning(t *testing.T) {
	result := audit(t, "", risk.Options{Invariants: []risk.Invariant{
		{Name: "slip", Never: []risk.SubjectPattern{"sa:app/acter"}, Can: &risk.Access{Verbs: []string{"get"}, Resources: []string{"secrts"}}}}})
	if len(result.Warnings) != 2 {
		t.Errorf("got the warnings %v, want one for the subject and one for the resource", result.Warnings)
	}
}

func TestAuditStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	a := authorizerOf(t, "")
	if _, err := risk.Audit(ctx, a, func() *reach.Graph { return reach.New(a, reach.Options{}) }, risk.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestDescribe(t *testing.T) {
	for want, rules := range map[string][]string{
		"get, list pods and secrets; create deployments.apps cluster-wide":          {"list,get secrets,pods", "create deployments.apps"},
		`list secrets; get secrets named "a" and 2 more cluster-wide`:               {"list secrets", "get secrets a,b,c"},
		`get secrets named "a"; get, patch secrets named "b" cluster-wide`:          {"get secrets a,b", "patch secrets b"},
		"every verb on every core resource; get */scale cluster-wide; get /metrics": {"* *", "get *.*/scale", "get /metrics"},
	} {
		a := authorizerOf(t, role("r", "", rules...))
		if got := words.Permissions(a.RoleSet(a.Snapshot.Role(snapshot.Ref{Name: "r"})).Slice()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
