// Package sheet writes results as CSV that a spreadsheet opens correctly, and in which names stay text.
package sheet

import (
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/report"
	"leastwise/internal/report/text"
)

// Table is rows under a header. A cell is a number, a time, a list of texts, or anything that fmt prints as text.
type Table struct {
	Columns []string
	Rows    iter.Seq[[]any]
}

// byteOrderMark makes Excel read the file as UTF-8.
const byteOrderMark = "\ufeff"

// Write adds to each row what the result is about, and whether it has gaps. If there are gaps but no rows, one row has only that.
func (t Table) Write(w io.Writer, header *report.Header) error {
	if _, err := io.WriteString(w, byteOrderMark); err != nil {
		return err
	}
	columns, about := slices.Concat(t.Columns, []string{"input", "gaps"}), []string{cell(header.Input.Names()), gapsCell(header)}
	if !header.CreatedAt.IsZero() {
		columns, about = append(columns, "created at"), append(about, cell(header.CreatedAt))
	}
	out := csv.NewWriter(w)
	out.UseCRLF = true
	err, isEmpty := out.Write(columns), true
	for row := range t.Rows {
		if err != nil {
			return err
		}
		err, isEmpty = out.Write(append(lists.Map(row, cell), about...)), false
	}
	if err == nil && isEmpty && len(header.Gaps) > 0 {
		err = out.Write(append(make([]string, len(t.Columns)), about...))
	}
	if out.Flush(); err != nil {
		return err
	}
	return out.Error()
}

// gapsCell names the kinds. Standard error has each gap in full.
func gapsCell(header *report.Header) string {
	var kinds []string
	prefix := ""
	for _, gap := range header.Gaps {
		if kinds = append(kinds, string(gap.Kind)); gap.Unreadable {
			prefix = "incomplete: "
		}
	}
	return prefix + words.Few(lists.Distinct(kinds), 5)
}

var (
	// converted matches what a spreadsheet would take for a formula, a number, a date or a truth value.
	converted = regexp.MustCompile(`(?i)^\s*([-=+@'＝＋－＠]|[$€£(]?[.,]?\d[\d\s.,:/%)e+-]*(am|pm)?$|(true|false)\s*$|(\d+[-/ ]?)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/ ]?\d[\d,/ -]*$|\d+[-/ ]?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*$)`)
	// laterFormula matches what would start a formula in a spreadsheet that splits cells at semicolons.
	laterFormula = regexp.MustCompile(`;([\s"]*[-=+@])`)
)

func cell(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case int:
		return strconv.Itoa(value)
	case time.Time:
		if value.IsZero() {
			return ""
		}
		return value.UTC().Format(time.DateTime)
	case []string:
		return cell(strings.Join(value, ", "))
	}
	words := text.Printable(fmt.Sprint(value))
	if strings.Contains(words, ";") {
		words = laterFormula.ReplaceAllString(words, ";'$1")
	}
	if converted.MatchString(words) {
		return "'" + words
	}
	return words
}
