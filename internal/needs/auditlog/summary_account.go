package auditlog

import (
	"fmt"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/rbac"
)

// summaryStats is the part of a file's account that is about summaries.
type summaryStats struct {
	found, isNewer, isDrawing bool
	rows                      []summaryRow
	// These count records of the log, and not rows.
	unparsed, foreign, pages int
	// lacks is a field that the table has no column for.
	lacks string
}

// summaryID is the totals that each row of a summary has.
type summaryID struct{ rows, records int }

type summaryRow struct {
	summaryID
	number, count int
}

func (s *summaryStats) merge(other *summaryStats) {
	s.found, s.isNewer = s.found || other.found, s.isNewer || other.isNewer
	s.rows = append(s.rows, other.rows...)
	s.unparsed += other.unparsed
	s.foreign += other.foreign
	s.pages += other.pages
	s.lacks = max(s.lacks, other.lacks)
}

// incompleteSummaries says what is wrong with each summary that is not whole. A summary may be in
// several files, and several may have the same totals, so each row must be there equally often.
func incompleteSummaries(files []*logFile) map[summaryID]string {
	seen, records := map[summaryID]map[int]int{}, map[summaryID]int{}
	for _, f := range files {
		for _, row := range f.summary.rows {
			if seen[row.summaryID] == nil {
				seen[row.summaryID] = map[int]int{}
			}
			seen[row.summaryID][row.number]++
			records[row.summaryID] += row.count
		}
	}
	faults := map[summaryID]string{}
	for id, times := range seen {
		copies, rows := 0, 0
		for _, n := range times {
			copies, rows = max(copies, n), rows+n
		}
		switch {
		case rows != copies*id.rows:
			faults[id] = fmt.Sprintf("it has %d of its %d rows", rows, copies*id.rows)
		case records[id] != copies*id.records:
			faults[id] = fmt.Sprintf("its rows count %d records, but its total is %d", records[id], copies*id.records)
		}
	}
	return faults
}

// gaps returns what a file's summaries leave out.
func (s *summaryStats) gaps(file string, incomplete map[summaryID]string) []diag.Gap {
	const saveAgain = "run the query again without a LIMIT, and save the whole result as CSV with a header or as JSON"
	var gaps []diag.Gap
	at := diag.Position{File: file}
	fault := ""
	for _, row := range s.rows {
		fault = max(fault, incomplete[row.summaryID])
	}
	switch {
	case s.isDrawing:
		gaps = append(gaps, diag.GapLogUnread.New(at, "this summary is a table for the screen, and not CSV or JSON").WithRemedy(saveAgain))
	case s.isNewer:
		gaps = append(gaps, diag.GapLogUnread.New(at, "the query for this summary is from a newer Leastwise").WithRemedy("upgrade Leastwise"))
	case s.found && len(s.rows) == 0:
		gaps = append(gaps, diag.GapLogCut.New(at, "this summary has no complete row").WithRemedy(saveAgain))
	case fault != "":
		gaps = append(gaps, diag.GapLogCut.New(at, "this summary is not complete: %s", fault).WithRemedy(saveAgain))
	}
	if s.unparsed > 0 {
		gaps = append(gaps, diag.GapLogCorrupt.New(at, "%s of the summarised log could not be parsed, and could contain any request", words.Count(s.unparsed, "record")).
			WithRemedy("check --log-form and the table's columns, or remove the corrupt records"))
	}
	if s.pages > 0 {
		gaps = append(gaps, diag.GapLogPartial.New(at, "the summarised log has %s with a token for the next page", words.Count(s.pages, "response")))
	}
	if s.lacks != "" {
		gaps = append(gaps, diag.GapLogColumn.New(at, "the summarised table has no column for %s, so some requests may be misread", s.lacks).Concerning(rbac.AllResources))
	}
	if s.foreign > 0 {
		gaps = append(gaps, diag.GapLogForeign.New(at, "the query skipped %s with no Kubernetes audit event", words.Count(s.foreign, "record")))
	}
	return gaps
}
