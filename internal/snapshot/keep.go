package snapshot

import (
	"slices"
	"strings"

	"leastwise/internal/diag/redact"
)

// This file lists what loaders keep beyond the typed fields. Everything else is dropped on
// decoding, so that it cannot reach any output.

// AnnotationAutoUpdate with the value "false" stops the API server from restoring a default role or binding.
const AnnotationAutoUpdate = "rbac.authorization.kubernetes.io/autoupdate"

// AnnotationHelmRelease names the Helm release that installed an object.
const AnnotationHelmRelease = "meta.helm.sh/release-name"

// CloudIdentityAnnotations tie a service account to an identity outside the cluster.
var CloudIdentityAnnotations = []string{
	"eks.amazonaws.com/role-arn",
	"iam.gke.io/gcp-service-account",
	"azure.workload.identity/client-id",
}

// KeepsAnnotation reports whether an analysis reads the annotation.
func KeepsAnnotation(key string) bool {
	return key == AnnotationAutoUpdate || key == AnnotationEditedBy || key == AnnotationHelmRelease || slices.Contains(CloudIdentityAnnotations, key)
}

// CustomKind is a kind that is kept as a Custom.
type CustomKind struct {
	Group, Kind, Resource string
	Namespaced            bool
	// Optional is set where an analysis makes an assumption if it cannot see the objects, so that
	// its answer is complete without them.
	Optional bool
	// Fields are dotted paths. A path leads through every element of a list.
	Fields []string
	// Addresses are further paths, to lists of addresses. An address may hold a
	// password, so only which of them are "*" is kept.
	Addresses []string
}

// Keep returns what is kept of an object. prune returns the parts of it that some paths lead to.
func (k CustomKind) Keep(prune func(paths []string) any) map[string]any {
	fields, _ := prune(slices.Concat(k.Fields, k.Addresses)).(map[string]any)
	for _, path := range k.Addresses {
		hideAddresses(fields, path)
	}
	spec, _ := fields["spec"].(map[string]any)
	if destination, _ := spec["destination"].(map[string]any); destination != nil {
		if server, isText := destination["server"].(string); isText {
			destination["server"] = redact.Address(server)
		}
	}
	return fields
}

func hideAddresses(value any, path string) {
	key, rest, nested := strings.Cut(path, ".")
	switch holder := value.(type) {
	case []any:
		for _, element := range holder {
			hideAddresses(element, path)
		}
	case map[string]any:
		if nested {
			hideAddresses(holder[key], rest)
		} else if holder[key] != nil {
			holder[key] = withoutAddresses(holder[key])
		}
	}
}

func withoutAddresses(value any) []any {
	patterns, _ := value.([]any)
	kept := make([]any, len(patterns))
	for i, pattern := range patterns {
		kept[i] = "(an address)"
		if pattern == "*" {
			kept[i] = pattern
		}
	}
	return kept
}

// CustomOf returns the other half of an object that is kept both as a Workload and as a Custom, or nil.
func (s *Snapshot) CustomOf(w *Workload) *Custom {
	for i, _ := search(s.Customs, w.Ref()); i < len(s.Customs) && s.Customs[i].Ref() == w.Ref(); i++ {
		if custom := s.Customs[i]; custom.Group == w.Group && custom.Kind == w.Kind {
			return custom
		}
	}
	return nil
}

// CustomKinds are the kinds that an analysis reads beyond the typed ones.
var CustomKinds = []CustomKind{
	{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization", Resource: "kustomizations", Namespaced: true,
		Fields: slices.Concat(fluxFields, referenceAt("spec.sourceRef"))},
	{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease", Resource: "helmreleases", Namespaced: true,
		Fields: slices.Concat(fluxFields, referenceAt("spec.chartRef"), referenceAt("spec.chart.spec.sourceRef"), []string{"spec.chart.spec.verify.provider"})},
	{Group: FluxSourceGroup, Kind: "GitRepository", Resource: "gitrepositories", Namespaced: true, Optional: true, Fields: []string{"spec.include.repository.name"}},
	{Group: FluxSourceGroup, Kind: "OCIRepository", Resource: "ocirepositories", Namespaced: true, Optional: true},
	{Group: FluxSourceGroup, Kind: "HelmRepository", Resource: "helmrepositories", Namespaced: true, Optional: true},
	{Group: FluxSourceGroup, Kind: "Bucket", Resource: "buckets", Namespaced: true, Optional: true},
	{Group: "argoproj.io", Kind: "Application", Resource: "applications", Namespaced: true, Fields: []string{"spec.project", "spec.destination"}},
	{Group: "argoproj.io", Kind: "AppProject", Resource: "appprojects", Namespaced: true, Addresses: []string{"spec.sourceRepos"}, Fields: []string{
		"spec.destinations", "spec.sourceNamespaces", "spec.destinationServiceAccounts", "spec.permitOnlyProjectScopedClusters",
		"spec.signatureKeys.keyID", "spec.sourceIntegrity.git.policies.gpg.mode",
		"spec.clusterResourceWhitelist", "spec.clusterResourceBlacklist", "spec.namespaceResourceWhitelist", "spec.namespaceResourceBlacklist"}},
	{Group: "monitoring.coreos.com", Kind: "Prometheus", Resource: "prometheuses", Namespaced: true, Optional: true, Fields: prometheusFields},
	{Group: "monitoring.coreos.com", Kind: "PrometheusAgent", Resource: "prometheusagents", Namespaced: true, Optional: true, Fields: prometheusFields},
	{Group: "operators.coreos.com", Kind: "OperatorGroup", Resource: "operatorgroups", Namespaced: true, Optional: true, Fields: []string{"spec.serviceAccountName"}},
	{Group: "storage.k8s.io", Kind: "CSIDriver", Resource: "csidrivers", Optional: true, Fields: []string{"spec.tokenRequests"}},
	{Group: "admissionregistration.k8s.io", Kind: "ValidatingWebhookConfiguration", Resource: "validatingwebhookconfigurations",
		Fields: []string{"webhooks.name", "webhooks.rules"}},
	{Group: "admissionregistration.k8s.io", Kind: "ValidatingAdmissionPolicy", Resource: "validatingadmissionpolicies",
		Fields: []string{"spec.matchConstraints.resourceRules"}},
}

// FluxSourceGroup is the API group of Flux's sources.
const FluxSourceGroup = "source.toolkit.fluxcd.io"

var (
	fluxFields       = []string{"spec.serviceAccountName", "spec.kubeConfig.secretRef.name", "spec.kubeConfig.configMapRef.name", "spec.suspend"}
	prometheusFields = []string{
		"spec.serviceAccountName", "spec.automountServiceAccountToken", "spec.arbitraryFSAccessThroughSMs.deny",
		"spec.serviceMonitorSelector", "spec.serviceMonitorNamespaceSelector", "spec.podMonitorSelector", "spec.podMonitorNamespaceSelector",
		"spec.probeSelector", "spec.probeNamespaceSelector", "spec.scrapeConfigSelector", "spec.scrapeConfigNamespaceSelector",
	}
)

func referenceAt(path string) []string {
	return []string{path + ".kind", path + ".namespace", path + ".name"}
}
