package diag

// The kinds of gap in Go source.
const (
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
)

var sourceGaps = []GapDescription{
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
}
