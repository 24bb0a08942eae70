package reach_test

import (
	"fmt"
	"slices"

	"leastwise/internal/reach/route"
)

// limited is a controller that has only the rules, cluster-wide.
func limited(image string, rules ...string) string {
	name := uniqueName(image)
	return account("ops$/"+name, "") + grant("sa:ops$/"+name, "", rules...) +
		workload("Deployment", "ops$/"+name, fmt.Sprintf(`{serviceAccountName: %s, containers: [{name: manager, image: %q}]}`, name, image))
}

func withVariable(image, container, name, value string) string {
	return workload("Deployment", "ops$/"+uniqueName(image), fmt.Sprintf(
		`{serviceAccountName: root, containers: [{name: %s, image: %q, env: [{name: %s, value: %q}]}]}`, container, image, name, value))
}

// snapshotOf makes a world a cluster's, with one more API resource.
func snapshotOf(version, resource string) string {
	return object("leastwise/v1", "Snapshot", "snapshot", fmt.Sprintf("formatVersion: 1\ncluster: {version: %q}\napiResources: [%s]", version, resource))
}

func prometheus(spec string) string {
	return object("monitoring.coreos.com/v1", "Prometheus", "ops$/main", "spec: {"+spec+"}")
}

func selecting(labels string) string {
	return prometheus("serviceAccountName: root, serviceMonitorSelector: {}, serviceMonitorNamespaceSelector: {matchLabels: {" + labels + "}}")
}

func veleroFrom(source string) string {
	return workload("Deployment", "ops$/velero", podSpec("root", "env: [{name: VELERO_NAMESPACE, valueFrom: {"+source+"}}]"))
}

func operatorGroup(spec string) string {
	return object("operators.coreos.com/v1", "OperatorGroup", "app$/group", "spec: {"+spec+"}")
}

const (
	kyvernoImage    = "example.com/kyverno/kyverno:v1.19.0"
	backgroundImage = "example.com/kyverno/background-controller:v1.19.0"
	kedaImage       = "example.com/kedacore/keda:2.20.2"
	prometheusImage = "example.com/prometheus-operator/prometheus-operator:v0.92.0"
	secretsImage    = "example.com/external-secrets/external-secrets"
	certsImage      = "example.com/jetstack/cert-manager-controller:v1.21.1"
	rolloutsImage   = "example.com/argoproj/argo-rollouts@sha256:0a"
	workflowsImage  = "example.com/argoproj/workflow-controller"
	veleroImage     = "example.com/velero/velero:v1.18.1"
	k3sImage        = "example.com/rancher/helm-controller:v0.17.7"

	policies        = "policies.kyverno.io"
	monitors        = "servicemonitors.monitoring.coreos.com"
	stores          = "secretstores.external-secrets.io"
	externalSecrets = "externalsecrets.external-secrets.io"
	pushSecrets     = "pushsecrets.external-secrets.io"
	uncheckedStores = "--enable-secret-store-reconciler=false"
	serviceVersions = "clusterserviceversions.operators.coreos.com"
	plans           = "installplans.operators.coreos.com"
	groups          = "operatorgroups.operators.coreos.com"
	helmCharts      = "helmcharts.helm.cattle.io"
	subscriptions   = "subscriptions.operators.coreos.com"
	everyMonitor    = "serviceMonitorSelector: {}, serviceMonitorNamespaceSelector: {}"
)

var (
	olm         = workload("Deployment", "ops$/catalog-operator", podSpec("root", confined))
	olmOperator = workload("Deployment", "ops$/olm-operator", podSpec("root", confined))
	appAdmin    = account("app$/admin", "") + bind("sa:app$/admin", "", "ClusterRole", "cluster-admin")
	restricted  = setting("workflow-controller-configmap", "workflowRestrictions", "templateReferencing: Strict")
)

var controllerPairs = slices.Concat(workloadControllerPairs, kyvernoPairs, monitoringPairs, secretControllerPairs, installerPairs)

