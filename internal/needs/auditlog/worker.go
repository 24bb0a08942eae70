package auditlog

import (
	"bytes"
	"strings"
	"time"

	"leastwise/internal/needs"
)

// batch is a run of one file's text for a worker: whole lines, or else records that lie end to end.
type batch struct {
	file *logFile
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
	// isLine is set if it has a line of the file to itself, and is no part of a list.
	isLine bool
	// header is what came before it on its line, and kind what that says about the log.
	header []byte
	kind   needs.LogKind
	// columns name the cells of a table's row.
	columns [][]byte
	// truncated is set where the input ended before the record or its document did.
	truncated bool
	// isEnvelope marks what is left of a document without its lists, which had so many records.
	isEnvelope bool
	listed     int
	// depth counts the lists that it was cut out of by a worker.
	depth int
}

// worker decodes batches into a ledger of its own.
type worker struct {
	ledger
	files   map[*logFile]*fileStats
	file    *fileStats
	event   event
	scratch []byte
	// last is a hash of the event that a search found last in this record.
	last uint64
}

func newWorker() *worker { return &worker{ledger: newLedger(), files: map[*logFile]*fileStats{}} }

func (w *worker) read(b *batch) {
	w.file = w.files[b.file]
	if w.file == nil {
		w.file = &fileStats{}
		w.files[b.file] = w.file
	}
	for _, r := range b.records {
		w.readRecord(r)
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

// readRecord accounts for a record. Its events are counted, or it is known to hold no request, or
// it is noted as a fault of its file.
func (w *worker) readRecord(r record) {
	w.scratch, w.last = w.scratch[:0], 0
	c := newCursor(r.text, &w.scratch)
	e := &w.event
	*e = event{origin: origin{kind: r.kind}}
	switch {
	case r.columns != nil:
		e.readRow(&c, r.columns)
	case c.peek() == '[':
		c.skip()
		e.list = c.failed
	default:
		e.readObject(&c, 0)
	}
	several := !c.failed && (c.peek() == '{' || c.peek() == '[')
	switch {
	case (e.list || several) && !r.isEnvelope && r.depth < maxWrappers:
		w.readList(r)
	case c.failed || !c.atEnd():
		w.readBroken(r)
	case !e.needsSearch && e.isComplete():
		w.accept(e)
	case e.isSummaryRow && r.columns == nil:
		w.readSummaryRow(r.text, r.line)
	case e.isAthenaResult && w.readAthenaResult(r):
	default:
		w.readWrapped(r)
	}
}

// decode reads the object at the cursor as an event. The next one takes its place.
func (w *worker) decode(c *cursor, from origin) *event {
	w.event = event{origin: from}
	w.event.readObject(c, 0)
	return &w.event
}

func (w *worker) accept(e *event) {
	w.file.events++
	e.kind = e.logKind()
	e.when, e.weight = parseTime(e.time), 1
	w.countEvent(e)
}

// readList reads a line that is a whole document, such as one delivery to a webhook or an event hub.
func (w *worker) readList(whole record) {
	s := splitter{input: input{buffer: whole.text, line: whole.line}, emit: func(r record) {
		r.truncated, r.kind, r.depth = r.truncated && whole.truncated, whole.kind, whole.depth+1
		w.readRecord(r)
	}}
	s.split()
}

// readBroken reads a record that is not sound JSON. Without a wrapper to show where it ends, it
// counts as cut for its length only if it says so, or if a whole line ends in a body. In a list it
// never does, because the records after it may be lost too.
func (w *worker) readBroken(r record) {
	cut := readCut(r.text)
	isCut := r.isLine && (hasCutMark(r.text) || cut.inBody && !r.truncated)
	if !isCut || !w.countCut(cut, place{origin: origin{kind: r.kind}, line: r.line}) {
		w.file.addDamage(r)
	}
}

// readWrapped reads sound JSON that is not itself an event.
func (w *worker) readWrapped(r record) {
	if r.columns != nil {
		r.text = rowAsObject(r.text, r.columns)
	}
	at := place{origin: origin{kind: r.kind}, line: r.line}
	reply, isFaultyEvent := response{records: r.listed}, w.event.isAuditEvent
	var found finding
	if r.text[0] == '{' {
		at.depth = 1
		found = w.searchObject(r.text, at, &reply)
	} else {
		found = w.search(r.text, at)
	}
	switch {
	case found == accounted:
	case r.isEnvelope && (r.listed > 0 || found == noRequest):
	case isFaultyEvent:
		w.file.addDamage(r)
	case found != noRequest || hasTrace(r.header):
		w.file.unknown.add(r.line)
	case r.text[0] == '"' && !r.isLine, reply.hits != 0, reply.hidesLimit:
		// A cell of a row, or an answer without any event, needs no mention.
	default:
		w.file.notAudit.add(r.line)
		w.file.bareMessage = w.file.bareMessage || r.text[0] == '"' || reply.hasMessage && !reply.isLogLine
	}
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
