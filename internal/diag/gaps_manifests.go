package diag

// The kinds of gap in manifests.
const (
	GapPartialList       GapKind = "partial-list"
	GapJoinedDocuments   GapKind = "joined-documents"
	GapUnknownRBACKind   GapKind = "unknown-rbac-kind"
	GapNamelessObject    GapKind = "nameless-object"
	GapNotRendered       GapKind = "not-rendered"
	GapMissingDependency GapKind = "missing-dependency"
	GapWrappedObjects    GapKind = "wrapped-objects"
	GapUnknownRole       GapKind = "unknown-role"
	GapUndefinedAccount  GapKind = "undefined-account"
	GapDefaultRestored   GapKind = "default-restored"
	GapAggregationCycle  GapKind = "aggregation-cycle"
	GapAWSAuth           GapKind = "aws-auth"
	GapUnrecordedVersion GapKind = "unrecorded-version"
)

var manifestGaps = []GapDescription{
	{Kind: GapPartialList, Area: AreaFiles, Unreadable: true,
		Meaning: "A List may lack some of its items: it is one page of a longer list, or it was cut short.",
		Remedy:  "write the whole list again"},
	{Kind: GapJoinedDocuments, Area: AreaFiles, Unreadable: true,
		Meaning: "One YAML document contains two objects, and the second object hides the first.",
		Remedy:  `put a line of "---" between the objects`},
	{Kind: GapUnknownRBACKind, Area: AreaFiles, Unreadable: true,
		Meaning: "An object in the RBAC API group has no kind, or a kind that Kubernetes does not have.",
		Remedy:  "correct the kind"},
	{Kind: GapNamelessObject, Area: AreaFiles, Unreadable: true,
		Meaning: "An object has no name, so it was not read.",
		Remedy:  "give it a metadata.name"},
	{Kind: GapNotRendered, Area: AreaFiles, Unreadable: true,
		Meaning: "A chart or a kustomization inside a folder could not be rendered.",
		Remedy:  "correct the chart or the kustomization"},
	{Kind: GapMissingDependency, Area: AreaFiles, Unreadable: true,
		Meaning: "A chart depends on another chart that has not been downloaded.",
		Remedy:  "run helm dependency build"},
	{Kind: GapWrappedObjects, Area: AreaFiles,
		Meaning: "An object, such as an OpenShift Template, contains other objects that Leastwise does not read.",
		Remedy:  "give them as plain manifests, or read a cluster where they are installed"},
	{Kind: GapUnknownRole, Area: AreaFiles,
		Meaning: "A binding names a role that is not in the files. The role might grant anything.",
		Remedy:  "add the file that defines the role, or use --live"},
	{Kind: GapUndefinedAccount, Area: AreaFiles,
		Meaning: "A binding names a service account that is not in the files. If the account exists, there are more paths.",
		Remedy:  "add its ServiceAccount to the input, or use --live"},
	{Kind: GapDefaultRestored, Area: AreaFiles,
		Meaning: "The input removes something from a default role or binding. The API server adds it again when it next starts.",
		Remedy:  `to keep the change, set the annotation rbac.authorization.kubernetes.io/autoupdate to "false"`},
	{Kind: GapAggregationCycle, Area: AreaFiles,
		Meaning: "ClusterRoles aggregate each other. Which rules they end with depends on timing, so Leastwise assumes that they have all of the rules.",
		Remedy:  "change a selector or a label so that no role aggregates itself"},
	{Kind: GapAWSAuth, Area: AreaFiles,
		Meaning: "The aws-auth ConfigMap has an entry that is not a YAML list, so it is unknown who can sign in.",
		Remedy:  "correct the entry"},
	{Kind: GapUnrecordedVersion, Area: AreaFiles,
		Meaning: "Leastwise has no record of the default roles of this Kubernetes version, and uses those of the nearest version.",
		Remedy:  "upgrade Leastwise, or read the live cluster"},
}
