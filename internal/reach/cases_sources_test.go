package reach_test

import (
	"strings"

	"leastwise/internal/lists"
	"leastwise/internal/reach/route"
)

const (
	gitRepositories  = "gitrepositories.source.toolkit.fluxcd.io"
	helmRepositories = "helmrepositories.source.toolkit.fluxcd.io"
	fluxCharts       = "helmcharts.source.toolkit.fluxcd.io"
	fromFleet        = "sourceRef: {kind: GitRepository, name: fleet, namespace: app$}"
)

var fluxHelm = controller("example.com/fluxcd/helm-controller")

func helmRelease(spec string) string {
	return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "ops$/web", "spec: {"+spec+"}")
}

func gitRepository(name string, includes ...string) string {
	references := lists.Map(includes, func(name string) string { return "{repository: {name: " + name + "}}" })
	return object("source.toolkit.fluxcd.io/v1", "GitRepository", "app$/"+name, "spec: {include: ["+strings.Join(references, ", ")+"]}")
}

var servingGit = role("cluster-admin", "* *.*") + snapshotOf("v1.37.0", `{group: source.toolkit.fluxcd.io, name: gitrepositories, kind: GitRepository, namespaced: true}`)

var sourcePairs = []pair{
	{name: "a source must be the one in use", route: route.Applier, both: flux() + kustomization("ops$/fleet", fromFleet),
		works:   inApp("patch " + gitRepositories + " fleet"),
		blocked: inApp("patch "+gitRepositories+" other", "patch buckets.source.toolkit.fluxcd.io") + inOps("patch "+gitRepositories)},
	{name: "a source's status has its address", route: route.Applier, both: flux() + kustomization("ops$/fleet", fromFleet),
		works: inApp("update " + gitRepositories + "/status")},
	{name: "a source can be replaced", route: route.Applier, both: flux() + kustomization("ops$/fleet", fromFleet) + gitRepository("fleet") + inApp("create "+gitRepositories),
		works: inApp("delete " + gitRepositories)},
	{name: "a missing source can be created", route: route.Applier, assumed: true,
		both: flux() + kustomization("ops$/fleet", fromFleet) + inApp("create "+gitRepositories), works: gitRepository("other"), blocked: gitRepository("fleet")},
	{name: "a cluster shows that a source is missing", route: route.Applier,
		both:  servingGit + flux() + kustomization("ops$/fleet", fromFleet) + inApp("create "+gitRepositories),
		works: gitRepository("other"), blocked: gitRepository("fleet")},
	{name: "a chart's missing source can be created", route: route.Applier, assumed: true,
		both:    fluxHelm + inOps("create "+helmRepositories) + helmRelease("chart: {spec: {sourceRef: {kind: HelmRepository, name: charts}}}"),
		blocked: object("source.toolkit.fluxcd.io/v1", "HelmRepository", "ops$/charts", "")},
	{name: "a source includes others", route: route.Applier, assumed: true,
		both:  flux() + kustomization("ops$/fleet", fromFleet) + gitRepository("fleet", "base") + inApp("patch "+gitRepositories+" team"),
		works: gitRepository("base", "fleet", "team"), blocked: gitRepository("base", "fleet") + gitRepository("team", "base")},
	{name: "an included source may be missing", route: route.Applier, assumed: true,
		both:    flux() + kustomization("ops$/fleet", fromFleet) + gitRepository("fleet", "base") + inApp("create "+gitRepositories),
		blocked: gitRepository("base")},
	{name: "a source that was not read may include any other", route: route.Applier, assumed: true,
		both: servingGit + flux() + kustomization("ops$/fleet", fromFleet) + inApp("patch "+gitRepositories+" team"), blocked: gitRepository("fleet")},
	{name: "a source gives the account of its user", route: route.Applier, both: flux() + inApp("patch "+gitRepositories),
		works: kustomization("ops$/fleet", "serviceAccountName: root, "+fromFleet), blocked: kustomization("ops$/fleet", "serviceAccountName: plain, "+fromFleet)},
	{name: "a source gives the default account", route: route.Applier, both: kustomization("ops$/fleet", fromFleet) + inApp("patch "+gitRepositories),
		works: flux("--default-service-account=root"), blocked: flux(lockdown)},
	{name: "a source must be in reach", route: route.Applier, both: kustomization("ops$/fleet", fromFleet) + inApp("patch "+gitRepositories),
		works: flux(), blocked: flux("--no-cross-namespace-refs")},
	{name: "a source must be for this cluster", route: route.Applier, assumed: true, both: flux() + inApp("patch "+gitRepositories),
		works:   kustomization("ops$/fleet", "suspend: true, "+fromFleet),
		blocked: kustomization("ops$/fleet", "kubeConfig: {secretRef: {name: far}}, "+fromFleet)},
	{name: "an older snapshot names no source", route: route.Applier, assumed: true, both: flux() + inApp("patch "+gitRepositories),
		works: kustomization("ops$/fleet", "")},
	{name: "a chart has a source", route: route.Applier, both: fluxHelm + helmRelease("chart: {spec: {sourceRef: {kind: HelmRepository, name: charts}}}"),
		works: inOps("patch " + helmRepositories), blocked: inApp("patch " + helmRepositories)},
	{name: "a chart may need a signature", route: route.Applier, assumed: true, works: inOps("patch " + helmRepositories),
		both: fluxHelm + helmRelease("chart: {spec: {verify: {provider: cosign}, sourceRef: {kind: HelmRepository, name: charts}}}")},
	{name: "a release gets a HelmChart beside its source", route: route.Applier,
		both:  fluxHelm + helmRelease("chart: {spec: {"+fromFleet+"}}"),
		works: inApp("patch " + fluxCharts + "/status ops$-web"), blocked: inApp("patch "+fluxCharts+"/status web") + inOps("patch "+fluxCharts+"/status")},
	{name: "the controller restores that HelmChart's spec", route: route.Applier, assumed: true, both: fluxHelm + inOps("patch "+fluxCharts),
		works: helmRelease("chart: {spec: {sourceRef: {kind: HelmRepository, name: charts}}}"), blocked: helmRelease("chartRef: {kind: OCIRepository, name: web}")},
	{name: "a HelmChart relays a source", route: route.Applier, assumed: true, both: fluxHelm + inOps("patch "+helmRepositories),
		works: helmRelease("chartRef: {kind: HelmChart, name: web}"), blocked: helmRelease("chartRef: {kind: OCIRepository, name: web}")},
}
