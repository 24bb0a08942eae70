package diag

// The kinds of gap in manifests.
const (
	GapPartialList        GapKind = "partial-list"
	GapJoinedDocuments    GapKind = "joined-documents"
	GapUnknownRBACKind    GapKind = "unknown-rbac-kind"
	GapNamelessObject     GapKind = "nameless-object"
	GapNotRendered        GapKind = "not-rendered"
	GapMissingDependency  GapKind = "missing-dependency"
	GapWrappedObjects     GapKind = "wrapped-objects"
	GapStandIn            GapKind = "stand-in-file"
	GapLeftOut            GapKind = "left-out"
	GapUnresolvedVariable GapKind = "unresolved-variable"
	GapNotFollowed        GapKind = "not-followed"
	GapMissingSource      GapKind = "missing-source"
	GapMissingChart       GapKind = "missing-chart"
	GapUnknownValues      GapKind = "unknown-values"
	GapInstallCycle       GapKind = "install-cycle"
	GapConflict           GapKind = "conflicting-installs"
	GapOtherCluster       GapKind = "other-cluster"
	GapUnknownRole        GapKind = "unknown-role"
	GapUndefinedAccount   GapKind = "undefined-account"
	GapDefaultRestored    GapKind = "default-restored"
	GapAggregationCycle   GapKind = "aggregation-cycle"
	GapAWSAuth            GapKind = "aws-auth"
	GapUnrecordedVersion  GapKind = "unrecorded-version"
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
		Meaning: "A chart, a kustomization or a template could not be rendered. It is inside a folder, or a GitOps object names it.",
		Remedy:  "correct the chart or the kustomization"},
	{Kind: GapMissingDependency, Area: AreaFiles, Unreadable: true,
		Meaning: "A chart depends on another chart that has not been downloaded.",
		Remedy:  "run helm dependency build, or use --charts or --allow-remote"},
	{Kind: GapWrappedObjects, Area: AreaFiles, Unreadable: true,
		Meaning: "An object of a kind that Leastwise does not read contains RBAC rules or names a role. Its controller might grant them.",
		Remedy:  "read a cluster where it is installed, or accept this gap in .leastwise.yaml"},
	{Kind: GapStandIn, Area: AreaFiles, Unreadable: true,
		Meaning: "A file has the name of a manifest, but contains something else: a Git LFS pointer, an error message or encrypted data.",
		Remedy:  "get the real file, or leave it out with --exclude"},
	{Kind: GapLeftOut, Area: AreaFiles, Unreadable: true,
		Meaning: "A file in the folder of a chart or a kustomization contains a binding, but the chart or kustomization does not include the file. Something else might apply it.",
		Remedy:  "name the file with -f to read it, or leave it out with --exclude; -k reads only the kustomization"},
	{Kind: GapUnresolvedVariable, Area: AreaFiles, Unreadable: true,
		Meaning: "A role or a binding contains a variable, such as ${GROUP}, or an encrypted value. What it grants is unknown.",
		Remedy:  "add the Flux Kustomization that sets the variable to the input, or replace the variable first"},
	{Kind: GapNotFollowed, Area: AreaFiles, Unreadable: true,
		Meaning: "An object installs other objects in a way that Leastwise does not follow, such as an Argo CD plugin or an OLM Subscription.",
		Remedy:  "add what it installs with -f, and accept this gap in .leastwise.yaml"},
	{Kind: GapMissingSource, Area: AreaFiles, Unreadable: true,
		Meaning: "A GitOps object installs from a repository, a revision or a path that Leastwise does not have.",
		Remedy:  "give a checkout with --repository URL=DIR, or use --allow-remote"},
	{Kind: GapMissingChart, Area: AreaFiles, Unreadable: true,
		Meaning: "GitOps objects install charts that Leastwise does not have.",
		Remedy:  "use --allow-remote, or download each chart with helm pull and give the folder with --charts"},
	{Kind: GapUnknownValues, Area: AreaFiles, Unreadable: true,
		Meaning: "A GitOps object takes values or variables from something that is encrypted or is not in the input. They might change its RBAC.",
		Remedy:  "add the ConfigMap or the decrypted Secret with -f, or accept this gap in .leastwise.yaml"},
	{Kind: GapInstallCycle, Area: AreaFiles, Unreadable: true,
		Meaning: "GitOps objects install each other, or install more objects without end.",
		Remedy:  "remove one of the objects from the path that installs it"},
	{Kind: GapConflict, Area: AreaFiles, Unreadable: true,
		Meaning: "Two installs define one role or binding in different ways. The cluster has the version that was applied last.",
		Remedy:  "give the objects different names, or read only one of the installs"},
	{Kind: GapOtherCluster, Area: AreaFiles, Unreadable: true,
		Meaning: "The input describes several clusters. Leastwise read only one of them.",
		Remedy:  "run once for each cluster"},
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
		Meaning: "The aws-auth ConfigMap could not be read, or has an entry that is not a YAML list, so it is unknown who can sign in.",
		Remedy:  "correct the entry"},
	{Kind: GapUnrecordedVersion, Area: AreaFiles,
		Meaning: "Leastwise has no record of the default roles of this Kubernetes version, and uses those of the nearest version.",
		Remedy:  "upgrade Leastwise, or read the live cluster"},
}