var workloadControllerPairs = []pair{
	{name: "a Tekton Task is changed", route: route.RunPod, assumed: true, both: controller("example.com/tektoncd/pipeline/cmd/controller"),
		works: inOps("patch tasks.tekton.dev"), blocked: inApp("patch tasks.tekton.dev,pipelines.tekton.dev")},
	{name: "a Tekton Task is replaced", route: route.RunPod, assumed: true,
		both: controller("example.com/tektoncd/pipeline/cmd/controller") + inOps("create tasks.tekton.dev"), works: inOps("delete tasks.tekton.dev")},
	{name: "a workflow template is changed", route: route.RunPod, assumed: true, both: controller(workflowsImage),
		works: inOps("update workflowtemplates.argoproj.io"), blocked: inOps("create workflowtemplates.argoproj.io")},
	{name: "a cluster's workflow template is changed", route: route.RunPod, assumed: true, both: controller(workflowsImage),
		works: everywhere("patch clusterworkflowtemplates.argoproj.io"), blocked: inOps("patch clusterworkflowtemplates.argoproj.io")},
	{name: "an own template passes the restrictions", route: route.RunPod, both: controller(workflowsImage) + restricted,
		works:   inOps("create workflowtemplates.argoproj.io,workflows.argoproj.io"),
		blocked: inOps("create workflowtemplates.argoproj.io") + inApp("create workflows.argoproj.io")},
	{name: "a Workflow is changed", route: route.RunPod, assumed: true, both: controller(workflowsImage),
		works: inOps("patch workflows.argoproj.io"), blocked: inApp("patch workflows.argoproj.io")},
	{name: "the restrictions may be in one document", route: route.RunPod, assumed: true, works: inOps("create workflows.argoproj.io"),
		both: controller(workflowsImage) + setting("workflow-controller-configmap", "config", "parallelism: 3\nworkflowRestrictions: {templateReferencing: Strict}")},
	{name: "a broken document restricts nothing", route: route.RunPod, works: inOps("create workflows.argoproj.io"),
		both: controller(workflowsImage) + setting("workflow-controller-configmap", "config", "workflowRestrictions: [")},
	{name: "a flag names the ConfigMap with the restrictions", route: route.RunPod, assumed: true, works: inOps("create workflows.argoproj.io"),
		both: controller(workflowsImage, "--configmap", "ci-workflow-controller-configmap") +
			setting("ci-workflow-controller-configmap", "config", "workflowRestrictions: {templateReferencing: Strict}")},
	{name: "restrictions in a ConfigMap that is not read", route: route.RunPod, works: inOps("create workflows.argoproj.io"),
		both: controller(workflowsImage, "--configmap=other") + restricted},
	{name: "an Experiment is changed", route: route.RunPod, assumed: true, both: controller(rolloutsImage),
		works: inOps("patch experiments.argoproj.io"), blocked: inApp("patch experiments.argoproj.io")},
	{name: "an AnalysisRun is changed", route: route.RunPod, assumed: true, both: controller(rolloutsImage),
		works: inOps("update analysisruns.argoproj.io"), blocked: inApp("update analysisruns.argoproj.io")},
	{name: "a Rollout runs pods", route: route.RunPod, both: inOps("create rollouts.argoproj.io"),
		works: limited(rolloutsImage, "create replicasets.apps"), blocked: limited(rolloutsImage, "create jobs.batch")},
	{name: "a Rollout in the files is changed", route: route.RunPod,
		both:  controller(rolloutsImage) + object("argoproj.io/v1alpha1", "Rollout", "ops$/web", "spec: "+template(podSpec("plain", confined))),
		works: inOps("patch rollouts.argoproj.io web"), blocked: inOps("patch rollouts.argoproj.io/scale")},
	{name: "an AnalysisRun runs a Job", route: route.RunPod, both: inOps("create analysisruns.argoproj.io"),
		works: controller(rolloutsImage, "--namespaced"), blocked: controller(rolloutsImage, "--namespaced", "--namespace=app$")},
	{name: "an AnalysisTemplate is changed", route: route.RunPod, assumed: true, both: controller(rolloutsImage),
		works: inOps("patch analysistemplates.argoproj.io"), blocked: inOps("create analysistemplates.argoproj.io")},
	{name: "a ScaledJob runs pods", route: route.RunPod, both: inOps("create scaledjobs.keda.sh"),
		works: withVariable(kedaImage, "main", "WATCH_NAMESPACE", "app$,ops$"), blocked: withVariable(kedaImage, "main", "WATCH_NAMESPACE", "app$")},
	{name: "KEDA's other programs run nothing", route: route.RunPod, both: inOps("create scaledjobs.keda.sh"),
		works: controller("example.com/mirror/keda"), blocked: controller("example.com/kedacore/keda-metrics-apiserver:2.20.2")},
	{name: "KEDA sends its token to Vault", route: route.Applier, assumed: true, both: controller(kedaImage) + inApp("create triggerauthentications.keda.sh"),
		works: inApp("create scaledobjects.keda.sh"), blocked: inOps("create scaledobjects.keda.sh")},
	{name: "a TriggerAuthentication is changed", route: route.Applier, assumed: true, both: inApp("patch triggerauthentications.keda.sh"),
		works: controller(kedaImage), blocked: withVariable(kedaImage, "main", "WATCH_NAMESPACE", "ops$")},
	{name: "KEDA's token reads Secrets", route: route.ReadTokenSecret, assumed: true,
		both:  limited(kedaImage, "get secrets") + rootToken + inOps("create scaledobjects.keda.sh"),
		works: inOps("create triggerauthentications.keda.sh")},
	{name: "a Velero backup is changed", route: route.EnterPod, assumed: true, both: controller(veleroImage) + rootPod,
		works: inOps("patch backups.velero.io"), blocked: inApp("patch backups.velero.io")},
	{name: "a Velero backup has hooks", route: route.EnterPod, both: controller(veleroImage) + rootPod,
		works: inOps("create backups.velero.io"), blocked: inApp("create backups.velero.io,schedules.velero.io")},
}

