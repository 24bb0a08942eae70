package snapshot

import "slices"

// This file lists what loaders keep beyond the typed fields. Everything else is dropped on
// decoding, so that it cannot reach any output.

// AnnotationAutoUpdate with the value "false" stops the API server from restoring a default role or binding.
const AnnotationAutoUpdate = "rbac.authorization.kubernetes.io/autoupdate"

// CloudIdentityAnnotations tie a service account to an identity outside the cluster.
var CloudIdentityAnnotations = []string{
	"eks.amazonaws.com/role-arn",
	"iam.gke.io/gcp-service-account",
	"azure.workload.identity/client-id",
}

// KeepsAnnotation reports whether an analysis reads the annotation.
func KeepsAnnotation(key string) bool {
	return key == AnnotationAutoUpdate || key == AnnotationEditedBy || slices.Contains(CloudIdentityAnnotations, key)
}

// ConfigMapKeys names the ConfigMaps that an analysis reads, in any namespace, and their keys.
var ConfigMapKeys = map[string][]string{
	"aws-auth":                      {"mapRoles", "mapUsers"},
	"argocd-cm":                     {"application.sync.impersonation.enabled"},
	"argocd-cmd-params-cm":          {"application.namespaces"},
	"workflow-controller-configmap": {"workflowRestrictions"},
}

// CustomKind is a kind that is kept as a Custom.
type CustomKind struct {
	Group, Kind, Resource string
	Namespaced            bool
	// Fields are dotted paths. A path leads through every element of a list.
	Fields []string
}

// Keep returns what is kept of an object. prune returns the parts of it that some paths lead to.
func (k CustomKind) Keep(prune func(paths []string) any) map[string]any {
	if k.Kind != "AppProject" {
		fields, _ := prune(k.Fields).(map[string]any)
		return fields
	}
	fields, _ := prune(append(slices.Clip(k.Fields), "spec.sourceRepos")).(map[string]any)
	if spec, _ := fields["spec"].(map[string]any); spec["sourceRepos"] != nil {
		spec["sourceRepos"] = withoutAddresses(spec["sourceRepos"])
	}
	return fields
}

// withoutAddresses keeps of a list of patterns only which are "*", since an address may hold a password.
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
	{"kustomize.toolkit.fluxcd.io", "Kustomization", "kustomizations", true,
		[]string{"spec.serviceAccountName", "spec.kubeConfig.secretRef.name", "spec.kubeConfig.configMapRef.name", "spec.suspend"}},
	{"helm.toolkit.fluxcd.io", "HelmRelease", "helmreleases", true,
		[]string{"spec.serviceAccountName", "spec.kubeConfig.secretRef.name", "spec.kubeConfig.configMapRef.name", "spec.suspend"}},
	{"argoproj.io", "Application", "applications", true, []string{"spec.project", "spec.destination"}},
	{"argoproj.io", "AppProject", "appprojects", true, []string{
		"spec.destinations", "spec.sourceNamespaces", "spec.destinationServiceAccounts",
		"spec.clusterResourceWhitelist", "spec.clusterResourceBlacklist", "spec.namespaceResourceWhitelist", "spec.namespaceResourceBlacklist"}},
	{"admissionregistration.k8s.io", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations", false,
		[]string{"webhooks.name", "webhooks.rules"}},
	{"admissionregistration.k8s.io", "ValidatingAdmissionPolicy", "validatingadmissionpolicies", false,
		[]string{"spec.matchConstraints.resourceRules"}},
}
