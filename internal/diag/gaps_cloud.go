package diag

// The kinds of gap in a cloud's export of who may use a cluster.
const (
	GapCloudPartial   GapKind = "cloud-export-partial"
	GapCloudMissing   GapKind = "cloud-export-missing"
	GapCloudRole      GapKind = "cloud-unknown-role"
	GapCloudCondition GapKind = "cloud-condition"
	GapCloudScope     GapKind = "cloud-scope"
	GapCloudMember    GapKind = "cloud-member"
)

var cloudGaps = []GapDescription{
	{Kind: GapCloudPartial, Area: AreaCluster, Unreadable: true,
		Meaning: "An export for --cloud is one page of more, or it lists an access entry whose details were not given, or two snapshots have different grants.",
		Remedy:  "export it again, with no limit on the number of items"},
	{Kind: GapCloudMissing, Area: AreaCluster,
		Meaning: "The exports for --cloud lack one kind of information, so the cloud may grant more.",
		Remedy:  "docs/managed-clusters.md says what to export"},
	{Kind: GapCloudRole, Area: AreaCluster,
		Meaning: "The cloud grants a role or an access policy whose permissions Leastwise does not know. It is not counted, and it might allow anything."},
	{Kind: GapCloudCondition, Area: AreaCluster,
		Meaning: "The cloud grants a role under a condition. Leastwise does not evaluate conditions, and counts the grant as access that the subject may have. It meets no need, and hides no change."},
	{Kind: GapCloudMember, Area: AreaCluster,
		Meaning: "The cloud grants a role to identities that have no name in Kubernetes, such as a whole domain. The grant is shown under the cloud's name for them, and is not counted for each identity.",
		Remedy:  "ask about the subject that has the cloud's name"},
	{Kind: GapCloudScope, Area: AreaCluster,
		Meaning: "A grant of the cloud covers namespaces or custom resources by a pattern, and Leastwise counts it only for those in the input.",
		Remedy:  "read the live cluster, or a snapshot of it"},
}