func kyverno(image string) string {
	return limited(image, "create mutatingwebhookconfigurations.admissionregistration.k8s.io")
}

func kyvernoReading(configMap string) string {
	return workload("Deployment", "ops$/kyverno-admission-controller", podSpec("plain", "env: [{name: INIT_CONFIG, value: "+configMap+"}]"))
}

var kyvernoPairs = []pair{
	{name: "a Policy changes the pods of its namespace", route: route.RunPod, assumed: true, both: limited(kyvernoImage, "get namespaces"),
		works: inOps("create " + policies), blocked: inApp("create " + policies)},
	{name: "Kyverno's filters exclude a namespace", route: route.RunPod, assumed: true, both: limited(kyvernoImage, "get namespaces") + inOps("create "+policies),
		works:   setting("kyverno", "resourceFilters", "[*/*,kube-system,*] [Event,*,*] [Pod,ops$,web-*]"),
		blocked: setting("kyverno", "resourceFilters", "[Event,*,*] [*/*,op*,*]")},
	{name: "a filter for pods leaves other triggers", route: route.Applier, assumed: true,
		both:  kyverno("example.com/kyverno/kyverno:v1.16.1") + inApp("create "+policies),
		works: setting("kyverno", "resourceFilters", "[Pod,app$,*] [*,app$,*] [*/*, app$, *]"), blocked: setting("kyverno", "resourceFilters", "[*/*,app$,*]")},
	{name: "a filter for pods keeps them unchanged", route: route.RunPod, assumed: true, both: limited(kyvernoImage, "get namespaces") + inOps("create "+policies),
		blocked: setting("kyverno", "resourceFilters", "[Pod,ops$,*]")},
	{name: "a variable names the ConfigMap with the filters", route: route.RunPod, assumed: true,
		both:  inOps("create "+policies) + setting("kyverno", "resourceFilters", "[*/*,ops$,*]"),
		works: kyvernoReading("policy-settings"), blocked: kyvernoReading("kyverno")},
	{name: "a chart renames the ConfigMap with the filters", route: route.RunPod, assumed: true, both: inOps("create "+policies) + kyvernoReading("prod-kyverno"),
		works: setting("kyverno", "resourceFilters", "[*/*,ops$,*]"), blocked: setting("prod-kyverno", "resourceFilters", "[*/*,ops$,*]")},
	{name: "a prerelease lacks the fix", route: route.Applier, assumed: true, both: inApp("create " + policies),
		works: kyverno("example.com/kyverno/kyverno:v1.17.2-rc.1"), blocked: kyverno("example.com/kyverno/kyverno:v1.17.2-ubi")},
	{name: "a ClusterPolicy acts as the controller", route: route.Applier, both: controller(kyvernoImage),
		works: everywhere("create clusterpolicies.kyverno.io"), blocked: inApp("create clusterpolicies.kyverno.io")},
	{name: "an older Kyverno sends its token", route: route.Applier, assumed: true, both: inApp("create " + policies),
		works: kyverno("example.com/kyverno/kyverno:v1.17.1"), blocked: kyverno("example.com/kyverno/kyverno:v1.16.4")},
	{name: "a Kyverno of no known version may be older", route: route.Applier, assumed: true, both: inApp("create " + policies),
		works: kyverno("example.com:5000/kyverno/kyverno:latest"), blocked: kyverno("example.com/kyverno/kyverno:v1.18.0-patched@sha256:0a")},
	{name: "a Policy reads Secrets", route: route.ReadTokenSecret, both: rootToken + limited(kyvernoImage, "get secrets"),
		works: inOps("create " + policies), blocked: inApp("create " + policies)},
	{name: "a Policy generates objects in its namespace", route: route.RunPod, both: limited(backgroundImage, "create deployments.apps"),
		works: inOps("create " + policies), blocked: inApp("create " + policies)},
	{name: "a Policy generates a binding to the controller's roles", route: route.MintToken, both: inOps("create " + policies),
		works:   limited(backgroundImage, "create serviceaccounts/token", "create rolebindings"+rbacAPI),
		blocked: limited(backgroundImage, "create serviceaccounts/token")},
	{name: "only a cluster's policy generates cluster-scoped objects", route: route.Applier, assumed: true, both: kyverno(backgroundImage),
		works: everywhere("create generatingpolicies.policies.kyverno.io"), blocked: inApp("create namespacedgeneratingpolicies.policies.kyverno.io")},
}

