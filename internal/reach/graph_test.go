package reach_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"leastwise/internal/access"
	"leastwise/internal/load"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/test/testenv"
)

func TestLabelledCases(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testenv.Testdata(t, "paths"), "*.yaml"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if path, found := graphOf(t, string(text)).Path(subject(actor), reach.ClusterAdmin); found != strings.HasSuffix(file, ".yes.yaml") {
			t.Errorf("%s: found %t\n%s", filepath.Base(file), found, sentences(path.Steps))
		}
	}
}

func TestStepSentences(t *testing.T) {
	for _, test := range []struct{ name, world, to, want string }{
		{"the shortest wins", becomesPlain + grant(plain, "ops$", "create pods") + inOps("create secrets", "get secrets"), "cluster-admin",
			"sa:app/actor can create a token Secret for sa:ops/root and read the Secret after Kubernetes adds the token.\nsa:ops/root is cluster-admin."},
		{"a longer way wins over an assumed one", becomesPlain + grant(plain, "ops$", "create pods") + rootPod + inOps("create pods/attach"), "cluster-admin",
			"sa:app/actor can request a token for sa:ops/plain.\nsa:ops/plain can run a pod as sa:ops/root.\nsa:ops/root is cluster-admin."},
		{"combined permissions name both subjects", becomesPlain + inOps("create secrets") + grant(plain, "ops$", "list secrets"), "cluster-admin",
			"sa:app/actor can request a token for sa:ops/plain.\n" +
				"sa:app/actor, together with sa:ops/plain, can create a token Secret for sa:ops/root and read the Secret after Kubernetes adds the token.\nsa:ops/root is cluster-admin."},
		{"a subject as the target", becomesPlain, plain, "sa:app/actor can request a token for sa:ops/plain."},
		{"cluster-admin can be anyone", bind("group:system:serviceaccounts", "", "ClusterRole", "cluster-admin"), "node:n1",
			"sa:app/actor is cluster-admin as a member of group:system:serviceaccounts.\nsa:app/actor can use cluster-admin permissions to impersonate node:n1."},
	} {
		to, err := reach.ParseTarget(strings.ReplaceAll(test.to, "$", ""))
		if err != nil {
			t.Fatal(err)
		}
		if path, _ := graphOf(t, base+test.world).Path(subject(actor), to); sentences(path.Steps) != test.want {
			t.Errorf("%s:\n%s\nwant\n%s", test.name, sentences(path.Steps), test.want)
		}
	}
}

func TestOnlyUnchangedDefaultsAreBuiltIn(t *testing.T) {
	const controller = "sa:kube-system/deployment-controller"
	for _, test := range []struct {
		world, subject string
		builtIn        bool
	}{
		{"", controller, true},
		{"", "group:system:masters", true},
		{bind("group:system:authenticated", "", "ClusterRole", "view"), controller, true},
		{grant(controller, "ops", "create pods/exec"), controller, false},
		{role("system:controller:deployment-controller", "impersonate users"), controller, false},
		{grant("user:system:helper", "ops", "create pods"), "user:system:helper", false},
		{grant("sa:kube-system/helper", "ops", "create pods"), "sa:kube-system/helper", false},
		{grant("group:system:authenticated", "ops", "create pods"), "group:system:authenticated", false},
		{rootPod, "node:n1", false},
	} {
		standing, found := graphOf(t, base+test.world).Standing(subject(test.subject), reach.ClusterAdmin)
		if !found || standing.BuiltIn != test.builtIn {
			t.Errorf("%s: found %t, built in %t, with\n%s", test.subject, found, standing.BuiltIn, test.world)
		}
	}
}

func TestKubeletsAreRestrictedAsASource(t *testing.T) {
	graph := graphOf(t, base+bind("group:system:nodes", "", "ClusterRole", "system:node"))
	for _, from := range []string{"group:system:nodes", "node:n1"} {
		if path, found := graph.Path(subject(from), reach.ClusterAdmin); found {
			t.Errorf("%s:\n%s", from, sentences(path.Steps))
		}
	}
}

func TestAskedSubjectsHaveTheirGroups(t *testing.T) {
	a := server{}.authorizer(parse(t, base+grant("group:binders", "", "bind "+clusterRoles)+grant("group:writers", "", "create "+clusterRoleBindings)))
	for groups, want := range map[string]bool{"": false, "binders": false, "binders writers": true, "system:masters": true} {
		graph := reach.New(a, reach.Options{Subjects: map[rbac.Subject][]string{subject("user:new"): strings.Fields(groups)}})
		if _, found := graph.Path(subject("user:new"), reach.ClusterAdmin); found != want {
			t.Errorf("in %q: found %t", groups, found)
		}
	}
}

