package reach_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/load"
	"leastwise/internal/reach"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot/snapfile"
)

const (
	kustomizations = "kustomizations.kustomize.toolkit.fluxcd.io"
	applications   = "applications.argoproj.io"
	lockdown       = "--default-service-account=default"
)

// controller runs as root, under a name that gives nothing away.
func controller(image string, args ...string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = fmt.Sprintf("%q", arg)
	}
	return workload("Deployment", "ops$/"+uniqueName(image), fmt.Sprintf(
		`{serviceAccountName: root, containers: [{name: manager, image: %q, args: [%s]}]}`, image, strings.Join(quoted, ", ")))
}

func flux(args ...string) string {
	return controller("example.com/mirror/kustomize-controller:v1", args...)
}

func kustomization(name, spec string) string {
	return object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, "spec: {"+spec+"}")
}

func setting(configMap, key, value string) string {
	return object("v1", "ConfigMap", "ops$/"+configMap, fmt.Sprintf("data: {%s: %q}", key, value))
}

var applierPairs = slices.Concat(fluxAndPipelinePairs, sourcePairs, argoPairs, controllerPairs)

var fluxAndPipelinePairs = []pair{
	{name: "Flux applies as itself", route: route.Applier, both: inApp("create " + kustomizations), works: flux(), blocked: flux(lockdown)},
	{name: "a flag's value may follow it", route: route.Applier, both: inApp("create " + kustomizations),
		works: flux(lockdown, "--default-service-account="), blocked: flux("--default-service-account", "default")},
	{name: "Flux must watch the namespace", route: route.Applier, both: inApp("create " + kustomizations),
		works: flux("--watch-all-namespaces"), blocked: flux("--watch-all-namespaces=false")},
	{name: "an author names any account of the namespace", route: route.Applier, both: flux(lockdown, "--watch-all-namespaces=false"),
		works: inOps("create " + kustomizations), blocked: inApp("create " + kustomizations)},
	{name: "local sources are no lockdown", route: route.Applier, both: inApp("create " + kustomizations + ",gitrepositories.source.toolkit.fluxcd.io"),
		works: flux("--no-cross-namespace-refs=true"), blocked: flux("--no-cross-namespace-refs=true", lockdown)},
	{name: "local sources must exist", route: route.Applier, assumed: true, both: flux("--no-cross-namespace-refs"), works: inApp("create " + kustomizations)},
	{name: "an object to change must exist", route: route.Applier, both: flux() + inApp("patch "+kustomizations+" web"),
		works: kustomization("app$/web", "serviceAccountName: actor"), blocked: kustomization("app$/other", "")},
	{name: "only appliers apply", route: route.Applier, both: inApp("create helmreleases.helm.toolkit.fluxcd.io"),
		works:   controller("example.com/fluxcd/helm-controller"),
		blocked: flux() + controller("example.com/fluxcd/source-controller") + controller("example.com/rancher/helm-controller")},
	{name: "Argo Workflows", route: route.RunPod, both: inOps("create workflows.argoproj.io"),
		works:   controller("example.com/argoproj/workflow-controller", "--namespaced"),
		blocked: controller("example.com/argoproj/workflow-controller", "--namespaced", "--managed-namespace", "app$")},
	{name: "Argo Workflows with restrictions", route: route.RunPod, assumed: true,
		both:  controller("example.com/argoproj/workflow-controller") + setting("workflow-controller-configmap", "workflowRestrictions", "templateReferencing: Strict"),
		works: inOps("create workflows.argoproj.io")},
	{name: "Tekton", route: route.RunPod, both: controller("example.com/tektoncd/pipeline/cmd/controller"),
		works: inOps("create pipelineruns.tekton.dev"), blocked: inApp("create taskruns.tekton.dev") + inOps("create tasks.tekton.dev")},
	{name: "Tekton must be installed", route: route.RunPod, both: inOps("create taskruns.tekton.dev"),
		works: controller("example.com/tektoncd/pipeline/cmd/controller"), blocked: controller("example.com/tektoncd/pipeline/cmd/webhook")},
}

