package diag

import "slices"

// GapKind is the stable ID of a kind of gap. A stored file may hold one that this version does not know.
type GapKind string

// The kinds of gap. GapKinds describes each.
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

	GapForbiddenList     GapKind = "forbidden-list"
	GapFailedList        GapKind = "failed-list"
	GapFailedDiscovery   GapKind = "failed-discovery"
	GapBrokenAPI         GapKind = "broken-api"
	GapUnknownVersion    GapKind = "unknown-version"
	GapSelfReview        GapKind = "self-review"
	GapOtherAuthorizer   GapKind = "other-authorizer"
	GapPredictedIdentity GapKind = "predicted-identity"
	GapUnknownGroups     GapKind = "unknown-groups"
	GapUnaskedSubjects   GapKind = "unasked-subjects"
	GapUnjudgedAnswers   GapKind = "unjudged-answers"

	GapUnreadableSource  GapKind = "unreadable-source"
	GapUnknownKind       GapKind = "unknown-kind"
	GapUnknownScope      GapKind = "unknown-scope"
	GapUnknownPath       GapKind = "unknown-path"
	GapUnknownIdentity   GapKind = "unknown-identity"
	GapPossibleRequest   GapKind = "possible-request"
	GapGrantsPermissions GapKind = "grants-permissions"
	GapUnmodelledCall    GapKind = "unmodelled-call"
	GapOtherProgram      GapKind = "other-program"
	GapServerCheck       GapKind = "server-check"
	GapOtherBuild        GapKind = "other-build"
	GapOldNeeds          GapKind = "old-needs"
	GapBudget            GapKind = "analysis-budget"
	GapTooMuchWork       GapKind = "too-much-work"
	GapAssumption        GapKind = "assumption"

	GapLogCorrupt    GapKind = "log-corrupt-record"
	GapLogCut        GapKind = "log-cut-short"
	GapLogForeign    GapKind = "log-foreign-record"
	GapLogUnanswered GapKind = "log-unanswered-request"
	GapLogLimit      GapKind = "log-limit"
)

// Area is the part of the input that a kind of gap is about.
type Area string

// The areas, as headings.
const (
	AreaFiles   Area = "Manifests"
	AreaCluster Area = "Live clusters"
	AreaSource  Area = "Go source"
	AreaLog     Area = "Audit logs"
)

// GapDescription is one row of the table of kinds.
type GapDescription struct {
	Kind    GapKind
	Area    Area
	Meaning string
	// Remedy is the usual one. It is "" where the user can do nothing.
	Remedy string
	// Unreadable is set where input could not be read, which can change the exit status to 3.
	Unreadable bool
	// Minor is set where the gap keeps no permission, so that a short view lists only one.
	Minor bool
}

// Description returns the kind's row of the table, or an empty row for an unknown kind.
func (k GapKind) Description() GapDescription {
	if i := slices.IndexFunc(GapKinds, func(row GapDescription) bool { return row.Kind == k }); i >= 0 {
		return GapKinds[i]
	}
	return GapDescription{Kind: k}
}

