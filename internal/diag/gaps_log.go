package diag

// The kinds of gap in audit logs.
const (
	GapLogCorrupt         GapKind = "log-corrupt-record"
	GapLogCut             GapKind = "log-cut-short"
	GapLogUnread          GapKind = "log-unread"
	GapLogPartial         GapKind = "log-partial-response"
	GapLogForeign         GapKind = "log-foreign-record"
	GapLogUnanswered      GapKind = "log-unanswered-request"
	GapLogLimit           GapKind = "log-limit"
	GapLogColumn          GapKind = "log-missing-column"
	GapLogOtherAuthorizer GapKind = "log-other-authorizer"
)

var logGaps = []GapDescription{
	{Kind: GapLogCorrupt, Area: AreaLog, Unreadable: true,
		Meaning: "A record in an audit log is corrupt. Any request could have been there.",
		Remedy:  "export the log again, or look at the corrupt record and remove it"},
	{Kind: GapLogCut, Area: AreaLog, Unreadable: true,
		Meaning: "An audit log ends in the middle of a record or of compressed data.",
		Remedy:  "copy the file again"},
	{Kind: GapLogUnread, Area: AreaLog, Unreadable: true,
		Meaning: "A file or a record among the audit logs cannot be opened or decoded, or is in a format that Leastwise does not read. Any request could be there.",
		Remedy:  "unpack it, or export the events as JSON; if it is not a log, move it out of the folder"},
	{Kind: GapLogPartial, Area: AreaLog, Unreadable: true,
		Meaning: "A response of a log service is one page of more, stopped at a limit, or reports an error.",
		Remedy:  "export all the results; if you have every page, give only their records, for example with jq -c '.events[]'"},
	{Kind: GapLogForeign, Area: AreaLog,
		Meaning: "A record or a file is known to hold no request, such as a line of another log. It was skipped."},
	{Kind: GapLogUnanswered, Area: AreaLog,
		Meaning: "The log shows that a request arrived, but not its result."},
	{Kind: GapLogColumn, Area: AreaLog,
		Meaning: "A summary was made from a table that has no column for a field of the events. Every permission is kept.",
		Remedy:  "add the column, or use a table with each event as text"},
	{Kind: GapLogOtherAuthorizer, Area: AreaLog,
		Meaning: "RBAC does not allow a logged request, but another authorizer allowed it. The permission is not missing while that authorizer allows it."},
	{Kind: GapLogLimit, Area: AreaLog,
		Meaning: "A log shows only what happened in its time window, and only what the audit policy records.",
		Remedy:  "use a log that covers a start, an upgrade and a failure, or add --source"},
}
