package auditlog

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"leastwise/internal/diag"
)

// findings say what one file held.
type findings struct {
	events                int
	corrupt, cut, foreign places
	// damagedJSON is set if something that began as JSON could not be read. Without it or an
	// event, the file is simply not a log.
	damagedJSON bool
}

// places counts records and keeps the first few of their lines.
type places struct {
	count int
	lines []int
}

const maxPlaces = 5

func (p *places) add(line int) {
	p.count++
	p.keep(line)
}

func (p *places) keep(line int) {
	if i, found := slices.BinarySearch(p.lines, line); !found && i < maxPlaces {
		p.lines = slices.Insert(p.lines[:min(len(p.lines), maxPlaces-1)], i, line)
	}
}

func (p *places) absorb(other places) {
	p.count += other.count
	for _, line := range other.lines {
		p.keep(line)
	}
}

// String reads as "2 records (lines 4, 9)".
func (p *places) String() string {
	if p.count == 1 {
		return "1 record"
	}
	lines := make([]string, len(p.lines))
	for i, line := range p.lines {
		lines[i] = strconv.Itoa(line)
	}
	if len(lines) == maxPlaces && p.count > maxPlaces {
		lines = append(lines, "...")
	}
	if len(lines) == 1 {
		return fmt.Sprintf("%d records", p.count)
	}
	return fmt.Sprintf("%d records (lines %s)", p.count, strings.Join(lines, ", "))
}

var objectStart = regexp.MustCompile(`^\{\s*("|$)`)

func (f *findings) damage(r record) {
	f.damagedJSON = f.damagedJSON || len(r.text) == 0 || objectStart.Match(r.text)
	if r.cut {
		f.cut.add(r.line)
	} else {
		f.corrupt.add(r.line)
	}
}

func (f *findings) absorb(other *findings) {
	f.events += other.events
	f.corrupt.absorb(other.corrupt)
	f.cut.absorb(other.cut)
	f.foreign.absorb(other.foreign)
	f.damagedJSON = f.damagedJSON || other.damagedJSON
}

// gaps takes the file's name, and the failure to decompress it if there was one.
func (f *findings) gaps(file string, broken *brokenStream) []diag.Gap {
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
	case f.cut.count > 0:
		add(diag.GapLogCut, f.cut.lines[0], "skipped the last record, which is incomplete", "if the log was still being written, remove its last line")
	}
	if f.foreign.count > 0 {
		add(diag.GapLogForeign, f.foreign.lines[0], "skipped "+f.foreign.String()+" with no Kubernetes audit event", "")
	}
	return gaps
}