var monitoringPairs = []pair{
	{name: "a Prometheus runs pods", route: route.RunPod, both: inOps("create prometheuses.monitoring.coreos.com"),
		works: controller(prometheusImage, "--namespaces=ops$", "--namespaces", "app$"), blocked: controller(prometheusImage, "--deny-namespaces=x,ops$")},
	{name: "each kind has its own namespaces", route: route.RunPod,
		both:  controller(prometheusImage, "--namespaces=app$", "--alertmanager-instance-namespaces=ops$"),
		works: everywhere("create alertmanagers.monitoring.coreos.com"), blocked: everywhere("create thanosrulers.monitoring.coreos.com")},
	{name: "a Prometheus to change must exist", route: route.RunPod, both: controller(prometheusImage) + inOps("patch prometheuses.monitoring.coreos.com"),
		works: prometheus("")},
	{name: "a ServiceMonitor names Prometheus's token", route: route.Applier, assumed: true, both: controller(prometheusImage) + inApp("create "+monitors),
		works:   prometheus("serviceAccountName: root, " + everyMonitor),
		blocked: prometheus("serviceAccountName: root, arbitraryFSAccessThroughSMs: {deny: true}, " + everyMonitor)},
	{name: "Prometheus must select the namespace", route: route.Applier, assumed: true, both: controller(prometheusImage) + inApp("create "+monitors),
		works:   prometheus("serviceAccountName: root, serviceMonitorSelector: {}, serviceMonitorNamespaceSelector: {matchLabels: {kubernetes.io/metadata.name: app$}}"),
		blocked: prometheus("serviceAccountName: root, serviceMonitorSelector: {}, serviceMonitorNamespaceSelector: {matchLabels: {monitored: x}}")},
	{name: "the labels of a namespace may be unknown", route: route.Applier, assumed: true, both: controller(prometheusImage) + grant(actor, "team$", "create "+monitors),
		works: selecting("monitored: x"), blocked: selecting("monitored: x, kubernetes.io/metadata.name: ops$")},
	{name: "an author may label the namespace", route: route.Applier, assumed: true, both: controller(prometheusImage) + inApp("create "+monitors) + selecting("monitored: x"),
		works: inApp("patch namespaces"), blocked: inOps("patch namespaces")},
	{name: "an author cannot change the label for the name", route: route.Applier, assumed: true, both: controller(prometheusImage) + inApp("create "+monitors, "patch namespaces"),
		works: selecting("monitored: x"), blocked: selecting("kubernetes.io/metadata.name: ops$")},
	{name: "an author may create a namespace with labels", route: route.Applier, assumed: true,
		both: controller(prometheusImage) + everywhere("create "+monitors) + selecting("monitored: x") +
			namespace("default", "restricted") + namespace("kube-system", "restricted") + namespace("kube-public", "restricted") + namespace("kube-node-lease", "restricted"),
		works: everywhere("create namespaces")},
	{name: "without a selector Prometheus keeps to its namespace", route: route.Applier, assumed: true,
		both:  controller(prometheusImage) + prometheus("serviceAccountName: root, serviceMonitorSelector: {matchLabels: {a: b}}"),
		works: inOps("create " + monitors), blocked: inApp("create " + monitors)},
	{name: "an older snapshot has only Prometheus's StatefulSet", route: route.Applier, assumed: true, both: controller(prometheusImage) + inApp("create "+monitors),
		works:   olderSnapshot + workload("StatefulSet", "ops$/prometheus-main, ownerReferences: [{kind: Prometheus, name: main, controller: true}]", podSpec("root", confined)),
		blocked: olderSnapshot},
	{name: "a PodMonitor names a Secret", route: route.ReadTokenSecret, assumed: true,
		both:  controller(prometheusImage) + rootToken + inOps("create podmonitors.monitoring.coreos.com"),
		works: prometheus("podMonitorSelector: {}"), blocked: prometheus(everyMonitor)},
}

