package auditlog

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"leastwise/internal/diag"
)

// fileStats counts the events and the unusable records of one file.
type fileStats struct {
	events                       int
	corrupt, truncated, notAudit recordLines
	// damagedJSON is set if something that began as JSON could not be read. Without it or an
	// event, the file is simply not a log.
	damagedJSON bool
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

var objectStart = regexp.MustCompile(`^\{\s*("|$)`)

func (f *fileStats) damage(r record) {
	f.damagedJSON = f.damagedJSON || len(r.text) == 0 || objectStart.Match(r.text)
	if r.truncated {
		f.truncated.add(r.line)
	} else {
		f.corrupt.add(r.line)
	}
}

func (f *fileStats) merge(other *fileStats) {
	f.events += other.events
	f.corrupt.merge(other.corrupt)
	f.truncated.merge(other.truncated)
	f.notAudit.merge(other.notAudit)
	f.damagedJSON = f.damagedJSON || other.damagedJSON
}

// gaps takes the file's name, and the failure to decompress it if there was one.
func (f *fileStats) gaps(file string, broken *brokenStream) []diag.Gap {
	if f.events == 0 && !f.damagedJSON && broken == nil {
		return []diag.Gap{diag.GapLogForeign.New(diag.Position{File: file}, "skipped this file, which has no audit event")}
	}
	var gaps []diag.Gap
	add := func(kind diag.GapKind, line int, message, remedy string) {
		gaps = append(gaps, kind.New(diag.Position{File: file, Line: line}, "%s", message).WithRemedy(remedy))
	}
	if f.corrupt.count > 0 {
		add(diag.GapLogCorrupt, f.corrupt.lines[0], "skipped "+f.corrupt.String()+" as corrupt; the skipped text could contain any request", "")
	}
	switch {
	case broken != nil:
		add(diag.GapLogCut, broken.line, fmt.Sprintf("cannot decompress the file after this point (%v); the rest of the file was not read", broken.cause), "")
	case f.truncated.count > 0:
		add(diag.GapLogCut, f.truncated.lines[0], "skipped the last record, which is incomplete", "if the log was still being written, remove its last line")
	}
	if f.notAudit.count > 0 {
		add(diag.GapLogForeign, f.notAudit.lines[0], "skipped "+f.notAudit.String()+" with no Kubernetes audit event", "")
	}
	return gaps
}
