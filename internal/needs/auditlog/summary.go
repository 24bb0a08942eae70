package auditlog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"leastwise/internal/needs"
	"leastwise/internal/needs/logsummary"
)

var logKinds = []needs.LogKind{needs.LogAPIServer, needs.LogEKS, needs.LogGKE, needs.LogAKS, needs.LogAKSAdmin, needs.LogAKSTable, needs.LogAKSAdminTable}

// readSummaryRow reads an object that is one row of a summary.
func (w *worker) readSummaryRow(object []byte, line int) {
	cells := map[string]string{}
	c := newCursor(object, &w.scratch)
	for more := c.enter('{', '}'); more; more = c.next('}') {
		// A tool on the way may have made numbers and lists of the texts.
		switch key := string(c.key()); c.peek() {
		case '"':
			cells[key] = string(c.text())
		case 'n':
			cells[key] = ""
			c.skip()
		default:
			cells[key] = string(c.raw())
		}
	}
	isWhole := true
	row := logsummary.RowOf(func(column string) string {
		cell, found := cells[column]
		isWhole = isWhole && found
		return cell
	})
	w.countSummaryRow(row, isWhole, line)
}

// countSummaryRow enters a row in its file's account. A row that cannot be used is corrupt, and missing from its summary.
func (w *worker) countSummaryRow(row logsummary.Row, hasAllColumns bool, line int) {
	account := &w.file.summary
	account.found = true
	count, number, id := positive(row.Count), positive(row.Number), summaryID{positive(row.TotalRows), positive(row.TotalRecords)}
	switch {
	case row.Mark == logsummary.MarkColumn, row == logsummary.Row{}:
		// The header of another page, or a spreadsheet's empty row.
		return
	case row.IsNewer():
		account.isNewer = true
		return
	case !hasAllColumns || row.Mark != logsummary.Mark || count == 0 || number == 0 || number > id.rows || count > id.records:
		w.file.addDamage(record{line: line})
		return
	}
	switch row.Holds {
	case logsummary.Events:
		if !w.countSummarised(row, count, line) {
			account.unparsed += count
		}
	case logsummary.Anonymous:
		w.file.events += count
	case logsummary.Blank:
	case logsummary.Foreign:
		account.foreign += count
	case logsummary.NextPage:
		account.pages += count
	default:
		account.unparsed += count
	}
	account.rows = append(account.rows, summaryRow{id, number, count})
}

// positive returns 0 for a text that is not a number of rows or records.
func positive(text string) int {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 50)
	if err != nil || n < 0 {
		return 0
	}
	return int(n)
}

// countSummarised counts the events that a row stands for, and reports whether it could. It shows the
// ledger one event with the whole count, and then, counting nothing, the other names and the last time.
func (w *worker) countSummarised(row logsummary.Row, count, line int) bool {
	var names []string
	if row.Names != "" && json.Unmarshal([]byte(row.Names), &names) != nil || !slices.Contains(logKinds, needs.LogKind(row.Kind)) {
		return false
	}
	if len(names) == 0 {
		names = []string{""}
	}
	zone := cmp.Or(row.Zone, "Z")
	if len(zone) == len("+00") {
		zone += ":00"
	}
	first, last := parseTime([]byte(row.First+zone)), parseTime([]byte(row.Last+zone))
	if row.First != "" && (first.IsZero() || last.IsZero()) {
		return false
	}
	for i, name := range append(names, names[0]) {
		e := w.summarisedEvent(row, name)
		if !e.isComplete() {
			return false
		}
		if e.when = last; i == 0 {
			e.when, e.weight = first, count
		}
		w.countEvent(e)
	}
	if row.Cut != "" && w.event.lacksResult() {
		w.file.unanswered.add(line)
		w.file.unanswered.count += count - 1
	}
	w.file.events += count
	w.file.summary.lacks = max(w.file.summary.lacks, row.Lacks)
	return true
}

// summarisedEvent returns one of a row's events: that for the object with this name.
func (w *worker) summarisedEvent(row logsummary.Row, name string) *event {
	e := &w.event
	*e = event{
		origin: origin{kind: needs.LogKind(row.Kind)}, stage: stageNamed([]byte(row.Stage)), verb: []byte(row.Verb),
		user:         identity{name: []byte(row.User), groups: []byte(row.Groups)},
		impersonated: identity{name: []byte(row.AsUser), uid: []byte(row.AsUID), groups: []byte(row.AsGroups), extra: []byte(row.AsExtra)},
		constraint:   []byte(row.Constraint), decision: decisionNamed([]byte(row.Decision)), reason: []byte(row.Reason),
		code: positive(row.Code), message: []byte(row.Refusal),
	}
	if row.Resource != "" {
		e.target = target{group: []byte(row.Group), resource: []byte(row.Resource), subresource: []byte(row.Subresource),
			namespace: []byte(row.Namespace), name: []byte(name)}
		// This name may be from a body, and so have any characters. The path's own is not used.
		name = "name"
	}
	path := []byte(strings.Replace(row.Path, logsummary.NameInPath, name, 1))
	switch {
	case e.kind == needs.LogGKE:
		e.code = httpStatus(e.code)
		e.readGKEMethod(e.verb, path, &w.scratch)
	case row.Typed != "":
		e.target.completeFrom(parseAPIPath(path))
		fallthrough
	default:
		e.uri = path
	}
	if row.Cut == logsummary.CutInRequest && e.decision == undecided {
		e.decision = allowed
	}
	return e
}

// completeFrom fills in what a table's type for objectRef may have left out, so that pods/exec never counts as pods.
func (t *target) completeFrom(path target) {
	if !bytes.Equal(t.resource, path.resource) {
		return
	}
	for field, value := range map[*[]byte][]byte{&t.group: path.group, &t.subresource: path.subresource, &t.namespace: path.namespace} {
		if len(*field) == 0 {
			*field = value
		}
	}
}