// olderSnapshot is of a cluster that serves Prometheuses, and was taken without them.
var olderSnapshot = role("cluster-admin", "* *.*") + snapshotOf("v1.37.0", `{group: monitoring.coreos.com, name: prometheuses, kind: Prometheus, namespaced: true}`)

var secretControllerPairs = []pair{
	{name: "a SecretStore names an account", route: route.MintToken, assumed: true, both: inOps("create " + stores),
		works: limited(secretsImage, "create serviceaccounts/token"), blocked: limited(secretsImage, "get secrets")},
	{name: "a SecretStore names a Secret", route: route.ReadTokenSecret, assumed: true, both: limited(secretsImage, "get secrets") + rootToken,
		works: inOps("create " + stores), blocked: inApp("create " + stores)},
	{name: "a ClusterSecretStore names any account", route: route.MintToken, assumed: true, both: everywhere("create cluster" + stores),
		works: controller(secretsImage), blocked: controller(secretsImage, "--enable-cluster-store-reconciler=false")},
	{name: "a SecretStore must be checked", route: route.MintToken, assumed: true, both: inOps("create " + stores),
		works: controller(secretsImage), blocked: controller(secretsImage, uncheckedStores)},
	{name: "a PushSecret uses an unchecked store", route: route.MintToken, assumed: true, both: inOps("create " + stores + "," + pushSecrets),
		works: controller(secretsImage, uncheckedStores), blocked: controller(secretsImage, uncheckedStores, "--enable-push-secret-reconciler=false")},
	{name: "a PushSecret uses an unchecked cluster store", route: route.MintToken, assumed: true,
		both:  controller(secretsImage, "--enable-cluster-store-reconciler=false") + everywhere("create cluster"+stores),
		works: inApp("create " + pushSecrets)},
	{name: "an ExternalSecret uses an unchecked store", route: route.MintToken, assumed: true, both: inOps("create " + stores + "," + externalSecrets),
		works: controller(secretsImage+":v2.9.0", uncheckedStores, "--enable-flood-gate=false"), blocked: controller(secretsImage+":v2.9.0", uncheckedStores)},
	{name: "an unchecked store is changed", route: route.MintToken, assumed: true, both: controller(secretsImage, uncheckedStores),
		works: inOps("patch " + stores), blocked: inApp("patch " + stores)},
	{name: "an older ExternalSecret makes a token Secret", route: route.WriteTokenSecret, both: inOps("create "+externalSecrets, "get secrets"),
		works: controller(secretsImage + ":v0.19.2"), blocked: controller(secretsImage + ":v2.9.0")},
	{name: "the token Secret must be read too", route: route.WriteTokenSecret, both: controller(secretsImage+":v0.19.2") + inOps("create "+externalSecrets),
		works: inOps("list secrets")},
	{name: "an ExternalSecret may make any object", route: route.RunPod, both: inOps("create " + externalSecrets),
		works: controller(secretsImage+":v2.9.0", "--unsafe-allow-generic-targets"), blocked: controller(secretsImage + ":v2.9.0")},
	{name: "a switch may be a digit", route: route.RunPod, both: inOps("create " + externalSecrets),
		works: controller(secretsImage+":v2.9.0", "--unsafe-allow-generic-targets=1"), blocked: controller(secretsImage+":v2.9.0", "--unsafe-allow-generic-targets=0")},
	{name: "an Issuer names a Secret", route: route.ReadTokenSecret, assumed: true, both: limited(certsImage, "get secrets") + rootToken,
		works: inOps("create issuers.cert-manager.io"), blocked: inApp("create issuers.cert-manager.io") + inOps("create certificates.cert-manager.io")},
	{name: "an Issuer names an account", route: route.MintToken, assumed: true, both: inOps("create issuers.cert-manager.io"),
		works: limited(certsImage, "create serviceaccounts/token root"), blocked: limited(certsImage, "create serviceaccounts/token plain")},
	{name: "a ClusterIssuer has one namespace", route: route.MintToken, assumed: true, both: everywhere("create clusterissuers.cert-manager.io"),
		works: workload("Deployment", "ops$/certs", podSpec("root", `command: [/cert-manager-controller, "--cluster-resource-namespace=\x24(POD_NAMESPACE)"],
		  env: [{name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}]`)),
		blocked: controller(certsImage, "--cluster-resource-namespace=app$")},
}

