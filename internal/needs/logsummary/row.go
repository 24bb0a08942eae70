// Package logsummary writes the SQL that summarises an audit log where it lies, and describes the
// rows of the result. The SQL only finds fields and counts equal events. The package auditlog turns
// each row back into events, so the rules that make needs exist once.
package logsummary

import (
	"reflect"
	"strings"
)

const (
	// MarkColumn is the first column, by which a summary is recognised.
	MarkColumn = "leastwise_summary"
	// MarkStart and a version are that column's value.
	MarkStart = "leastwise-summary-"
	// Mark is the value that this build's query gives.
	Mark = MarkStart + "1"
	// NameInPath stands for the object's name in Row.Path. A path ends before any real question mark.
	NameInPath = "?"
)

// The patterns of the two messages of a 403 that name permissions. No other message is kept, since
// an admission webhook's may quote the request's body. Go, DuckDB and Trino read them alike.
const (
	Quoted        = `"(?:[^"\\]|\\.)*"`
	CannotPattern = `(?:(` + Quoted + `) is forbidden: )?User (` + Quoted + `) cannot (\S+) resource (` + Quoted +
		`) in API group (` + Quoted + `)(?: in the namespace (` + Quoted + `))?`
	NotHeld = "RBAC permissions not currently held:"
)

// The values of Row.Holds.
const (
	Events = "events"
	// Anonymous requests were not authenticated.
	Anonymous = "anonymous"
	Blank     = "blank"
	// Foreign records are known to hold no request.
	Foreign = "foreign"
	// NextPage counts the responses of a log service that have a token for another page.
	NextPage = "next-page"
	Unparsed = "unparsed"
)

// The values of Row.Cut: the event was cut to a length after the start of the request's body, or before it.
const (
	CutInRequest = "request"
	CutElsewhere = "other"
)

// Row is one row of a summary, with its columns in order. Every cell is text, and none is NULL,
// because each tool writes numbers, lists and NULL in its own way.
type Row struct {
	Mark  string `json:"leastwise_summary"`
	Holds string `json:"holds"`
	// Kind is a needs.LogKind.
	Kind string `json:"log_kind"`
	// Typed is "yes" if the table has a column for each field, and Lacks is then a field that it has no column for.
	Typed string `json:"typed"`
	Lacks string `json:"lacks"`
	Cut   string `json:"cut"`
	Stage string `json:"request_stage"`
	// Verb is the methodName in GKE's form, and Path the resourceName.
	Verb        string `json:"request_verb"`
	Path        string `json:"request_path"`
	Group       string `json:"api_group"`
	Resource    string `json:"resource"`
	Subresource string `json:"subresource"`
	Namespace   string `json:"namespace"`
	User        string `json:"username"`
	// Groups, AsGroups, AsExtra and Names are JSON.
	Groups     string `json:"user_groups"`
	AsUser     string `json:"as_username"`
	AsUID      string `json:"as_uid"`
	AsGroups   string `json:"as_groups"`
	AsExtra    string `json:"as_extra"`
	Constraint string `json:"as_constraint"`
	Decision   string `json:"decision"`
	// Reason is one of needs.ReasonStarts, "other" or empty.
	Reason string `json:"reason"`
	// Code is 200 for each status that no rule asks about.
	Code    string `json:"code"`
	Refusal string `json:"refusal"`
	// Zone is that of First and Last.
	Zone string `json:"time_zone"`
	// Names are those that sort first: one more than needs.MaxNames, to show that there are more.
	Names string `json:"object_names"`
	First string `json:"first_time"`
	Last  string `json:"last_time"`
	Count string `json:"records_in_row"`
	// Number counts from 1 to TotalRows, so that a missing row is noticed.
	Number       string `json:"row_no"`
	TotalRecords string `json:"total_records"`
	TotalRows    string `json:"total_rows"`
}

// Columns returns the names of the columns, in order.
func Columns() []string {
	var names []string
	for field := range reflect.TypeFor[Row]().Fields() {
		names = append(names, field.Tag.Get("json"))
	}
	return names
}

// RowOf returns the row with the cells that cell gives for the columns.
func RowOf(cell func(column string) string) Row {
	var row Row
	for field, value := range reflect.ValueOf(&row).Elem().Fields() {
		value.SetString(cell(field.Tag.Get("json")))
	}
	return row
}

// IsNewer reports whether a later release wrote the query.
func (r Row) IsNewer() bool {
	return strings.HasPrefix(r.Mark, MarkStart) && r.Mark > Mark
}
