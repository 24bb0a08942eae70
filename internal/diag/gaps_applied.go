package diag

// The kinds of gap in manifests that a subject applies.
const (
	GapUnreadManifests    GapKind = "unread-manifests"
	GapIncompleteInstall  GapKind = "incomplete-install"
	GapUnknownAppliedKind GapKind = "unknown-applied-kind"
	GapChartLookup        GapKind = "chart-lookup"
	GapNewNamespace       GapKind = "new-namespace"
	GapOtherUse           GapKind = "other-use"
)

var appliedGaps = []GapDescription{
	{Kind: GapUnreadManifests, Area: AreaApplied, Unreadable: true,
		Meaning: "Some of the manifests under --applies could not be read. They might need any permission.",
		Remedy:  "give the same path to audit -f, which says what is missing"},
	{Kind: GapIncompleteInstall, Area: AreaApplied,
		Meaning: "What a Flux object installs is not completely known. Its service account might need any permission."},
	{Kind: GapUnknownAppliedKind, Area: AreaApplied,
		Meaning: "A manifest is of a kind whose CRD is not in the input, so its resource name and scope are a guess. Any resource of its API group might be the right one.",
		Remedy:  "give the CRD with -f, or read the cluster with --live"},
	{Kind: GapChartLookup, Area: AreaApplied,
		Meaning: "A chart calls lookup for a kind that the template works out. The install might read any object."},
	{Kind: GapNewNamespace, Area: AreaApplied,
		Meaning: "The install creates a namespace and puts objects into it. A Role cannot be in that namespace before it exists, so cluster-wide grants for these objects are kept.",
		Remedy:  "create the namespace, and the Role and RoleBinding in it, before the install"},
	{Kind: GapOtherUse, Area: AreaApplied,
		Meaning: "A service account that applies manifests might do something else too. It might need any permission.",
		Remedy:  "give the install a service account of its own"},
}
