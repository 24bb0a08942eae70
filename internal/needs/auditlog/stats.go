package auditlog

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// fileStats is the account of one file: every record is in events, or in one of the recordLines.
type fileStats struct {
	events int
	// notAudit records are known to hold no request.
	notAudit recordLines
	// corrupt and truncated records cannot be parsed. An unknown one has a trace of a request, in no form that is read.
	corrupt, truncated, unknown recordLines
	// unanswered events are counted, but were cut before their result.
	unanswered recordLines
	// responses are those that are not whole.
	responses []locatedResponse
	summary   summaryStats

	// The rest says what the corrupt and truncated records are, for a file without any event.
	// damagedJSON began as JSON, and bareMessage is a record that may be a saved refusal.
	damagedJSON, bareMessage, binary, traced bool
	// dated lines are those of some program's log, and prose is all other text but checksums.
	dated, prose int
}

type locatedResponse struct {
	response
	line int
}

// addDamage counts a record that is not sound JSON.
func (f *fileStats) addDamage(r record) {
	switch {
	case len(r.text) == 0 || len(r.header) == 0 && r.text[0] != '"' && opensJSON(r.text):
		f.damagedJSON = true
		f.addUnparsed(r)
	default:
		r.text = slices.Concat(r.header, r.text)
		f.addText(r)
	}
}

// addText counts a line that is not JSON. Among events, it may be what is left of one.
func (f *fileStats) addText(r record) {
	switch {
	case isKlog(r.text):
		f.notAudit.add(r.line)
		f.dated++
		return
	case f.binary || isBinary(r.text):
		f.binary = true
	case checksumLine.Match(r.text):
	case f.traced || hasTrace(r.text):
		f.traced = true
	case datedLine.Match(r.text):
		f.dated++
	default:
		f.prose++
	}
	f.addUnparsed(r)
}

func (f *fileStats) addUnparsed(r record) {
	if r.truncated {
		f.truncated.add(r.line)
	} else {
		f.corrupt.add(r.line)
	}
}

// addResponse notes a response that is not whole, and reports whether it is such a one.
func (f *fileStats) addResponse(r *response, line int) bool {
	if r.whyPartial() == "" {
		return false
	}
	// Each row of a stream may say the same. The first is enough, but numbered pages must be added up.
	i := slices.IndexFunc(f.responses, func(other locatedResponse) bool { return !other.isNumberedPage() })
	switch {
	case r.isNumberedPage() || i < 0:
		f.responses = append(f.responses, locatedResponse{*r, line})
	case line < f.responses[i].line:
		f.responses[i] = locatedResponse{*r, line}
	}
	return true
}

func (f *fileStats) merge(other *fileStats) {
	f.events += other.events
	f.notAudit.merge(other.notAudit)
	f.corrupt.merge(other.corrupt)
	f.truncated.merge(other.truncated)
	f.unknown.merge(other.unknown)
	f.unanswered.merge(other.unanswered)
	f.responses = append(f.responses, other.responses...)
	f.summary.merge(&other.summary)
	f.damagedJSON = f.damagedJSON || other.damagedJSON
	f.bareMessage = f.bareMessage || other.bareMessage
	f.binary = f.binary || other.binary
	f.traced = f.traced || other.traced
	f.dated += other.dated
	f.prose += other.prose
}

// recordLines counts records and keeps the first few of their lines.
type recordLines struct {
	count int
	lines []int
}

const maxRecordLines = 5

func (p *recordLines) add(line int) {
	p.count++
	p.keep(line)
}

func (p *recordLines) keep(line int) {
	if i, found := slices.BinarySearch(p.lines, line); !found && i < maxRecordLines {
		p.lines = slices.Insert(p.lines[:min(len(p.lines), maxRecordLines-1)], i, line)
	}
}

func (p *recordLines) merge(other recordLines) {
	p.count += other.count
	for _, line := range other.lines {
		p.keep(line)
	}
}

// String reads as "2 records (lines 4, 9)".
func (p *recordLines) String() string {
	if p.count == 1 {
		return "1 record"
	}
	lines := make([]string, len(p.lines))
	for i, line := range p.lines {
		lines[i] = strconv.Itoa(line)
	}
	if len(lines) == maxRecordLines && p.count > maxRecordLines {
		lines = append(lines, "...")
	}
	if len(lines) == 1 {
		return fmt.Sprintf("%d records", p.count)
	}
	return fmt.Sprintf("%d records (lines %s)", p.count, strings.Join(lines, ", "))
}
