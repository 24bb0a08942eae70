package reach_test

import (
	"strings"

	"leastwise/internal/reach/route"
)

func argoProject(name, spec string) string {
	return object("argoproj.io/v1alpha1", "AppProject", "ops$/"+name, "spec: {"+spec+"}")
}

var (
	argoCD       = workload("StatefulSet", "ops$/gitops", podSpec("root", "command: [/usr/local/bin/argocd-application-controller]", onN1))
	anywhere     = `destinations: [{server: "*", namespace: "*"}]`
	anyKind      = `clusterResourceWhitelist: [{group: "*", kind: "*"}]`
	impersonated = setting("argocd-cm", "application.sync.impersonation.enabled", "true")
)

var (
	// tenant may create Applications in app, which only the project "team" admits.
	tenant   = argoCD + inApp("create "+applications) + setting("argocd-cmd-params-cm", "application.namespaces", "app$") + argoProject("default", "")
	toApp    = `destinations: [{server: "*", namespace: app$}]`
	toRemote = `destinations: [{server: "https://far.example.com", namespace: "*"}]`
	onlyPods = only("namespace", "", "Pod")
	// onlyServices leaves a project nothing of use in its namespaces.
	onlyServices = `namespaceResourceWhitelist: [{group: "", kind: Service}]`
)

func teamProject(fields ...string) string {
	return argoProject("team", strings.Join(append(fields, `sourceNamespaces: [app$], sourceRepos: ["*"]`), ", "))
}

func only(level, group, kind string) string {
	return level + `ResourceWhitelist: [{group: "` + group + `", kind: "` + kind + `"}]`
}

func argoSettings(data string) string {
	return object("v1", "ConfigMap", "ops$/argocd-cm", "data: {"+data+"}")
}

const applicationSets = "applicationsets.argoproj.io"

func generating(flags ...string) string {
	return controller("example.com/argocd", append([]string{"/usr/local/bin/argocd-applicationset-controller"}, flags...)...)
}

