package snapshot

import (
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// managedCloud is a service whose own authorizer grants access beside RBAC.
type managedCloud struct {
	name string
	// version is a part of the server's version, bindings are ClusterRoleBindings, and nodeLabel is on each node.
	version, nodeLabel string
	bindings           []string
	// grants names what it has in place of bindings, and export the commands that print them.
	grants, export        string
	bindingKind, roleKind string
}

// The names of bindings are among those of origin/providers.yaml, which gives their sources.
var managedClouds = []managedCloud{
	{name: rbac.ByEKS, version: "-eks-", bindings: []string{"eks:addon-cluster-admin", "eks:addon-manager", "eks:node-bootstrapper", "eks:node-manager"},
		grants: "access entries", bindingKind: "AccessEntry", roleKind: "AccessPolicy",
		export: "`aws eks describe-cluster --name CLUSTER` and `aws eks list-access-entries --cluster-name CLUSTER`, and for each entry that of " +
			"`aws eks describe-access-entry` and `aws eks list-associated-access-policies`, both with `--cluster-name CLUSTER --principal-arn ARN`"},
	{name: rbac.ByGKE, version: "-gke.", nodeLabel: "cloud.google.com/gke-nodepool", bindings: []string{"system:gcp-controller-manager", "system:gke-common-webhooks"},
		grants: "IAM policies", bindingKind: "IAMBinding", roleKind: "IAMRole",
		export: "`gcloud projects get-ancestors-iam-policy PROJECT --format json`"},
	{name: rbac.ByAKS, nodeLabel: "kubernetes.azure.com/cluster",
		bindings: []string{"aks-cluster-admin-binding", "aks-cluster-admin-binding-aad", "aks-service-rolebinding", "system:aks-client-nodes"},
		grants:   "Azure role assignments", bindingKind: "RoleAssignment", roleKind: "AzureRole",
		export: "`az aks show --resource-group GROUP --name CLUSTER`, `az role assignment list --all`, " +
			"`az role assignment list --scope CLUSTER_ID --include-inherited` and `az role definition list`"},
}

// managedCloudNamed returns the zero value for another name.
func managedCloudNamed(name string) managedCloud {
	if i := slices.IndexFunc(managedClouds, func(cloud managedCloud) bool { return cloud.name == name }); i >= 0 {
		return managedClouds[i]
	}
	return managedCloud{}
}

// IsCloud reports whether the name is that of a cloud's authorizer.
func IsCloud(name string) bool { return managedCloudNamed(name).name != "" }

// ManagedBy returns the cloud that runs the cluster and what shows that, or "".
func (s *Snapshot) ManagedBy() (name string, sign diag.Warning) {
	for _, cloud := range managedClouds {
		if s.Cluster != nil && cloud.version != "" && strings.Contains(s.Cluster.Version, cloud.version) {
			return cloud.name, diag.Warnf(diag.Position{}, "the server's version is %s", s.Cluster.Version)
		}
	}
	for _, cloud := range managedClouds {
		for _, name := range cloud.bindings {
			if binding := s.Binding(Ref{Name: name}); binding != nil {
				return cloud.name, diag.Warnf(binding.Position, "the cluster has %s", binding.Title())
			}
		}
		if len(s.Nodes) > 0 && s.Nodes[0].Labels[cloud.nodeLabel] != "" {
			return cloud.name, diag.Warnf(s.Nodes[0].Position, "%s has the label %s", s.Nodes[0].Title(), cloud.nodeLabel)
		}
	}
	if awsAuth := s.ConfigMap(SystemNamespace, "aws-auth"); awsAuth != nil {
		return rbac.ByEKS, diag.Warnf(awsAuth.Position, "the cluster has %s", awsAuth.Title())
	}
	return "", diag.Warning{}
}

// WithAuthorizers returns a Snapshot that has the gaps for the authorizers that a log names, and shares its objects with s.
func (s *Snapshot) WithAuthorizers(names []string) *Snapshot {
	with := *s
	for _, name := range names {
		with.Gaps = slices.Concat(with.Gaps, with.authorizerGaps(name))
	}
	return &with
}

// authorizerGaps returns the gap for EKS, GKE, AKS or "webhook".
// It returns none if that authorizer's grants were supplied, or if the Snapshot has such a gap already.
func (s *Snapshot) authorizerGaps(name string) []diag.Gap {
	gap := authorizerGap(name)
	supplied := s.Cloud != nil && (s.Cloud.Authorizer == name || !IsCloud(name))
	if supplied || slices.ContainsFunc(s.Gaps, func(g diag.Gap) bool { return g.Kind == gap.Kind && (g.Message == gap.Message || !IsCloud(name)) }) {
		return nil
	}
	return []diag.Gap{gap}
}

func authorizerGap(name string) diag.Gap {
	cloud := managedCloudNamed(name)
	if cloud.name == "" {
		return diag.GapOtherAuthorizer.New(diag.Position{}, "another authorizer, such as a webhook, might allow more requests")
	}
	return diag.GapOtherAuthorizer.New(diag.Position{}, "%s also grants access through %s, which are in no Kubernetes object and are not counted", name, cloud.grants).
		WithRemedy("give --cloud the output of " + cloud.export)
}

// noteOtherAuthorizer takes the webhook that a managed cluster's server reveals for that of its cloud.
func (s *Snapshot) noteOtherAuthorizer() {
	name, sign := s.ManagedBy()
	if name == "" && s.Cloud == nil {
		return
	}
	s.Gaps = slices.DeleteFunc(s.Gaps, func(gap diag.Gap) bool { return gap.Kind == diag.GapOtherAuthorizer })
	if name == "" {
		return
	}
	for _, gap := range s.authorizerGaps(name) {
		gap.Details = []diag.Warning{sign}
		s.Gaps = append(s.Gaps, gap)
	}
}

// noteUnreadAWSAuth makes answers about access incomplete, which a gap in ConfigMaps does not do on other clusters.
func (s *Snapshot) noteUnreadAWSAuth() {
	name, _ := s.ManagedBy()
	usesAWSAuth := name == rbac.ByEKS
	if s.Cloud != nil {
		usesAWSAuth = s.Cloud.Authorizer == rbac.ByEKS && !s.Cloud.IgnoresAWSAuth
	}
	hidesIt := func(gap diag.Gap) bool {
		return gap.Unreadable && gap.Resource == "configmaps" && (gap.Namespace == "" || gap.Namespace == SystemNamespace)
	}
	if usesAWSAuth && s.AWSAuth() == nil && slices.ContainsFunc(s.Gaps, hidesIt) {
		gap := diag.GapAWSAuth.New(diag.Position{}, "ConfigMap kube-system/aws-auth could not be read, so Leastwise cannot tell who can authenticate through it").
			WithRemedy("read the cluster as someone who may read that ConfigMap")
		gap.Unreadable = true
		s.Gaps = append(s.Gaps, gap)
	}
}
