package reach_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/reach"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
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

func argoProject(name, spec string) string {
	return object("argoproj.io/v1alpha1", "AppProject", "ops$/"+name, "spec: {"+spec+"}")
}

func setting(configMap, key, value string) string {
	return object("v1", "ConfigMap", "ops$/"+configMap, fmt.Sprintf("data: {%s: %q}", key, value))
}

var (
	argoCD       = workload("StatefulSet", "ops$/gitops", podSpec("root", "command: [/usr/local/bin/argocd-application-controller]", onN1))
	anywhere     = `destinations: [{server: "*", namespace: "*"}]`
	anyKind      = `clusterResourceWhitelist: [{group: "*", kind: "*"}]`
	impersonated = setting("argocd-cm", "application.sync.impersonation.enabled", "true")
)

var applierPairs = []pair{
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
	{name: "Argo CD's own namespace", route: route.Applier, both: argoCD, works: inOps("create " + applications), blocked: inApp("create " + applications)},
	{name: "another namespace must be enabled", route: route.Applier, assumed: true,
		both:  argoCD + inApp("create "+applications) + argoProject("team", anywhere+", "+anyKind+`, sourceNamespaces: ["*"]`),
		works: setting("argocd-cmd-params-cm", "application.namespaces", "other, /^ap.*/")},
	{name: "and a project must admit it", route: route.Applier, assumed: true,
		both:  argoCD + inApp("create "+applications) + setting("argocd-cmd-params-cm", "application.namespaces", "ap*"),
		works: argoProject("team", anywhere+", "+anyKind+`, sourceNamespaces: [app$]`)},
	{name: "a project bounds the destinations", route: route.RunPod, assumed: true, both: argoCD + inOps("create "+applications),
		works: argoProject("default", `destinations: [{name: in-cluster, namespace: "o*"}]`),
		blocked: argoProject("default", `destinations: [{name: in-cluster, namespace: app$}, {server: "https://example.com", namespace: "*"}],
		  namespaceResourceBlacklist: [{group: rbac.authorization.k8s.io, kind: "*"}]`)},
	{name: "a project bounds the kinds", route: route.RunPod, assumed: true, both: argoCD + inOps("create "+applications),
		works:   argoProject("default", anywhere),
		blocked: argoProject("default", anywhere+`, namespaceResourceWhitelist: [{group: "", kind: ConfigMap}]`)},
	{name: "an author may write the project too", route: route.Applier,
		both: argoCD + inOps("create "+applications) + argoProject("default", ""), works: inOps("create appprojects.argoproj.io")},
	{name: "Argo CD impersonates", route: route.Applier, assumed: true, both: argoCD + impersonated + inOps("create "+applications),
		works:   argoProject("default", anywhere+`, destinationServiceAccounts: [{server: "*", namespace: "*", defaultServiceAccount: "ops$:root"}]`),
		blocked: argoProject("default", anywhere+", "+anyKind+`, destinationServiceAccounts: [{server: "*", namespace: "*", defaultServiceAccount: plain}]`)},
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

// A live cluster and a snapshot keep little of a command line, and that must be enough.
func TestRedactedArgumentsSuffice(t *testing.T) {
	for _, p := range applierPairs {
		for world, want := range map[string]bool{p.works: true, p.blocked: false} {
			objects := parse(t, base+p.both+world)
			for _, w := range objects.Workloads {
				w.Pod.Containers = []snapshot.Container{w.Pod.Containers[0].Redacted()}
			}
			if _, got := reach.New(server{}.authorizer(objects), reach.Options{}).Path(subject(actor), reach.ClusterAdmin); got != want {
				t.Errorf("%s: found a path: %t", p.name, got)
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
