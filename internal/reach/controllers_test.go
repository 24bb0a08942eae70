package reach_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/test/testenv"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text) + "\n---\n"
}

func TestWholeInstallsOfControllers(t *testing.T) {
	for _, test := range []struct {
		file, install, from string
		// through is in the first step.
		through string
		assumed bool
	}{
		{"argo-app-of-apps", "", "eve", "create an AppProject", false},
		{"argo-clusterrole-only", "", "eve", "write any rule into a ClusterRole", false},
		{"argo-named-blacklist", "", "eve", "AppProject argocd/team as sa:argocd/ctl", false},
		{"argo-not-enforced", "", "eve", "AppProject argocd/team as sa:argocd/ctl", false},
		{"argo-rbac-cm", "", "eve", "ConfigMap argocd-rbac-cm", true},
		{"flux-source-write", "", "eve", "GitRepository flux-system/fleet", false},
		{"k3s-helmchart", "", "eve", "create a HelmChart", true},
		{"keda-scaledjob", "keda", "eve", "create a ScaledJob", false},
		{"kyverno-policy", "", "pat", "create a Policy", true},
		{"kyverno-policy", "", "sam", "create a ClusterPolicy", true},
		{"prometheus-objects", "", "pat", "the token of sa:mon/prom", true},
		{"prometheus-objects", "", "sam", "create a Prometheus", false},
		{"tekton-task", "tekton", "eve", "change a Task", true},
	} {
		t.Run(test.file+"/"+test.from, func(t *testing.T) {
			manifests := readFile(t, filepath.Join("testdata", "controllers", test.file+".yaml"))
			if test.install != "" {
				manifests += readFile(t, testenv.Corpus(t, "installs", test.install+".yaml"))
			}
			path, found := graphOf(t, manifests).Path(subject("user:"+test.from), reach.ClusterAdmin)
			if !found || !strings.Contains(path.Steps[0].Text, test.through) || path.Assumed() != test.assumed {
				t.Errorf("found %t, assumed %t:\n%s", found, path.Assumed(), sentences(path.Steps))
			}
		})
	}
}

func TestAControllerReadsSecretsForOthers(t *testing.T) {
	a := server{}.authorizer(parse(t, base+limited(certsImage, "get secrets")+inApp("create issuers.cert-manager.io")))
	graph := reach.New(a, reach.Options{})
	for namespace, want := range map[string]bool{"app": true, "ops": false} {
		query := access.Query{Request: rbac.Request{Verb: "get", Resource: "secrets", Namespace: namespace}}
		got := slices.ContainsFunc(graph.Indirect(query, nil), func(p reach.IndirectPath) bool { return p.Subject == subject(actor) })
		if got != want {
			t.Errorf("in %s: got %t", namespace, got)
		}
	}
}

