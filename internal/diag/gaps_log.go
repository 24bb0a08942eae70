package diag

// The kinds of gap in audit logs.
const (
	GapLogCorrupt    GapKind = "log-corrupt-record"
	GapLogCut        GapKind = "log-cut-short"
	GapLogForeign    GapKind = "log-foreign-record"
	GapLogUnanswered GapKind = "log-unanswered-request"
	GapLogLimit      GapKind = "log-limit"
)

var logGaps = []GapDescription{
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