func TestAppliedAs(t *testing.T) {
	objects := kustomization("app/named", "serviceAccountName: actor") + kustomization("app/unnamed", "suspend: true") +
		kustomization("app/remote", "kubeConfig: {secretRef: {name: other}}") + kustomization("ops/own", "serviceAccountName: root")
	for _, test := range []struct {
		args     []string
		open     bool
		lockdown int
		want     string
	}{
		{nil, true, 3, "named sa:app/actor false, remote  false, unnamed sa:ops/root true, own sa:ops/root true"},
		{[]string{lockdown, "--no-remote-bases"}, false, 1, "named sa:app/actor false, remote  false, unnamed sa:app/default false, own sa:ops/root true"},
		{[]string{"--watch-all-namespaces=false"}, false, 3, "own sa:ops/root true"},
	} {
		appliers := graphOf(t, base+flux(test.args...)+objects).Appliers()
		if len(appliers) != 1 {
			t.Fatalf("%v: found %d appliers", test.args, len(appliers))
		}
		var got []string
		for _, applied := range appliers[0].Objects {
			got = append(got, fmt.Sprintf("%s %s %t", applied.Object.Name, applied.As, applied.ClusterAdmin))
		}
		if x := appliers[0]; strings.Join(got, ", ") != test.want || x.Open != test.open || len(x.Lockdown) != test.lockdown {
			t.Errorf("%v: open %t, lockdown %v, objects %q", test.args, x.Open, x.Lockdown, got)
		}
	}
}

func TestAnApplicationForAnUnknownCluster(t *testing.T) {
	for destination, want := range map[string]string{
		"{name: prod}":                        "it is applied to the cluster prod, which may be this one",
		`{server: "https://far.example.com"}`: "it is applied to another cluster",
	} {
		application := object("argoproj.io/v1alpha1", "Application", "ops/web", "spec: {destination: "+destination+"}")
		if got := graphOf(t, base+argoCD+application).Appliers()[0].Objects[0]; got.Why != want || !got.As.IsZero() {
			t.Errorf("%s: got %+v", destination, got)
		}
	}
}

// A snapshot keeps little of a command line and of an object, and that must be enough. It keeps no
// literal variable, so it may only show more than files that have one.
func TestASnapshotGivesTheSamePaths(t *testing.T) {
	for _, p := range applierPairs {
		for _, world := range []string{p.works, p.blocked} {
			a := server{}.authorizer(parse(t, base+p.both+world))
			var stored strings.Builder
			if err := snapfile.Write(&stored, a.Snapshot, nil); err != nil {
				t.Fatal(err)
			}
			objects, err := load.Parse(load.Stream{Name: "snapshot.json", Text: []byte(stored.String())})
			if err != nil {
				t.Fatal(err)
			}
			want, _ := reach.New(a, reach.Options{}).Path(subject(actor), reach.ClusterAdmin)
			got, _ := reach.New(server{}.authorizer(objects), reach.Options{}).Path(subject(actor), reach.ClusterAdmin)
			showsMore := len(want.Steps) == 0 && strings.Contains(stored.String(), `"partial":true`)
			if !showsMore && (sentences(got.Steps) != sentences(want.Steps) || got.Assumed() != want.Assumed()) {
				t.Errorf("%s: the files give\n%s\nand the snapshot gives\n%s", p.name, sentences(want.Steps), sentences(got.Steps))
			}
		}
	}
}

const ownTable = `version: 1
operators:
- name: runner
  recognise: {images: [example.com/runner]}
  acts: runs-pods
  objects: [{resource: runs.example.com, kind: Run, editable: true}]
`

