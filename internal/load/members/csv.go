package members

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
)

func newCSVReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
	return r
}

func (f *File) readCSV(lines []string, start int, separator rune) error {
	r := newCSVReader(strings.Join(lines[start:], "\n"), separator)
	var titles header
	var halves, hashed []int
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
		// Exports that were joined repeat the header.
		if titles == nil || titles.isRepeatedIn(cells) {
			titles = asHeader(cells, f.group != "")
			continue
		}
		if strings.Join(cells, "") == "" || isComment(cells[0]) {
			continue
		}
		if other := titles.next(cells, f.group != ""); other != nil {
			f.warnf(line, "Leastwise takes this row for a second header, and reads the rows above it by the first; if those are a title, remove them")
			titles = other
			continue
		}
		next, err := f.newRow(line, titles, cells)
		// An empty list says "none". An empty cell for one name says nothing.
		isHalf := isMissing(next.users) || isMissing(next.groups) && f.group == ""
		hasHash := strings.HasPrefix(cells[0], "#") && titles[0].holdsNames()
		switch {
		case strings.HasPrefix(cells[0], "#") && (err != nil || !hasText(next.users) || !hasText(next.groups) && f.group == ""):
			// Only a full row can be more than a comment.
		case err != nil:
			return err
		case isHalf:
			halves = append(halves, line)
		default:
			f.rows = append(f.rows, next)
			if hasHash {
				hashed = append(hashed, line)
			}
		}
	}
	if len(hashed) > 0 {
		f.warnf(hashed[0], `Leastwise takes the "#" at the start of %s as part of a name; for a comment, put a space after it`, words.Count(len(hashed), "row"))
	}
	if len(halves) > 0 {
		f.warnf(halves[0], "left out %s without a user or without a group; if cells were merged, repeat the name in each row",
			words.Count(len(halves), "row"))
	}
	return nil
}

// isComment also accepts the line that PowerShell writes above a table.
func isComment(first string) bool {
	word, _, _ := strings.Cut(first, " ")
	return word != "" && strings.Trim(word, "#") == "" || word == "#TYPE"
}

func isMissing(cells []cell) bool {
	return !hasText(cells) && !slices.ContainsFunc(cells, func(c cell) bool { return c.isList })
}

func (f *File) newRow(line int, titles header, cells []string) (row, error) {
	r, record := row{line: line}, recordSide(titles)
	last := titles.width() - 1
	for i := range max(len(cells), last+1) {
		c := cell{field: titles[min(i, last)]}
		if i < len(cells) {
			c.text = cells[i]
		}
		switch {
		case record == ofGroups && c.text != "" && c.isIn(leaderKeys):
			f.leaveOutLeaders(line, c.title)
		case i <= last && !c.holdsNames() && strings.Contains(c.key, "group"):
			r.maybeGroups = append(r.maybeGroups, c)
		case i <= last, c.text != "" && c.isList:
			r.add(c, record)
		case c.text != "" && i >= len(titles):
			return r, f.errorf(line, "this row has %d cells, but the header has %d", len(cells), len(titles)).
				WithRemedy(`put a cell in quotes if it contains the separator; for a list, call the last column "groups" or "members"`)
		}
	}
	return r, nil
}
