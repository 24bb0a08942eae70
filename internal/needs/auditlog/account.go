package auditlog

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
)

// logFile is a text that was found in a source, or a part of the source that could not be unpacked.
type logFile struct {
	name string
	// failure is why it was not read to its end, and line is how far it was read. That is 0 if it gave no text.
	failure error
	line    int
	// fileStats is the sum of the workers' own.
	fileStats
}

// gaps returns what is missing from the file's events. A file without any is a gap too, unless it
// is known to hold no request. pages holds the records of each search that came in pages.
func (f *logFile) gaps(pages pageTotals) []diag.Gap {
	var gaps []diag.Gap
	add := func(kind diag.GapKind, line int, format string, args ...any) {
		gaps = append(gaps, kind.New(diag.Position{File: f.name, Line: line}, format, args...))
	}
	cause := f.failure
	if pathErr, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = pathErr.Err
	}
	switch {
	case cause != nil && f.line == 0:
		add(diag.GapLogUnread, 0, "cannot read this file completely: %v", cause)
	case cause != nil:
		add(diag.GapLogCut, f.line, "cannot decompress or read the file after this point (%v); the rest of the file was not read", cause)
	}
	if line, why := f.partialResponse(pages); why != "" {
		add(diag.GapLogPartial, line, "this response of a log service is not complete: %s", why)
	}
	if f.events == 0 {
		if why := f.whyNotRead(); why != "" {
			add(diag.GapLogUnread, 0, "cannot read this file as an audit log: %s", why)
			return gaps
		}
		if !f.damagedJSON || f.isAsNamed() {
			if len(gaps) == 0 && f.notAudit.count+f.dated > 0 && !isCompanion(f.name) && !f.isAsNamed() {
				add(diag.GapLogForeign, 0, "skipped this file, which has no audit event")
			}
			return gaps
		}
	}
	if f.corrupt.count > 0 {
		add(diag.GapLogCorrupt, f.corrupt.lines[0], "skipped %s as corrupt; the skipped text could contain any request", &f.corrupt)
	}
	if f.truncated.count > 0 && cause == nil {
		add(diag.GapLogCut, f.truncated.lines[0], "skipped the last record, which is incomplete")
		gaps[len(gaps)-1].Remedy = "if the log was still being written, remove its last line"
	}
	if f.unknown.count > 0 {
		add(diag.GapLogUnread, f.unknown.lines[0], "skipped %s with fields of an audit event, in a form that Leastwise does not read", &f.unknown)
	}
	if f.unanswered.count > 0 {
		add(diag.GapLogUnanswered, f.unanswered.lines[0], "counted %s as allowed, although the result of the request was cut off", &f.unanswered)
	}
	if f.notAudit.count > 0 {
		add(diag.GapLogForeign, f.notAudit.lines[0], "skipped %s with no Kubernetes audit event", &f.notAudit)
	}
	return gaps
}

// isAsNamed reports whether a file without events is the signature or picture that its name says.
func (f *logFile) isAsNamed() bool { return f.binary && isBinaryCompanion(f.name) }

// whyNotRead says why a file without events may still hold requests. It returns "" for damaged JSON,
// whose gaps have lines, and for what is known to hold none: nothing but checksums and records
// without a trace, another program's log, or text under a name that logs do not have.
func (f *logFile) whyNotRead() string {
	switch {
	case f.isAsNamed():
		return ""
	case f.binary:
		return "it is not text, and not in gzip, zstd, xz, bzip2, zip or tar format"
	case f.damagedJSON:
		return ""
	case f.traced || f.unknown.count > 0:
		return "it seems to describe requests, or to stand in for a log, but not as audit events in JSON"
	case f.bareMessage && f.notAudit.count == 1 && f.prose == 0:
		return "it has only a message, which may be an error from the export"
	case f.prose > f.dated && !isCompanion(f.name):
		return "it is text in an unknown format"
	default:
		return ""
	}
}

// pageTotals holds, for each number of records that a search matched, how many are in its pages.
type pageTotals map[int]int

// addUpPages counts a page that was saved twice only once.
func addUpPages(files []*logFile) pageTotals {
	totals, seen := pageTotals{}, map[response]bool{}
	for _, f := range files {
		for _, r := range f.responses {
			if r.isNumberedPage() && !seen[r.response] {
				seen[r.response] = true
				totals[r.matched] += r.records
			}
		}
	}
	return totals
}

// partialResponse returns the first response in the file that other pages do not complete.
func (f *logFile) partialResponse(pages pageTotals) (line int, why string) {
	open := lists.Filter(f.responses, func(r locatedResponse) bool { return !r.isNumberedPage() || pages[r.matched] != r.matched })
	if len(open) == 0 {
		return 0, ""
	}
	first := slices.MinFunc(open, func(a, b locatedResponse) int { return cmp.Compare(a.line, b.line) })
	return first.line, first.whyPartial()
}

// maxGapsOfAKind keeps a folder with thousands of unreadable files from flooding the answer.
const maxGapsOfAKind = 20

// fold replaces the gaps over that limit with one for each kind.
func fold(gaps []diag.Gap) []diag.Gap {
	var folded []diag.Gap
	for kind, alike := range lists.GroupBy(diag.SortGaps(gaps), func(gap diag.Gap) diag.GapKind { return gap.Kind }).Items {
		if len(alike) > maxGapsOfAKind+1 {
			alike = append(alike[:maxGapsOfAKind], kind.New(diag.Position{File: alike[maxGapsOfAKind].File},
				"this file and %d more also have a gap of the kind %s", len(alike)-maxGapsOfAKind-1, kind))
		}
		folded = append(folded, alike...)
	}
	return diag.SortGaps(folded)
}