func TestUnknownControllers(t *testing.T) {
	const widgets, image = "widgets.example.com", "example.com/widgets"
	crd := func(scope string) string {
		return object("apiextensions.k8s.io/v1", "CustomResourceDefinition", widgets, "spec: {group: example.com, scope: "+scope+", names: {plural: widgets, kind: Widget}}")
	}
	strong, writes := limited(image, "watch "+widgets, "create pods"), inApp("create "+widgets)
	for name, test := range map[string]struct {
		world string
		want  int
	}{
		"a controller with a path":               {strong + writes, 1},
		"a controller that reads Secrets":        {limited(image, "watch "+widgets, "get secrets") + writes, 1},
		"a role for the whole group":             {limited(image, "* *.example.com", "create pods") + writes, 1},
		"a cluster-admin workload":               {controller(image) + crd("Namespaced") + writes, 1},
		"several resources and authors":          {limited(image, "watch "+widgets+",bolts.example.com", "create pods") + inApp("patch *.example.com") + grant("user:dana", "", "update "+widgets), 1},
		"a member of a group":                    {strong + grant("group:system:serviceaccounts", "app$", "create "+widgets), 1},
		"through another account":                {strong + becomesPlain + grant(plain, "ops$", "create "+widgets), 1},
		"what a record leaves open":              {limited(secretsImage+":v2.9.0", "watch "+externalSecrets, "get secrets") + inApp("create "+externalSecrets), 1},
		"a known controller, not recognised":     {limited(image, "watch "+policies, "create pods") + inApp("create "+policies), 1},
		"a controller that is no stronger":       {limited(image, "watch "+widgets, "get services") + writes, 0},
		"an author who is as strong":             {limited(image, "watch "+widgets, "get secrets") + writes + everywhere("get secrets"), 0},
		"an author who has a path":               {strong + writes + inOps("create pods"), 0},
		"a reader":                               {strong + inApp("get,list,watch,delete "+widgets, "update "+widgets+"/status"), 0},
		"another namespace":                      {grant(plain, "ops$", "watch "+widgets, "create pods") + writes, 0},
		"a cluster-scoped kind in a namespace":   {strong + crd("Cluster") + writes, 0},
		"a kind that the cluster lacks":          {strong + snapshotOf("v1.37.0", "") + writes, 0},
		"a cluster-admin with no workload":       {crd("Namespaced") + writes, 0},
		"a described resource":                   {limited(kedaImage, "watch *.keda.sh", "get secrets") + inApp("create scaledjobs.keda.sh"), 0},
		"a ScaledObject":                         {limited(kedaImage, "watch *.keda.sh", "get secrets") + inApp("create scaledobjects.keda.sh"), 1},
		"a recorded cluster-admin, in its group": {controller(veleroImage) + inOps("create podvolumerestores.velero.io"), 1},
		"a recorded cluster-admin, elsewhere":    {controller(veleroImage) + crd("Namespaced") + writes, 0},
		"an InstallPlan":                         {olm + inApp("create "+plans), 1},
		"a ClusterServiceVersion with no group":  {olmOperator + inApp("create "+serviceVersions), 1},
		"a cluster-admin workload and no CRD":    {controller(image) + writes, 1},
		"a cluster-admin beside a reader":        {controller(image) + crd("Namespaced") + writes + limited("example.com/viewer", "watch "+widgets), 1},
		"an author who watches too":              {controller(image) + crd("Namespaced") + inApp("* "+widgets), 1},
		"an account that has the role for view":  {role("more, labels: {rbac.authorization.k8s.io/aggregate-to-view: 'true'}", "watch "+widgets) + bind(plain, "", "ClusterRole", "edit") + writes, 0},
	} {
		graph := graphOf(t, base+test.world)
		for _, gaps := range [][]diag.Gap{graph.Gaps(reach.ClusterAdmin), graph.GapsFrom(subject(actor), reach.ClusterAdmin)} {
			gaps = slices.DeleteFunc(gaps, func(gap diag.Gap) bool { return gap.Kind != diag.GapUnknownController })
			if len(gaps) != test.want || diag.AnyUnreadable(gaps) {
				t.Errorf("%s: got %v, want %d", name, gaps, test.want)
			}
		}
	}
}

func TestTheGapOfAControllerKeepsItsPlace(t *testing.T) {
	world := base + grant(plain, "", "watch as.example.com", "get secrets") + grant(plain, "", "watch bs.example.com") + inApp("create as.example.com,bs.example.com")
	places := map[diag.Position]bool{}
	for range 20 {
		for _, gap := range graphOf(t, world).Gaps(reach.ClusterAdmin) {
			places[gap.Position] = true
		}
	}
	if len(places) != 1 {
		t.Errorf("got %v", places)
	}
}

func TestARecordClosesTheGap(t *testing.T) {
	operators, err := reach.ParseOperators("own.yaml", []byte("version: 1\noperators: [{name: w, recognise: {images: [widgets]}, harmless: [widgets.example.com]}]"))
	if err != nil {
		t.Fatal(err)
	}
	a := server{}.authorizer(parse(t, base+limited("example.com/widgets", "watch widgets.example.com", "create pods")+inApp("create widgets.example.com")))
	with, without := reach.New(a, reach.Options{Operators: operators}), reach.New(a, reach.Options{})
	if got := with.Gaps(reach.ClusterAdmin); len(got) != 0 || len(without.Gaps(reach.ClusterAdmin)) != 1 {
		t.Errorf("with the record, got %v", got)
	}
}

func TestSourcesAddNoComplaint(t *testing.T) {
	s := server{}.authorizer(parse(t, gitRepository("fleet")+gitRepository("fleet")+gitRepository("{{ name }}"))).Snapshot
	if len(s.Warnings) != 0 || len(s.Customs) != 1 {
		t.Errorf("got the warnings %v and %d sources", s.Warnings, len(s.Customs))
	}
}
