package diag

// The kinds of gap in live clusters.
const (
	GapForbiddenList     GapKind = "forbidden-list"
	GapUnreadCluster     GapKind = "unread-cluster"
	GapFailedList        GapKind = "failed-list"
	GapFailedDiscovery   GapKind = "failed-discovery"
	GapBrokenAPI         GapKind = "broken-api"
	GapUnknownVersion    GapKind = "unknown-version"
	GapNewerDefaults     GapKind = "newer-defaults"
	GapSelfReview        GapKind = "self-review"
	GapOtherAuthorizer   GapKind = "other-authorizer"
	GapPredictedIdentity GapKind = "predicted-identity"
	GapUnknownGroups     GapKind = "unknown-groups"
	GapUnaskedSubjects   GapKind = "unasked-subjects"
	GapUnjudgedAnswers   GapKind = "unjudged-answers"
)

var clusterGaps = []GapDescription{
	{Kind: GapForbiddenList, Area: AreaCluster, Unreadable: true,
		Meaning: "The credentials are not allowed to list a resource. For Secrets, which are optional, this does not change the exit status.",
		Remedy:  "bind the role in deploy/leastwise.yaml to these credentials"},
	{Kind: GapUnreadCluster, Area: AreaCluster, Unreadable: true,
		Meaning: "One of several clusters could not be read. The result is about the others.",
		Remedy:  "run the command for that cluster alone"},
	{Kind: GapFailedList, Area: AreaCluster, Unreadable: true,
		Meaning: "The server returned an error for a list, or pages without end. For Secrets, which are optional, this does not change the exit status.",
		Remedy:  "try again when the server is healthy"},
	{Kind: GapFailedDiscovery, Area: AreaCluster, Unreadable: true,
		Meaning: "The server's list of APIs could not be read or lacks RBAC, so some resources are unknown.",
		Remedy:  "use credentials that the server accepts; `leastwise whoami` shows which credentials you use"},
	{Kind: GapBrokenAPI, Area: AreaCluster,
		Meaning: "An aggregated API does not answer, so its resources are unknown. Rules that name these resources are still analysed.",
		Remedy:  "see `kubectl get apiservices`"},
	{Kind: GapUnknownVersion, Area: AreaCluster,
		Meaning: "The server does not tell these credentials its version.",
		Remedy:  "give the version with --kube-version"},
	{Kind: GapNewerDefaults, Area: AreaCluster,
		Meaning: "The server is newer than the versions that Leastwise knows. Roles and bindings that look like its defaults give no findings, although someone may have added to them.",
		Remedy:  "upgrade Leastwise, or compare these objects with those of a new cluster"},
	{Kind: GapSelfReview, Area: AreaCluster,
		Meaning: "The credentials are not allowed to list roles and bindings, so the answer comes from what the server says about the caller.",
		Remedy:  "for the whole answer, use credentials that have the role in deploy/leastwise.yaml"},
	{Kind: GapOtherAuthorizer, Area: AreaCluster,
		Meaning: "The cluster has another authorizer, such as a webhook or that of EKS, GKE or AKS. What it allows is not counted.",
		Remedy:  "on EKS, GKE or AKS, give the cloud's grants with --cloud; `can me` asks every authorizer about one request"},
	{Kind: GapPredictedIdentity, Area: AreaCluster,
		Meaning: "The server was not asked, so the identity is a prediction from the kubeconfig and the flags.",
		Remedy:  "remove --offline to ask the server"},
	{Kind: GapUnknownGroups, Area: AreaCluster,
		Meaning: "The server does not tell a client its groups, so the caller may be in more groups.",
		Remedy:  "ask the people who run the identity provider, or use Kubernetes 1.27 or later"},
	{Kind: GapUnaskedSubjects, Area: AreaCluster,
		Meaning: "`verify` reached its limit before it asked about every subject, or cannot ask as a cloud's identity.",
		Remedy:  "raise --limit, or choose subjects with --subject"},
	{Kind: GapUnjudgedAnswers, Area: AreaCluster, Unreadable: true,
		Meaning: "The server and Leastwise disagree, but objects that could not be listed may be the reason.",
		Remedy:  "bind the role in deploy/leastwise.yaml to these credentials"},
}
