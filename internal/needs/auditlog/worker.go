package auditlog

import (
	"bytes"
	"net/http"
	"regexp"
	"strings"
	"time"

	"leastwise/internal/needs"
)

// batch is a run of one file's text for a worker: whole lines, or else records that lie end to end.
type batch struct {
	file int
	data []byte
	// line is the number of the first line.
	line    int
	records []record
}

// record is a JSON value that was cut out of a document.
type record struct {
	// text is empty where only damage was found.
	text []byte
	line int
	// columns name the cells of a table's row.
	columns [][]byte
	// truncated is set where the input ended before the record or its document did.
	truncated bool
}

// worker decodes batches into a ledger of its own.
type worker struct {
	ledger
	files   map[int]*fileStats
	file    *fileStats
	event   event
	scratch []byte
}

func newWorker() *worker { return &worker{ledger: newLedger(), files: map[int]*fileStats{}} }

func (w *worker) read(b *batch) {
	w.file = w.files[b.file]
	if w.file == nil {
		w.file = &fileStats{}
		w.files[b.file] = w.file
	}
	for _, r := range b.records {
		w.readRecord(r, "", 0)
	}
	if len(b.records) > 0 {
		return
	}
	number := b.line
	for line := range bytes.Lines(b.data) {
		w.readLine(line, number)
		number++
	}
}

// klogLine starts a line of the API server's ordinary log, which shares standard output with the
// audit log under --audit-log-path=-.
var klogLine = regexp.MustCompile(`^[IWEF]\d{4} \d\d:\d\d:\d\d`)

// readLine reads a record, after any prefix such as the time that an export from CloudWatch adds.
func (w *worker) readLine(line []byte, number int) {
	r := record{text: bytes.TrimSuffix(bytes.TrimSpace(line), []byte(",")), line: number, truncated: line[len(line)-1] != '\n'}
	if len(r.text) == 0 {
		return
	}
	var kind needs.LogKind
	if start := bytes.IndexByte(r.text, '{'); start != 0 {
		if klogLine.Match(r.text) {
			w.file.notAudit.add(number)
			return
		}
		prefix := bytes.TrimSpace(r.text[:max(start, 0)])
		if len(prefix) > 0 && prefix[len(prefix)-1] != '[' && !bytes.ContainsAny(prefix, `"}`) {
			r.text = r.text[start:]
			if prefix[0] >= '0' && prefix[0] <= '9' {
				kind = needs.LogEKS
			}
		}
	}
	w.readRecord(r, kind, 0)
}

// readRecord counts a record as an audit event, another kind of record, or corrupt.
func (w *worker) readRecord(r record, kind needs.LogKind, depth int) {
	w.scratch = w.scratch[:0]
	c := newCursor(r.text, &w.scratch)
	e := &w.event
	*e = event{kind: kind}
	switch {
	case r.columns != nil:
		e.readRow(&c, r.columns)
	case c.peek() == '[':
		e.list = true
		c.skip()
	default:
		e.readObject(&c, 0)
	}
	several := !c.failed && c.peek() == '{'
	switch {
	case (e.list || several) && depth < maxWrappers:
		w.readList(r, kind, depth)
	case c.failed || !c.atEnd() || e.list:
		w.file.damage(r)
	default:
		w.readEvent(e, r)
	}
}

// readList reads a line that is a whole document, such as one delivery to a webhook or an event hub.
func (w *worker) readList(whole record, kind needs.LogKind, depth int) {
	s := splitter{input: input{buffer: whole.text, line: whole.line}, emit: func(r record) {
		r.truncated = r.truncated && whole.truncated
		w.readRecord(r, kind, depth+1)
	}}
	s.split()
}

func (e *event) readRow(c *cursor, columns [][]byte) {
	cells := 0
	for more := c.enter('[', ']'); more; more = c.next(']') {
		cells++
		if cells > len(columns) {
			break
		}
		e.readField(columns[cells-1], c, 1)
	}
	if cells != len(columns) {
		c.fail()
	}
}

func (w *worker) readEvent(e *event, r record) {
	hasUser := len(e.user.name) > 0
	whole := len(e.verb) > 0 && e.resolveTarget()
	switch {
	case !e.isAuditEvent && e.otherCell:
	case !e.isAuditEvent && (!whole || !hasUser):
		w.file.notAudit.add(r.line)
	case !hasUser && (e.code == http.StatusUnauthorized || e.stage == received):
		w.file.events++
	case !whole || !hasUser:
		w.file.corrupt.add(r.line)
	default:
		w.file.events++
		e.kind = e.logKind()
		e.when = parseTime(e.time)
		w.countEvent(e)
	}
}

// parseTime reads RFC 3339 and the looser forms that query tools write, in which no zone means UTC.
// It returns the zero time for anything else, since a request counts without one.
func parseTime(text []byte) time.Time {
	var when time.Time
	if when.UnmarshalText(text) == nil {
		return when.UTC()
	}
	loose := strings.Replace(string(text), " ", "T", 1)
	for _, zone := range []string{"Z07:00", "Z0700", ""} {
		if when, err := time.Parse("2006-01-02T15:04:05"+zone, loose); err == nil {
			return when.UTC()
		}
	}
	return time.Time{}
}