var argoPairs = []pair{
	{name: "Argo CD's own namespace", route: route.Applier, both: argoCD, works: inOps("create " + applications), blocked: inApp("create " + applications)},
	{name: "the image's entry point may start Argo CD", route: route.Applier, both: inOps("create " + applications),
		works: controller("example.com/argocd", "argocd-application-controller"), blocked: controller("example.com/argocd", "argocd-server")},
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
		blocked: argoProject("default", anywhere+`, namespaceResourceWhitelist: [{group: "", kind: Service}]`)},
	{name: "an author may write the project too", route: route.Applier,
		both: argoCD + inOps("create "+applications) + argoProject("default", ""), works: inOps("create appprojects.argoproj.io")},
	{name: "Argo CD impersonates", route: route.Applier, assumed: true, both: argoCD + impersonated + inOps("create "+applications),
		works:   argoProject("default", anywhere+`, destinationServiceAccounts: [{server: "*", namespace: "*", defaultServiceAccount: "ops$:root"}]`),
		blocked: argoProject("default", anywhere+", "+anyKind+`, destinationServiceAccounts: [{server: "*", namespace: "*", defaultServiceAccount: plain}]`)},
	{name: "a pattern for namespaces may have classes", route: route.Applier, both: tenant + teamProject(toApp, anyKind),
		works:   setting("argocd-cmd-params-cm", "application.namespaces", "a[op]p*"),
		blocked: setting("argocd-cmd-params-cm", "application.namespaces", "a[qr]p*, [")},
	{name: "the controller's own variable enables namespaces", route: route.Applier,
		both:    inApp("create "+applications) + teamProject(toApp, anyKind),
		works:   withVariable("example.com/argocd", "argocd-application-controller", "ARGOCD_APPLICATION_NAMESPACES", "app$"),
		blocked: withVariable("example.com/argocd", "argocd-application-controller", "ARGOCD_APPLICATION_NAMESPACES", "other")},
	{name: "a project may allow only some repositories", route: route.Applier, assumed: true, both: tenant,
		works: argoProject("team", toApp+", "+anyKind+`, sourceNamespaces: [app$], sourceRepos: ["https://example.com/team"]`)},
	{name: "a project's repositories may be Secrets", route: route.Applier, assumed: true, both: tenant,
		works: argoProject("team", toApp+", "+anyKind+`, sourceNamespaces: [app$], sourceRepos: []`)},
	{name: "a project's clusters may be Secrets", route: route.Applier, assumed: true, both: tenant,
		works: teamProject(anyKind, "destinations: []"), blocked: teamProject(anyKind, toRemote)},
	{name: "a project's own cluster adds to its destinations", route: route.RunPod, assumed: true, both: tenant,
		works: teamProject(toApp, onlyPods, "permitOnlyProjectScopedClusters: true"), blocked: teamProject(toApp, onlyPods)},
	{name: "an author may give the project this cluster", route: route.Applier, both: tenant + teamProject(anyKind, toRemote),
		works: inOps("create secrets"), blocked: inApp("create secrets")},
	{name: "a broken pattern matches nothing", route: route.Applier, both: tenant,
		works:   argoProject("team", toApp+", "+anyKind+`, sourceRepos: ["*"], sourceNamespaces: ["a{", "app{", "app{}", "/(/", "ap*"]`),
		blocked: argoProject("team", toApp+", "+anyKind+`, sourceRepos: ["*"], sourceNamespaces: ["a{", "ap{", "/(/"], destinationServiceAccounts: []`)},
	{name: "Argo CD's ConfigMaps can be replaced", route: route.Applier, assumed: true, both: argoCD + inOps("create configmaps"),
		works: inOps("delete configmaps argocd-rbac-cm"), blocked: inOps("delete configmaps other") + inApp("delete configmaps")},
	{name: "a project may want signatures", route: route.Applier, assumed: true, both: tenant, works: teamProject(toApp, anyKind, "signatureKeys: [{keyID: A}]")},
	{name: "a project may keep to its own clusters", route: route.Applier, assumed: true, both: tenant,
		works: teamProject(toApp, anyKind, "permitOnlyProjectScopedClusters: true")},
	{name: "Applications may create a project", route: route.Applier, both: tenant,
		works: teamProject(anywhere, only("namespace", "argoproj.io", "App*")), blocked: teamProject(toApp, only("namespace", "argoproj.io", "App*"))},
	{name: "Applications may create others in a wider project", route: route.Applier,
		both:  tenant + argoProject("platform", anywhere+", "+anyKind+`, sourceRepos: ["*"]`),
		works: teamProject(anywhere, only("namespace", "argoproj.io", "Application")), blocked: teamProject(toApp, only("namespace", "argoproj.io", "Application"))},
	{name: "Applications may create another controller's objects", route: route.Applier, both: tenant + flux(),
		works: teamProject(toApp, only("namespace", "*", "Kustomization")), blocked: teamProject(toApp, onlyServices)},
	{name: "Applications may change Argo CD's settings", route: route.Applier, assumed: true, both: tenant,
		works: teamProject(anywhere, only("namespace", "", "ConfigMap")), blocked: teamProject(toApp, only("namespace", "", "ConfigMap"))},
	{name: "a synced Secret is not read back", route: route.WriteTokenSecret, assumed: true,
		both:  tenant + appAdmin + tokenSecret("app$/admin-token", "admin", "") + teamProject(toApp, only("namespace", "", "Secret")),
		works: inApp("get secrets new")},
	{name: "ClusterRoles alone are enough", route: route.Escalate, both: tenant,
		works: teamProject(toApp, onlyServices, only("cluster", "*", "ClusterRole")), blocked: teamProject(toApp, onlyServices, only("cluster", "*", "StorageClass"))},
	{name: "a ClusterRole by name must be one that is bound", route: route.Escalate,
		both:    tenant + role("team-reader$", "get services") + bind(actor, "", "ClusterRole", "team-reader$"),
		works:   teamProject(toApp, onlyServices, `clusterResourceWhitelist: [{group: "*", kind: ClusterRole, name: "team-*"}]`),
		blocked: teamProject(toApp, onlyServices, `clusterResourceWhitelist: [{group: "*", kind: ClusterRole, name: "other-*"}]`)},
	{name: "webhooks alone are enough", route: route.MutatingAdmission, assumed: true, both: tenant,
		works:   teamProject(toApp, onlyServices, only("cluster", "*", "Mutating*")),
		blocked: teamProject(toApp, onlyServices, only("cluster", "*", "Validating*"))},
	{name: "a deny list by name leaves the other names", route: route.Applier, both: tenant,
		works:   teamProject(toApp, onlyServices, anyKind, `clusterResourceBlacklist: [{group: "*", kind: "*", name: "kube-*"}]`),
		blocked: teamProject(toApp, onlyServices, anyKind, `clusterResourceBlacklist: [{group: "*", kind: "*", name: "*"}]`)},
	{name: "an empty allow list allows nothing", route: route.RunPod, both: tenant,
		works: teamProject(anywhere), blocked: teamProject(anywhere, "namespaceResourceWhitelist: []")},
	{name: "a destination may be refused", route: route.Applier, both: tenant,
		works:   teamProject(anyKind, `destinations: [{name: "!remote", namespace: "*"}]`),
		blocked: teamProject(anyKind, `destinations: [{server: "*", namespace: "*"}, {name: "!in-cluster", namespace: "*"}]`)},
	{name: "a destination is no regular expression", route: route.RunPod, both: tenant,
		works: teamProject(`destinations: [{server: "*", namespace: "op*"}]`), blocked: teamProject(`destinations: [{server: "*", namespace: "/op.*/"}]`)},
	{name: "a project inherits from a global one", route: route.Applier,
		both:    tenant + teamProject(toApp, onlyServices) + argoProject("global", anyKind),
		works:   argoSettings(`globalProjects: "[{projectName: global, labelSelector: {matchExpressions: [{key: small, operator: DoesNotExist}]}}]"`),
		blocked: argoSettings(`globalProjects: "[{projectName: global, labelSelector: {matchLabels: {wide: x}}}]"`)},
	{name: "Argo CD may not sync to its own cluster", route: route.Applier, both: argoCD + inOps("create "+applications),
		blocked: argoSettings(`cluster.inClusterEnabled: "false"`)},
	{name: "impersonation may not be enforced", route: route.Applier, both: tenant + teamProject(toApp, anyKind), blocked: impersonated,
		works: argoSettings(`application.sync.impersonation.enabled: "true", application.sync.impersonation.enforced: "false"`)},
	{name: "only a destination without an account falls back", route: route.Applier,
		both:    tenant + argoSettings(`application.sync.impersonation.enabled: "true", application.sync.impersonation.enforced: "false"`),
		works:   teamProject(anywhere, anyKind, `destinationServiceAccounts: [{server: "*", namespace: "a*", defaultServiceAccount: plain}]`),
		blocked: teamProject(anywhere, anyKind, `destinationServiceAccounts: [{server: "*", namespace: "*", defaultServiceAccount: plain}]`)},
	{name: "Argo CD's roles are in a ConfigMap", route: route.Applier, assumed: true, both: argoCD,
		works: inOps("patch configmaps argocd-rbac-cm"), blocked: inOps("patch configmaps argocd-tls-certs-cm") + inApp("patch configmaps")},
	{name: "Argo CD's login is in a ConfigMap", route: route.Applier, assumed: true, both: argoCD,
		works: inOps("update configmaps argocd-cm"), blocked: inOps("create configmaps")},
	{name: "Argo CD's password is in a Secret", route: route.Applier, assumed: true, both: argoCD,
		works: inOps("update secrets argocd-secret"), blocked: inOps("update secrets argocd-redis") + inApp("update secrets")},
	{name: "an unknown name may be this cluster's", route: route.Applier, assumed: true, both: tenant,
		works:   teamProject(anyKind, `destinations: [{name: prod, namespace: "*"}]`),
		blocked: teamProject(anyKind, `destinations: [{name: prod, server: "https://far.example.com", namespace: "*"}]`)},
	{name: "an unknown name keeps to its namespaces", route: route.RunPod, assumed: true, both: tenant,
		works: teamProject(`destinations: [{name: "prod-*", namespace: ops$}]`, onlyPods), blocked: teamProject(`destinations: [{name: "prod-*", namespace: app$}]`, onlyPods)},
	{name: "this cluster has other addresses", route: route.Applier, assumed: true, both: tenant,
		works:   teamProject(anyKind, `destinations: [{server: "https://kubernetes.default.svc.cluster.local:443", namespace: "*"}]`),
		blocked: teamProject(anyKind, `destinations: [{server: "https://kubernetes.example.com", namespace: "*"}]`)},
	{name: "a generator sends out a Secret", route: route.ReadTokenSecret, assumed: true, both: rootToken + inOps("create "+applicationSets),
		works: generating(), blocked: generating("--token-ref-strict-mode")},
	{name: "a generator keeps to Argo CD's namespace", route: route.ReadTokenSecret, assumed: true,
		both:  generating() + rootToken + appAdmin + tokenSecret("app$/admin-token", "admin", ""),
		works: inOps("patch " + applicationSets), blocked: inApp("create,patch " + applicationSets)},
	{name: "Argo CD's flags are in a ConfigMap", route: route.Applier, assumed: true, both: inOps("update configmaps argocd-cmd-params-cm"), works: argoCD},
}