func TestOwnOperators(t *testing.T) {
	operators, err := reach.ParseOperators("own.yaml", []byte(ownTable))
	if err != nil {
		t.Fatal(err)
	}
	for rule, assumed := range map[string]bool{"create runs.example.com": false, "patch runs.example.com": true} {
		a := server{}.authorizer(parse(t, base+controller("example.com/runner:2")+inOps(rule)))
		if _, found := reach.New(a, reach.Options{}).Path(subject(actor), reach.ClusterAdmin); found {
			t.Errorf("%s: a path without the table", rule)
		}
		if path, found := reach.New(a, reach.Options{Operators: operators}).Path(subject(actor), reach.ClusterAdmin); !found || path.Assumed() != assumed {
			t.Errorf("%s: found %t, assumed %t", rule, found, path.Assumed())
		}
	}
}

func TestBadOperatorTables(t *testing.T) {
	for _, test := range [][3]string{
		{"version: 1", "version: 2", "own.yaml: this table of operators has version 2"},
		{"version: 1", "", "own.yaml: not a table of operators"},
		{"acts:", "does:", `own.yaml:5: unknown field "does"`},
		{"runs-pods", "flies", `own.yaml:3: operator "runner" needs acts`},
		{"[example.com/runner]", "[]", `own.yaml:3: operator "runner" needs images`},
		{"[example.com/runner]", "one", "own.yaml:4: a value of the wrong type"},
		{"runs.example.com", "runs", `own.yaml:3: operator "runner" needs objects`},
		{"  acts:", "  flags: {ownNamespace: local}\n  acts:", `own.yaml:3: operator "runner" needs ownNamespace`},
		{"true}]", "true}]\n---\nversion: 1", "own.yaml: a table of operators must be one YAML document"},
		{"  acts:", "  creates: widgets.example.com\n  acts:", `own.yaml:3: operator "runner" needs under creates`},
		{"  acts:", "  fixedIn: [two]\n  acts:", `own.yaml:3: operator "runner" needs each version`},
		{"  acts:", "  offWith: runs\n  acts:", `own.yaml:3: operator "runner" needs offWith`},
		{"  acts:", "  watches: {exceptIn: {pattern: '('}}\n  acts:", `own.yaml:3: operator "runner" needs a regular expression`},
		{"  acts:", "  actions: [{acts: reads-secrets}]\n  acts:", `own.yaml:3: operator "runner" needs objects`},
		{"  acts:", "  actions: [{acts: applies, objects: [{resource: a.b, kind: A}]}]\n  acts:", `own.yaml:3: operator "runner" needs acts: applies beside`},
		{"  acts:", "  harmless: [runs]\n  acts:", `own.yaml:3: operator "runner" needs each harmless`},
		{"{images:", "{builtInto: [mine], images:", `own.yaml:3: operator "runner" can have builtInto only`},
		{"{images", "{{images", "own.yaml:"},
	} {
		_, err := reach.ParseOperators("own.yaml", []byte(strings.Replace(ownTable, test[0], test[1], 1)))
		if err == nil || !strings.HasPrefix(err.Error(), test[2]) {
			t.Errorf("with %q: got %v, want %s", test[1], err, test[2])
		}
	}
}

func FuzzParseOperators(f *testing.F) {
	f.Add(ownTable)
	f.Add(strings.Replace(ownTable, "  acts: runs-pods", "  acts: sends-token\n  fixedIn: [v3.0.0]\n  through: {objects: [{resource: a.b, kind: A}]}", 1))
	a := server{}.authorizer(parse(f, base+controller("example.com/runner")+inOps("* *.*")))
	f.Fuzz(func(t *testing.T, table string) {
		operators, err := reach.ParseOperators("own.yaml", []byte(table))
		if err != nil {
			return
		}
		standings := reach.New(a, reach.Options{Operators: operators}).Standings(reach.ClusterAdmin)
		if !slices.ContainsFunc(standings, func(s reach.Standing) bool { return s.Subject == subject(actor) }) {
			t.Error("a table of operators closed a path")
		}
	})
}
