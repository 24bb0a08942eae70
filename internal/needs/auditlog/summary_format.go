package auditlog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"leastwise/internal/needs/logsummary"
)

var (
	// summaryLine is the header of a summary in CSV, or starts a row: the Trino CLI writes no header by default.
	summaryLine = regexp.MustCompile(`(?m)^(?:[\w",;\t]*([,;\t]))?"?(` + logsummary.MarkColumn + `|` + logsummary.MarkStart + `\d+)"?(?:([,;\t])|\r?$)`)
	// summaryDrawing is a summary as the tools show it in a terminal, where they shorten cells and leave out rows.
	summaryDrawing = regexp.MustCompile(`(?m)^[ |│]*` + logsummary.MarkColumn + ` *[ |│]`)
)

// summaryHead is how much of a text may come before a summary's first line.
const summaryHead = 8 << 10

// feedSummary hands over the rows of a summary that is not JSON, and reports whether the text is one.
func (r *reading) feedSummary(file *logFile, in *input) bool {
	head := in.buffer[:min(len(in.buffer), summaryHead)]
	// What comes before the table may be a title or a tool's warning, but no record.
	if brace := bytes.IndexByte(head, '{'); brace >= 0 {
		head = head[:brace]
	}
	at, match := summaryLine.FindIndex(head), summaryLine.FindStringSubmatch(string(head))
	if at == nil {
		file.summary.isDrawing = summaryDrawing.Match(head)
		return file.summary.isDrawing
	}
	file.summary.found = true
	separator := cmp.Or(match[3], match[1], ",")
	// Blank lines take the place of the earlier ones, and keep the numbers of the rest.
	start := bytes.Repeat([]byte("\n"), bytes.Count(head[:at[0]], []byte("\n")))
	hasHeader, lineOffset := match[2] == logsummary.MarkColumn, 0
	if !hasHeader {
		start, lineOffset = append([]byte(strings.Join(logsummary.Columns(), separator)+"\n"), start...), 1
	}
	in.buffer = slices.Concat(start, in.buffer[at[0]:])
	r.sendRecords(file, func(emit func(record)) {
		splitCSV(in, rune(separator[0]), allCells, func(row record) {
			row.line -= lineOffset
			emit(row)
		})
	})
	return true
}

// allCells keeps the empty cells, so that a column which is missing can be told from them.
func allCells(names, cells []string) []byte {
	object := []byte{'{'}
	for i, cell := range cells[:min(len(cells), len(names))] {
		value, _ := json.Marshal(cell)
		object = appendMember(object, names[i], value)
	}
	return append(object, '}')
}

// readAthenaResult reads the output of `aws athena get-query-results`, and reports whether it is a summary.
func (w *worker) readAthenaResult(r record) bool {
	var result struct {
		ResultSet struct {
			Rows []struct {
				Data []struct{ VarCharValue string }
			}
		}
	}
	if json.Unmarshal(r.text, &result) != nil {
		return false
	}
	// Only the first page has a header.
	names := logsummary.Columns()
	for i, row := range result.ResultSet.Rows {
		cells := make([]string, len(row.Data))
		for j, cell := range row.Data {
			cells[j] = cell.VarCharValue
		}
		switch {
		case len(cells) > 0 && cells[0] == logsummary.MarkColumn:
			names, w.file.summary.found = cells, true
		case i == 0 && (len(cells) == 0 || !strings.HasPrefix(cells[0], logsummary.MarkStart)):
			return false
		default:
			w.readSummaryRow(allCells(names, cells), r.line)
		}
	}
	return len(result.ResultSet.Rows) > 0
}