func TestHalvesMeetAmongManyNamespaces(t *testing.T) {
	world := base + role("creator", "create secrets") + role("reader", "get secrets") + bind(actor, "ops", "ClusterRole", "creator")
	for i := range 40 {
		world += bind(actor, fmt.Sprint("n", i), "ClusterRole", "reader") + bind(actor, fmt.Sprint("p", i), "ClusterRole", "reader")
	}
	for where, want := range map[string]bool{"ops": true, "": true, "app": false} {
		if _, found := graphOf(t, world+bind(actor, where, "ClusterRole", "reader")).Path(subject(actor), reach.ClusterAdmin); found != want {
			t.Errorf("reading in %q: found %t", where, found)
		}
	}
}

func TestGrantReach(t *testing.T) {
	for _, test := range []struct {
		name, where, rule, world string
		only                     []rbac.Permission
		want                     reach.GrantReach
	}{
		{"a step", "ops", "create pods", "", nil, reach.GrantReach{Admin: true, Beyond: true}},
		{"a step beside a shorter way", "ops", "create serviceaccounts/token plain", inOps("create pods") + grant(plain, "ops", "create pods"), nil,
			reach.GrantReach{Admin: true, Beyond: true}},
		{"another namespace", "ops", "create serviceaccounts/token plain", inOps("create pods"), nil, reach.GrantReach{Beyond: true}},
		{"back to itself", "app", "create pods", inOps("create pods"), nil, reach.GrantReach{}},
		{"a node", "app", "create pods", openApp, nil, reach.GrantReach{Beyond: true, BeyondAssumed: true}},
		{"a node that leads on", "app", "create pods", openApp + rootPod, nil, reach.GrantReach{Admin: true, AdminAssumed: true, Beyond: true, BeyondAssumed: true}},
		{"one permission of the rule", "ops", "create,list pods", "", []rbac.Permission{{Verb: "list", Resource: "pods"}}, reach.GrantReach{}},
		{"half of a combined step", "ops", "create secrets", becomesPlain + grant(plain, "ops", "get secrets"), nil, reach.GrantReach{Admin: true}},
	} {
		a := server{}.authorizer(parse(t, base+test.world+role("asked", test.rule)+binding(test.where+"/asked", actor, "ClusterRole", "asked")))
		for _, attachment := range a.AttachedTo(subject(actor)) {
			if attachment.Binding.Name != "asked" {
				continue
			}
			got := reach.New(a, reach.Options{}).GrantReachWith(subject(actor), attachment.Grant(nil), rbac.NewSet(test.only...))
			checkSteps(t, a, got.Path)
			got.Path = (reach.Path{})
			if fmt.Sprint(got) != fmt.Sprint(test.want) {
				t.Errorf("%s: got %+v", test.name, got)
			}
		}
	}
}

func TestIndirect(t *testing.T) {
	reader := grant(plain, "ops", "get secrets")
	for _, test := range []struct {
		world, namespace, want string
	}{
		{reader + becomesPlain, "ops", "sa:app/actor can request a token for sa:ops/plain."},
		{reader + becomesPlain, "app", ""},
		{inApp("create jobs.batch"), "app", "sa:app/actor can run a pod that mounts the object."},
		{inApp("create jobs.batch"), "ops", ""},
		{inApp("create "+roleBindings, "bind "+clusterRoles+" edit"), "app", "sa:app/actor can bind ClusterRole edit to itself and so gain ClusterRole edit in app."},
		{inApp("get secrets", "create pods"), "app", ""},
	} {
		a := server{}.authorizer(parse(t, base+test.world))
		query, got := access.Query{Request: rbac.Request{Verb: "get", Resource: "secrets", Namespace: test.namespace}}, ""
		for _, way := range reach.New(a, reach.Options{}).Indirect(query, a.WhoCan(query)) {
			if way.Subject == subject(actor) {
				got = sentences(way.Steps)
			}
		}
		if got != test.want {
			t.Errorf("in %s: got %q, want %q", test.namespace, got, test.want)
		}
	}
}

func TestAnUndefinedAccountIsAGapOnlyWhereItMatters(t *testing.T) {
	for world, want := range map[string]int{inOps("create serviceaccounts/token ghost"): 1, inOps("create pods"): 0, "": 0} {
		if gaps := graphOf(t, base+ghostIsAdmin+world).Gaps(reach.ClusterAdmin); len(gaps) != want {
			t.Errorf("got %v with\n%s", gaps, world)
		}
	}
}

// BenchmarkAnalysis builds the graph of the manifests in the folder LEASTWISE_BENCH_CLUSTER, and
// finds every path and the choke points.
func BenchmarkAnalysis(b *testing.B) {
	folder := os.Getenv("LEASTWISE_BENCH_CLUSTER")
	if folder == "" {
		testenv.Skip(b, "LEASTWISE_BENCH_CLUSTER names no folder")
	}
	input, err := load.Read(b.Context(), load.Options{Paths: []string{folder}})
	if err != nil {
		b.Fatal(err)
	}
	a := server{}.authorizer(input.Objects)
	b.ReportAllocs()
	for b.Loop() {
		graph := reach.New(a, reach.Options{})
		for _, standing := range graph.Standings(reach.ClusterAdmin) {
			graph.Path(standing.Subject, reach.ClusterAdmin)
		}
		graph.ChokePoints(5)
	}
}
