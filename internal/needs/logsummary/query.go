package logsummary

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
)

// The engines. Trino's SQL is also for Athena.
const (
	Trino  = "trino"
	DuckDB = "duckdb"
)

// Engines and Forms are the values of a Query's fields. The first form is the usual one.
var (
	Engines = []string{Trino, DuckDB}
	Forms   = []string{"apiserver", "eks", "gke", "aks"}
)

// Query says which log to summarise, and with what.
type Query struct {
	Engine, Form string
	// Table is a table's name or, for DuckDB, a file or a glob.
	Table string
	// Column holds each record as text. Without it, the query looks at all columns.
	Column string
}

//go:embed query.sql.tmpl
var queryTemplate string

// SQL returns one SELECT statement, whose result has a Row for each sort of event.
func (q Query) SQL() (string, error) {
	d, known := dialects[q.Engine]
	switch {
	case !known:
		return "", diag.Usagef("--query is %s, not %q; for Athena, use trino", strings.Join(Engines, " or "), q.Engine)
	case !slices.Contains(Forms, q.Form):
		return "", diag.Usagef("--log-form is one of %s, not %q", strings.Join(Forms, ", "), q.Form)
	case strings.TrimSpace(q.Table) == "":
		return "", diag.Usagef("--query needs --table NAME: the table with the audit events")
	}
	from, err := q.source()
	if err != nil {
		return "", err
	}
	columns := Columns()
	reasons := lists.Map(needs.ReasonStarts, func(start needs.ReasonStart) string { return regexp.QuoteMeta(start.Text) })
	var out strings.Builder
	err = template.Must(template.New("query").Funcs(d.functions()).Parse(queryTemplate)).Execute(&out, map[string]any{
		"Form": q.Form, "Source": from, "Row": d.row, "OneColumn": 1 + d.extraColumns, "Mark": Mark, "NameInPath": NameInPath,
		// Equal events agree in these columns.
		"Keys":    columns[slices.Index(columns, "log_kind"):slices.Index(columns, "object_names")],
		"Names":   needs.MaxNames + 1,
		"Reasons": "^(?:" + strings.Join(reasons, "|") + ")",
		"Cannot":  CannotPattern,
		"NotHeld": NotHeld + `(?:\s*\{(?:` + Quoted + `|[^"}])*\})*`,
	})
	return out.String(), err
}

// functions are what the template may call. Their arguments are SQL, but for keys and patterns.
func (d dialect) functions() template.FuncMap {
	format := func(layout string) func(...any) string {
		return func(args ...any) string { return fmt.Sprintf(layout, args...) }
	}
	return template.FuncMap{
		"object": format(d.object), "elements": format(d.elements), "length": format(d.length), "join": format(d.join),
		"filter": format(d.filter), "transform": format(d.transform), "first": format(d.first),
		"toJSON": format(d.toJSON), "unnest": format(d.unnest),
		"commas":  func(names []string) string { return strings.Join(names, ", ") },
		"list":    func(items ...string) []string { return items },
		"matches": func(text, pattern string) string { return fmt.Sprintf(d.matches, text, literal(pattern)) },
		// extract gives the empty text where the pattern does not match.
		"extract": func(text, pattern string, group int) string {
			return fmt.Sprintf("coalesce(regexp_extract(%s, %s, %d), '')", text, literal(pattern), group)
		},
		"get": func(object string, keys ...string) string {
			members := lists.Map(spellings(keys), func(key string) string { return fmt.Sprintf(d.member, object, key) })
			if len(members) == 1 {
				return members[0]
			}
			return "coalesce(" + strings.Join(members, ", ") + ")"
		},
		// has is true for a member that is null, too.
		"has": func(object string, keys ...string) string {
			tests := lists.Map(spellings(keys), func(key string) string { return fmt.Sprintf("contains(map_keys(%s), %s)", object, key) })
			return "coalesce(" + strings.Join(tests, " OR ") + ", false)"
		},
	}
}

// spellings returns the keys as literals, also in lower case, which is how Hive has the names of columns.
func spellings(keys []string) []string {
	return lists.Map(lists.Distinct(slices.Concat(keys, lists.Map(keys, strings.ToLower))), literal)
}
