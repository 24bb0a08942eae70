package members

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
)

func newCSVReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
	return r
}

// findHeader returns the index of the header among the lines, or -1. Titles and remarks may come before it.
func findHeader(lines []string, ofOneGroup bool) (int, rune) {
	const mostAbove = 50
	for i, line := range lines[:min(len(lines), mostAbove)] {
		best, most := rune(0), 0
		for _, separator := range ",;\t|" {
			titles, err := newCSVReader(line, separator).Read()
			if err == nil && len(titles) > most && asHeader(titles, ofOneGroup) != nil {
				best, most = separator, len(titles)
			}
		}
		if best != 0 {
			return i, best
		}
	}
	return -1, 0
}

// asHeader returns nil unless the titles name the columns that are required.
func asHeader(titles []string, ofOneGroup bool) []field {
	fields := lists.Map(titles, newField)
	record := recordSide(fields)
	sides := lists.Map(fields, func(f field) side { return f.sideIn(record) })
	if slices.Contains(sides, ofUsers) && (ofOneGroup || slices.Contains(sides, ofGroups)) {
		return fields
	}
	return nil
}

func (f *File) readCSV(lines []string, start int, separator rune) error {
	r := newCSVReader(strings.Join(lines[start:], "\n"), separator)
	var header []field
	var halves []int
	for {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return f.errorf(start+bad.StartLine, "%w", bad.Err).WithRemedy(`put the whole cell in quotes, and write a quote inside it as ""`)
		}
		line, _ := r.FieldPos(0)
		line, cells = start+line, lists.Map(cells, trimmed)
		// Exports that were joined repeat the header. Only the same titles count, because "group" is also a type of member.
		if header == nil || isHeaderAgain(cells, header) {
			header = asHeader(cells, f.group != "")
			continue
		}
		if strings.Join(cells, "") == "" || strings.HasPrefix(cells[0], "#") {
			continue
		}
		next, err := f.newRow(line, header, cells)
		if err != nil {
			return err
		}
		// An empty list says "none". An empty cell for one name says nothing.
		if isMissing(next.users) || isMissing(next.groups) && f.group == "" {
			halves = append(halves, line)
		} else {
			f.rows = append(f.rows, next)
		}
	}
	if len(halves) > 0 {
		f.warnings = append(f.warnings, diag.Warnf(f.at(halves[0]), "left out %s without a user or without a group; if cells were merged, repeat the name in each row",
			words.Count(len(halves), "row")))
	}
	return nil
}

func isHeaderAgain(cells []string, header []field) bool {
	return slices.EqualFunc(cells, header, func(text string, f field) bool { return strings.EqualFold(text, f.title) })
}

func isMissing(cells []cell) bool {
	return !hasText(cells) && !slices.ContainsFunc(cells, func(c cell) bool { return c.isList })
}

func (f *File) newRow(line int, header []field, cells []string) (row, error) {
	r, record := row{line: line}, recordSide(header)
	last := len(header) - 1
	for header[last].title == "" {
		last--
	}
	for i := range max(len(cells), last+1) {
		c := cell{field: header[min(i, last)]}
		if i < len(cells) {
			c.text = cells[i]
		}
		switch {
		case i <= last, c.text != "" && c.isList:
			r.add(c, record)
		case c.text != "" && i >= len(header):
			return r, f.errorf(line, "this row has %d cells, but the header has %d", len(cells), len(header)).
				WithRemedy(`put a cell in quotes if it contains the separator; for a list, call the last column "groups" or "members"`)
		}
	}
	return r, nil
}
