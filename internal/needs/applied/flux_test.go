package applied_test

import (
	"testing"

	"leastwise/internal/access"
	"leastwise/internal/load"
	"leastwise/internal/load/gitops"
	"leastwise/internal/load/helm"
	"leastwise/internal/load/kustomize"
	"leastwise/internal/needs/applied"
	"leastwise/internal/needs/check"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
	"leastwise/internal/test/testenv"
)

func TestWhatFluxAsksFor(t *testing.T) {
	const source = "sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}"
	kustomization := func(spec, manifests string) string {
		return plain + manifests + "-- flux.yaml --\n" + object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "ci/app", "spec: {serviceAccountName: installer, path: in, "+source+", "+spec+"}")
	}
	release := func(spec, manifests string) string {
		return chart + manifests + "-- flux.yaml --\n" +
			object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "ci/app", "spec: {serviceAccountName: installer, targetNamespace: shop, chart: {spec: {chart: in, "+source+"}}, "+spec+"}")
	}
	crd := deployment + "-- in/crds/c.yaml --\n" + object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "c.b.io")
	hooks := object("batch/v1", "Job", "migrate", "annotations: {helm.sh/hook: pre-upgrade}") + object("v1", "Pod", "probe", "annotations: {helm.sh/hook: test}")
	for name, test := range map[string]struct {
		files string
		want  []string
	}{
		"without prune nothing is deleted": {kustomization("prune: false", deployment), []string{"needed patch deployments.apps in shop", "!needed delete", "!needed list"}},
		"a deletion policy deletes":        {kustomization("deletionPolicy: Delete", deployment), []string{"needed delete deployments.apps in shop"}},
		"force may delete":                 {kustomization("force: true", deployment), []string{"maybe delete deployments.apps in shop"}},
		"objects can opt out": {kustomization("prune: true", object("v1", "Secret", "a/a", "annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}")+
			object("v1", "Service", "a/a", "annotations: {kustomize.toolkit.fluxcd.io/ssa: Ignore}")), []string{"needed create secrets named a in a", "!needed delete", "!needed patch services"}},
		"a health check reads pods": {kustomization("healthChecks: [{kind: StatefulSet, name: db, namespace: bank}]", deployment),
			[]string{"needed get statefulsets.apps named db in bank", "needed list pods in bank", "!needed list pods in shop", "!needed patch statefulsets"}},
		"a ClusterRole is there before its binding": {kustomization("prune: true", binding("a", "ClusterRole a")+role("a", rules(readsSecrets))), []string{"needed get secrets", "!needed bind"}},

		"a release is stored beside its object, and polled": {release("interval: 1h", deployment),
			[]string{"needed list secrets in ci", "needed list replicasets.apps in shop", "!needed list secrets in shop", "!needed watch", "!maybe"}},
		"without waiting":    {release("storageNamespace: vault, install: {disableWait: true}, upgrade: {disableWait: true}", deployment), []string{"needed list secrets in vault", "!needed list pods"}},
		"with its namespace": {release("install: {createNamespace: true}", deployment), []string{"needed create namespaces", "needed patch namespaces named shop"}},
		"with CRDs":          {release("upgrade: {crds: CreateReplace}", crd), []string{"maybe update customresourcedefinitions.apiextensions.k8s.io named c.b.io", "!needed delete custom"}},
		"without CRDs":       {release("install: {crds: Skip}", crd), []string{"!needed create custom"}},
		"with hooks":         {release("interval: 1h", hooks), []string{"needed create jobs.batch in shop", "maybe watch jobs.batch in shop", "!needed create pods"}},
		"with only tests":    {release("upgrade: {disableHooks: true}, test: {enable: true}", hooks), []string{"needed create pods in shop", "!needed create jobs"}},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.InFolderWith(t, test.files)
			input, err := load.Read(t.Context(), load.Options{Paths: []string{"flux.yaml"}, Repositories: []string{"."}, GitOps: gitops.Follow, Helm: helm.Render, Kustomize: kustomize.Render})
			must(t, err)
			repository := applied.Repository{Authorizer: access.New(snapshot.New(input.Objects, snapshot.Options{}), access.Options{}), Files: input}
			result, err := check.Run(repository.Authorizer, repository.Evidence(func(rbac.Subject) bool { return true }), check.Options{})
			must(t, err)
			expect(t, result.For(installer), test.want)
		})
	}
}
