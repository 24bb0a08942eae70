package members

import (
	"slices"
	"strings"
	"unicode"

	"leastwise/internal/lists"
)

// header has a field for each column of a table.
type header []field

// findHeader returns the index of the header among the lines, or -1. Titles and remarks may come before it. A title
// such as "Group members" reads as a header too, so one with no row of its own gives way to a header below it.
func findHeader(lines []string, ofOneGroup bool) (start int, separator rune) {
	const mostAbove = 50
	var found header
	start = -1
	afterEmpty := false
	for i, line := range lines[:min(len(lines), mostAbove)] {
		next, nextSeparator := headerIn(line, ofOneGroup)
		if next != nil && (found == nil || found.isTitleAbove(next, afterEmpty)) {
			found, start, separator = next, i, nextSeparator
		} else if found != nil && found.hasRow(cellsIn(line, separator)) {
			break
		}
		afterEmpty = strings.Trim(line, cellSeparators+" ") == ""
	}
	return start, separator
}

const cellSeparators = ",;\t|"

func headerIn(line string, ofOneGroup bool) (best header, separator rune) {
	for _, s := range cellSeparators {
		if h := asHeader(cellsIn(line, s), ofOneGroup); len(h) > len(best) {
			best, separator = h, s
		}
	}
	return best, separator
}

func cellsIn(line string, separator rune) []string {
	cells, err := newCSVReader(line, separator).Read()
	if err != nil {
		return nil
	}
	return lists.Map(cells, trimmed)
}

// asHeader returns nil unless the titles name the columns that are required.
func asHeader(titles []string, ofOneGroup bool) header {
	if slices.ContainsFunc(titles, func(title string) bool { return strings.Index(title, "@") > 0 }) {
		return nil
	}
	fields := lists.Map(titles, newField)
	record := recordSide(fields)
	bySide := lists.GroupBy(fields, func(f field) side { return f.sideIn(record) }).Items
	users, groups := bySide[ofUsers], bySide[ofGroups]
	// "user1,group1" is a row. Numbered titles come in a series, beside a plain one: "Group,Member 1,Member 2".
	isPlain := func(f field) bool { return !strings.ContainsFunc(f.title, unicode.IsDigit) }
	isHeader := slices.ContainsFunc(users, isPlain) || len(users) > 1 && slices.ContainsFunc(groups, isPlain)
	if isHeader && (ofOneGroup || len(groups) > 0) {
		return fields
	}
	return nil
}

// width leaves out the empty cells with which a spreadsheet fills a row.
func (h header) width() int {
	n := len(h)
	for h[n-1].title == "" {
		n--
	}
	return n
}

// isFirm reports whether a column is called "user" or "email", say. A title says "Users" or "Name".
func (h header) isFirm() bool {
	return slices.ContainsFunc(h, func(f field) bool { return f.isIn(userKeys) })
}

func (h header) hasOnlyNames() bool {
	return !slices.ContainsFunc(h, func(f field) bool { return f.title != "" && !f.holdsNames() })
}

// isReplacedBy reports whether next has only titles where a row has names. A row can read as a header by its other
// cells, such as the type "group" and the role "member".
func (h header) isReplacedBy(next header) bool {
	for i, f := range next[:min(len(next), len(h))] {
		if h[i].holdsNames() && f.title != "" && !f.holdsNames() {
			return false
		}
	}
	return next != nil
}

// next returns the header of another table, if the cells are one.
func (h header) next(cells []string, ofOneGroup bool) header {
	// Most rows are ruled out by their first name, which is quicker.
	if i := slices.IndexFunc(h, field.holdsNames); i < len(cells) && newField(cells[i]).holdsNames() {
		if other := asHeader(cells, ofOneGroup); h.isReplacedBy(other) {
			return other
		}
	}
	return nil
}

func (h header) isTitleAbove(next header, afterEmpty bool) bool {
	if h.isFirm() {
		return next.width() > 1 && h.isReplacedBy(next)
	}
	isTooWide := next.width() > h.width() && (h.width() == 1 || !h[h.width()-1].isList)
	// "Name,devs" may be a remark, but "bob,member" below it is a row.
	isRemark := afterEmpty && !h.hasOnlyNames() && slices.ContainsFunc(next, func(f field) bool { return f.isIn(userKeys) && f.key != "user" && f.key != "member" })
	return h.isReplacedBy(next) || isTooWide || isRemark
}

// hasRow reports whether the cells are more like a row under h than like a remark under a title.
func (h header) hasRow(cells []string) bool {
	if len(cells) == 0 || isComment(cells[0]) {
		return false
	}
	for i, text := range cells[:min(len(cells), len(h))] {
		isWord := strings.ContainsFunc(text, unicode.IsLetter) && !strings.Contains(text, " ")
		if h[i].holdsNames() && (h.isFirm() && text != "" || isWord && (h.hasOnlyNames() || strings.Contains(text, "@") || recordSide(h) == ofGroups)) {
			return true
		}
	}
	return false
}

func (h header) isRepeatedIn(cells []string) bool {
	return slices.EqualFunc(cells, h, func(text string, f field) bool { return strings.EqualFold(text, f.title) })
}
