package logsummary

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"leastwise/internal/diag"
)

// source is where the query reads from.
type source struct {
	From string
	// Record is the text of a record. It is empty if the query must look at all columns.
	Record string
}

var (
	fileName   = regexp.MustCompile(`(?i)[/\\*?]|\.(log|jsonl?|ndjson|txt|csv|parquet|gz|zst)([.-][\w.-]*)?$`)
	fileFormat = regexp.MustCompile(`(?i)\.(json|csv|parquet)(\.gz|\.zst)?$`)
	// namePart is one name, in double quotes or not, and the dot after it.
	namePart = regexp.MustCompile(`^(?:"((?:[^"]|"")+)"|([^.]+))(\.|$)`)
)

// maxRecord is the limit on a record for DuckDB, which takes that much memory for each buffer.
const maxRecord = 32 << 20

func (q Query) source() (source, error) {
	for _, name := range []string{q.Table, q.Column} {
		if !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
			return source{}, diag.Usagef("the name %q has a control character or is not UTF-8", name)
		}
	}
	var s source
	if q.Column != "" {
		s.Record = "CAST(" + identifier(q.Column) + " AS VARCHAR)"
	}
	if q.Engine == DuckDB && fileName.MatchString(q.Table) && !strings.HasPrefix(q.Table, `"`) {
		return s.inFiles(q.Table)
	}
	var parts []string
	for rest, more := q.Table, true; more; {
		match := namePart.FindStringSubmatch(rest)
		if match == nil || len(parts) == 3 {
			return source{}, diag.Usagef("--table %q is not TABLE, SCHEMA.TABLE or CATALOG.SCHEMA.TABLE; put a name that has a dot in double quotes", q.Table)
		}
		parts = append(parts, identifier(strings.ReplaceAll(match[1], `""`, `"`)+match[2]))
		rest, more = rest[len(match[0]):], match[3] != ""
	}
	s.From = strings.Join(parts, ".")
	return s, nil
}

// inFiles chooses DuckDB's reader by the end of the name. No reader skips a record silently.
func (s source) inFiles(glob string) (source, error) {
	if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	var format string
	if match := fileFormat.FindStringSubmatch(glob); match != nil {
		format = strings.ToLower(match[1])
	}
	switch {
	case format == "parquet":
		s.From = fmt.Sprintf("read_parquet(%s, union_by_name = true)", literal(glob))
	case format == "csv":
		s.From = fmt.Sprintf("read_csv(%s, header = true, all_varchar = true, union_by_name = true, max_line_size = %d, buffer_size = %[2]d)", literal(glob), maxRecord)
	case s.Record != "":
		return source{}, diag.Usagef("--column is for a table, a CSV file or a Parquet file, and %q is read as JSON", glob)
	case format == "json":
		// A line that is not JSON is NULL here.
		s.From = fmt.Sprintf("read_json_objects(%s, format = 'auto', ignore_errors = true, hive_partitioning = false, maximum_object_size = %d)", literal(glob), maxRecord)
		s.Record = "coalesce(CAST(json AS VARCHAR), 'not JSON')"
	default:
		// DuckDB has no reader of lines, so this is CSV with a separator that no text has.
		s.From = fmt.Sprintf(`read_csv(%s, columns = {'line': 'VARCHAR'}, delim = chr(1) || chr(31) || chr(2) || chr(30), quote = '', escape = '', header = false,
    auto_detect = false, strict_mode = false, hive_partitioning = false, max_line_size = %d, buffer_size = %[2]d)`, literal(glob), maxRecord)
		s.Record = "line"
	}
	return s, nil
}

func identifier(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
