package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// matrixRow is the verbs held on one resource, or on some of its objects.
type matrixRow struct {
	// target has no verb, and the first of names as its name.
	target  rbac.Permission
	names   []string
	verbs   []string
	sources []int
}

func matrixRows(held []report.Held, sources *legend) []matrixRow {
	var rows []matrixRow
	for _, h := range held {
		target := h.Permission()
		target.Verb = ""
		if len(rows) == 0 || rows[len(rows)-1].target != target {
			rows = append(rows, matrixRow{target: target})
		}
		row := &rows[len(rows)-1]
		row.verbs = append(row.verbs, h.Verb)
		for _, grant := range h.Grants {
			if number := sources.number(grant); !slices.Contains(row.sources, number) {
				row.sources = append(row.sources, number)
			}
		}
	}
	var merged []matrixRow
	for _, row := range rows {
		slices.Sort(row.sources)
		if row.target.Name != "" {
			row.names = []string{cmp.Or(row.target.PlainName(), `""`)}
		}
		if n := len(merged); n > 0 && merged[n-1].differsOnlyInName(row) {
			merged[n-1].names = append(merged[n-1].names, row.names...)
		} else {
			merged = append(merged, row)
		}
	}
	return merged
}

func (r matrixRow) differsOnlyInName(other matrixRow) bool {
	other.target.Name = r.target.Name
	return len(r.names) > 0 && len(other.names) > 0 && r.target == other.target &&
		slices.Equal(r.verbs, other.verbs) && slices.Equal(r.sources, other.sources)
}

func (r matrixRow) scope() string {
	switch {
	case r.target.URL != "":
		return "URLs"
	case r.target.Namespace == "":
		return "Cluster-wide"
	default:
		return "In namespace " + r.target.Namespace
	}
}

// matrices writes a table of resources by verbs for each scope. It takes permissions in order.
func matrices(page *Page, held []report.Held, sources *legend, heading func(scope string)) {
	rows := matrixRows(held, sources)
	for len(rows) > 0 {
		end := 1
		for end < len(rows) && rows[end].scope() == rows[0].scope() {
			end++
		}
		heading(rows[0].scope())
		if rows[0].target.URL != "" {
			urlTable(page, rows[:end])
		} else {
			resourceMatrix(page, rows[:end])
		}
		rows = rows[end:]
	}
}

func urlTable(page *Page, rows []matrixRow) {
	var table Table
	for _, row := range rows {
		table.Rows = append(table.Rows, []Text{Name(row.target.URL), Join(strings.Join(row.verbs, ", ")), row.references()})
	}
	page.Table(1, table)
}

func (r matrixRow) references() Text {
	return Dim(strings.ReplaceAll(fmt.Sprint(r.sources), " ", ", "))
}

// resourceMatrix puts API groups on rows of their own and long details in notes below, which is
// what keeps the table within 100 columns.
func resourceMatrix(page *Page, rows []matrixRow) {
	table := Table{Header: []string{"RESOURCE", "get", "list", "watch", "create", "update", "patch", "delete", "del-all", "BY"}, Matrix: true}
	var notes []Text
	group := ""
	for _, row := range rows {
		label := Name(row.target.Resource)
		if row.target.Group != group {
			group = row.target.Group
			title := group
			if group == rbac.Wildcard {
				title = "* (every API group)"
			}
			table.Rows = append(table.Rows, []Text{Dim(title)})
		}
		if group != "" {
			label = Join("  ", label)
		}
		if details := row.details(); details != nil {
			note := slices.IndexFunc(notes, func(other Text) bool { return slices.Equal(other, details) })
			if note < 0 {
				note, notes = len(notes), append(notes, details)
			}
			label = Join(label, " ", Warn("("+noteMark(note)+")"))
		}
		cells := []Text{label}
		for _, verb := range rbac.StandardVerbs {
			switch {
			case slices.Contains(row.verbs, rbac.Wildcard):
				cells = append(cells, Bad("*"))
			case slices.Contains(row.verbs, verb):
				cells = append(cells, Good("✓"))
			default:
				cells = append(cells, Dim("·"))
			}
		}
		table.Rows = append(table.Rows, append(cells, row.references()))
	}
	page.Table(1, table)
	for i, note := range notes {
		page.Line(1, Warn("("+noteMark(i)+")"), " ", note)
	}
}

// noteMark counts a, b, ... z, aa, ab, apart from the numbers of the bindings.
func noteMark(n int) string {
	if n >= 26 {
		return noteMark(n/26-1) + noteMark(n%26)
	}
	return string(rune('a' + n))
}

func (r matrixRow) details() Text {
	var details Text
	others := slices.DeleteFunc(slices.Clone(r.verbs), func(verb string) bool {
		return verb == rbac.Wildcard || slices.Contains(rbac.StandardVerbs, verb)
	})
	if len(others) > 0 {
		details = Join("may ", Strong(strings.Join(others, ", ")))
	}
	if len(r.names) > 0 {
		if details != nil {
			details = Join(details, "; ")
		}
		details = Join(details, "only those named ", Names(r.names, 0))
	}
	return details
}