// GapKinds is the table of kinds. docs/reference/gaps.md is generated from it.
var GapKinds = []GapDescription{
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

	{Kind: GapForbiddenList, Area: AreaCluster, Unreadable: true,
		Meaning: "The credentials are not allowed to list a resource. For Secrets, which are optional, this does not change the exit status.",
		Remedy:  "bind the role in deploy/leastwise.yaml to these credentials"},
	{Kind: GapFailedList, Area: AreaCluster, Unreadable: true,
		Meaning: "The server returned an error for a list. For Secrets, which are optional, this does not change the exit status.",
		Remedy:  "try again when the server is healthy"},
	{Kind: GapFailedDiscovery, Area: AreaCluster, Unreadable: true,
		Meaning: "The server's list of APIs could not be read, so custom resources are unknown.",
		Remedy:  "use credentials that the server accepts; `leastwise whoami` shows which credentials you use"},
	{Kind: GapBrokenAPI, Area: AreaCluster,
		Meaning: "An aggregated API does not answer, so its resources are unknown. Rules that name these resources are still analysed.",
		Remedy:  "see `kubectl get apiservices`"},
	{Kind: GapUnknownVersion, Area: AreaCluster,
		Meaning: "The server does not tell these credentials its version.",
		Remedy:  "give the version with --kube-version"},
	{Kind: GapSelfReview, Area: AreaCluster,
		Meaning: "The credentials are not allowed to list roles and bindings, so the answer comes from what the server says about the caller.",
		Remedy:  "for the whole answer, use credentials that have the role in deploy/leastwise.yaml"},
	{Kind: GapOtherAuthorizer, Area: AreaCluster,
		Meaning: "The server has another authorizer, such as a webhook, which does not list what it allows.",
		Remedy:  "`can me` asks every authorizer about one request"},
	{Kind: GapPredictedIdentity, Area: AreaCluster,
		Meaning: "The server was not asked, so the identity is a prediction from the kubeconfig and the flags.",
		Remedy:  "remove --offline to ask the server"},
	{Kind: GapUnknownGroups, Area: AreaCluster,
		Meaning: "The server does not tell a client its groups, so the caller may be in more groups.",
		Remedy:  "ask the people who run the identity provider, or use Kubernetes 1.27 or later"},
	{Kind: GapUnaskedSubjects, Area: AreaCluster,
		Meaning: "`verify` reached its limit before it asked about every subject.",
		Remedy:  "raise --limit, or choose subjects with --subject"},
	{Kind: GapUnjudgedAnswers, Area: AreaCluster, Unreadable: true,
		Meaning: "The server and Leastwise disagree, but objects that could not be listed may be the reason.",
		Remedy:  "bind the role in deploy/leastwise.yaml to these credentials"},

	{Kind: GapUnreadableSource, Area: AreaSource, Unreadable: true,
		Meaning: "A Go package could not be loaded. It might need any permission.",
		Remedy:  "make `go build` work in the module"},
	{Kind: GapUnknownKind, Area: AreaSource,
		Meaning: "A request is for a kind of object that is known only at run time."},
	{Kind: GapUnknownScope, Area: AreaSource,
		Meaning: "The namespace of a request could not be worked out. The request might be for any namespace, or for all of them."},
	{Kind: GapUnknownPath, Area: AreaSource,
		Meaning: "A request is for a URL path that is known only at run time."},
	{Kind: GapUnknownIdentity, Area: AreaSource,
		Meaning: "The program impersonates an identity that is known only at run time."},
	{Kind: GapPossibleRequest, Area: AreaSource,
		Meaning: "The program may send a request, but the source does not show that it does."},
	{Kind: GapGrantsPermissions, Area: AreaSource,
		Meaning: "The program writes a role or a binding. For that it needs all the permissions that it grants, or escalate or bind."},
	{Kind: GapUnmodelledCall, Area: AreaSource,
		Meaning: "The program gives a client to a library that Leastwise neither reads nor has a model of.",
		Remedy:  "describe the library in a file for --models"},
	{Kind: GapOtherProgram, Area: AreaSource,
		Meaning: "Another container, or a pod that the program creates, runs as the same service account, and its source was not given.",
		Remedy:  "add its source with --source SUBJECT=DIR, or an audit log with --trust-log"},
	{Kind: GapServerCheck, Area: AreaSource,
		Meaning: "The API server may check another permission while it handles one of the program's requests."},
	{Kind: GapOtherBuild, Area: AreaSource,
		Meaning: "A Go file is built only with other build tags, so it was not read. It might need any permission.",
		Remedy:  "if the program is built with those tags, set GOFLAGS=-tags=TAG"},
	{Kind: GapOldNeeds, Area: AreaSource,
		Meaning: "The saved needs come from an older analysis, which could miss requests, or their requests were removed.",
		Remedy:  "save them again with leastwise needs --source DIR -o json"},
	{Kind: GapBudget, Area: AreaSource, Minor: true,
		Meaning: "The analysis reached a limit at one place, and is less exact there. It may report more than the program needs, but never less."},
	{Kind: GapTooMuchWork, Area: AreaSource, Unreadable: true,
		Meaning: "The analysis of a program reached its limit of work. The program might need any permission.",
		Remedy:  "use an audit log with --trust-log in place of the source"},
	{Kind: GapAssumption, Area: AreaSource,
		Meaning: "Leastwise had to choose which account runs a program, or which namespace the program uses."},

	{Kind: GapLogCorrupt, Area: AreaLog, Unreadable: true,
		Meaning: "A record in an audit log is corrupt. Any request could have been there.",
		Remedy:  "export the log again, or look at the corrupt record and remove it"},
	{Kind: GapLogCut, Area: AreaLog, Unreadable: true,
		Meaning: "An audit log ends in the middle of a record or of compressed data.",
		Remedy:  "copy the file again"},
	{Kind: GapLogForeign, Area: AreaLog,
		Meaning: "A record or a file is not a Kubernetes audit event, and was skipped."},
	{Kind: GapLogUnanswered, Area: AreaLog,
		Meaning: "The log shows that a request arrived, but not its result."},
	{Kind: GapLogLimit, Area: AreaLog,
		Meaning: "A log shows only what happened in its time window, and only what the audit policy records.",
		Remedy:  "use a log that covers a start, an upgrade and a failure, or add --source"},
}