const helmChartAPI = `{group: helm.cattle.io, name: helmcharts, kind: HelmChart, namespaced: true}`

var installerPairs = []pair{
	{name: "k3s installs a HelmChart", route: route.Applier, both: inApp("create " + helmCharts),
		works: snapshotOf("v1.37.1+k3s1", helmChartAPI), blocked: snapshotOf("v1.37.1", "")},
	{name: "files may be for k3s", route: route.Applier, assumed: true, works: inApp("create " + helmCharts), blocked: inApp("create helmcharts.*")},
	{name: "a HelmChartConfig sets values", route: route.Applier, assumed: true, both: snapshotOf("v1.37.1+rke2r1", helmChartAPI),
		works: inApp("create helmchartconfigs.helm.cattle.io"), blocked: inApp("get helmchartconfigs.helm.cattle.io")},
	{name: "the chart's Job may have another role", route: route.Applier, both: inApp("create " + helmCharts),
		works: controller(k3sImage), blocked: controller(k3sImage, "--job-cluster-role", "view")},
	{name: "the chart's namespace must be watched", route: route.Applier, both: inApp("create " + helmCharts),
		works: controller(k3sImage, "--namespace=app$"), blocked: withVariable(k3sImage, "main", "NAMESPACE", "ops$")},
	{name: "a Crossplane Object", route: route.Applier, assumed: true, both: controller("example.com/crossplane-contrib/provider-kubernetes:v1"),
		works: inApp("create objects.kubernetes.m.crossplane.io"), blocked: inApp("create objects.kubernetes.crossplane.io")},
	{name: "a Crossplane Release with its own ProviderConfig", route: route.Applier,
		both:  inApp("create releases.helm.m.crossplane.io,providerconfigs.helm.m.crossplane.io"),
		works: controller("example.com/crossplane-contrib/provider-helm:v1"), blocked: limited("example.com/crossplane-contrib/provider-helm:v1", "get services")},
	{name: "a Velero restore", route: route.Applier, assumed: true, both: inOps("create restores.velero.io"),
		works: controller(veleroImage, "server"), blocked: controller(veleroImage, "server", "--namespace", "app$")},
	{name: "a Velero restore is changed", route: route.Applier, assumed: true, both: controller(veleroImage),
		works: inOps("update restores.velero.io"), blocked: inApp("update restores.velero.io")},
	{name: "Velero's variable names its namespace", route: route.Applier, assumed: true, both: inApp("create restores.velero.io"),
		works:   controller(veleroImage, "server", "--namespace=app$"),
		blocked: veleroFrom("fieldRef: {fieldPath: metadata.namespace}")},
	{name: "Velero's variable may be literal", route: route.Applier, assumed: true, both: inApp("create restores.velero.io"),
		works: withVariable(veleroImage, "main", "VELERO_NAMESPACE", "app$"), blocked: withVariable(veleroImage, "main", "VELERO_NAMESPACE", "ops$")},
	{name: "Velero's variable may come from a ConfigMap", route: route.EnterPod, assumed: true, both: inApp("create backups.velero.io") + rootPod,
		works: veleroFrom("configMapKeyRef: {name: settings, key: namespace}"), blocked: veleroFrom("fieldRef: {fieldPath: metadata.namespace}")},
	{name: "Velero's flag may be short", route: route.Applier, assumed: true, both: inApp("create restores.velero.io"),
		works: controller(veleroImage, "server", "-n", "app$"), blocked: controller(veleroImage, "server", "-n", "other")},
	{name: "a Velero restore from an own bucket", route: route.Applier, both: controller(veleroImage) + inOps("create backupstoragelocations.velero.io"),
		works: inOps("create restores.velero.io")},
	{name: "OLM installs from an own catalog", route: route.Applier, both: olm + inApp("create "+subscriptions+",catalogsources.operators.coreos.com"),
		works: operatorGroup(""), blocked: operatorGroup("serviceAccountName: actor")},
	{name: "OLM needs an OperatorGroup", route: route.Applier, assumed: true, both: olm + inApp("create "+subscriptions), works: operatorGroup("")},
	{name: "an OperatorGroup is changed", route: route.Applier, assumed: true, both: olm + inApp("create "+subscriptions) + operatorGroup("serviceAccountName: actor"),
		works: inApp("patch " + groups)},
	{name: "an InstallPlan's status has its manifests", route: route.Applier, assumed: true, both: olm + operatorGroup(""),
		works: inApp("update " + plans + "/status"), blocked: inApp("create,update,delete "+plans, "create,delete "+plans+"/status")},
	{name: "an InstallPlan is applied as its group's account", route: route.Applier, assumed: true,
		both: olm + inApp("patch "+plans+"/status") + operatorGroup("serviceAccountName: actor"), works: inApp("patch " + groups)},
	{name: "a ClusterServiceVersion runs pods", route: route.RunPod, both: olmOperator + appAdmin + inApp("create "+serviceVersions),
		works: operatorGroup(""), blocked: operatorGroup("serviceAccountName: actor")},
	{name: "a ClusterServiceVersion needs an OperatorGroup", route: route.RunPod, both: olmOperator + appAdmin + inApp("create "+serviceVersions),
		works: inApp("create " + groups)},
	{name: "a ClusterServiceVersion has webhooks", route: route.RunPod, assumed: true, both: inApp("create " + serviceVersions + "," + groups),
		works: olmOperator, blocked: workload("Deployment", "ops$/olm-operator", podSpec("root", "args: [--watchedNamespaces, ops$]"))},
	{name: "OLM v1 installs an extension", route: route.Applier, assumed: true, both: controller("example.com/operator-framework/operator-controller:v1"),
		works: everywhere("create clusterextensions.olm.operatorframework.io"), blocked: everywhere("create clustercatalogs.olm.operatorframework.io")},
	{name: "an RBACDefinition binds any role", route: route.Applier, both: limited("example.com/reactiveops/rbac-manager:v1", "* *"+rbacAPI),
		works: everywhere("create rbacdefinitions.rbacmanager.reactiveops.io"), blocked: inApp("create rbacdefinitions.rbacmanager.reactiveops.io")},
}
