package auditlog

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/logsummary"
)

func csvOf(rows [][]string, separator rune) string { return asCSV(separator, rows[0], rows[1:]) }

func athenaPage(rows [][]string) string {
	return pretty(object{"UpdateCount": 0, "ResultSet": object{"Rows": lists.Map(rows, func(cells []string) object {
		return object{"Data": lists.Map(cells, func(cell string) object { return object{"VarCharValue": cell} })}
	})}})
}

// The summary is what the first query made of the log beside it.
func TestVersion1OfSummariesStaysReadable(t *testing.T) {
	read := func(name string) needs.Profile {
		return mustRead(t, string(must(os.ReadFile(filepath.Join("testdata", name)))))
	}
	expectSame(t, read("summary-1.csv"), read("summary-1.jsonl"))
}

func TestSavedSummaries(t *testing.T) {
	skipIfShort(t)
	db, log := newDuckDB(t), logOf(awkwardRequests()[17:24]...)
	sql := must(logsummary.Query{Engine: logsummary.DuckDB, Form: "apiserver", Table: tempFile(t, "it's.log", log)}.SQL())
	text, want := db.run(t, sql, "-csv"), mustRead(t, log)
	rows := must(csv.NewReader(strings.NewReader(text)).ReadAll())
	expect(t, strings.Join(rows[0], " "), strings.Join(logsummary.Columns(), " "))
	reversed := lists.Map(rows, func(cells []string) []string { cells = slices.Clone(cells); slices.Reverse(cells); return cells })
	jsonLines := db.run(t, sql, "-jsonlines")

	for name, files := range map[string]map[string]string{
		"no header":      {"a": csvOf(rows[1:], ',')},
		"a spreadsheet":  {"a": "\uFEFFsep=;\r\n" + csvOf(append(reversed, make([]string, len(rows[0]))), ';')},
		"JSON lines":     {"a": jsonLines},
		"two files":      {"a": csvOf(rows[:3], ','), "b": csvOf(slices.Concat(rows[:1], rows[3:]), ',')},
		"Athena's pages": {"a": athenaPage(rows[:3]), "b": athenaPage(rows[3:])},
	} {
		t.Run(name, func(t *testing.T) { expectSame(t, readFolder(t, files), want) })
	}
	t.Run("two summaries in one file", func(t *testing.T) { expectSame(t, mustRead(t, text+text), mustRead(t, log+log)) })

	t.Run("cut anywhere", func(t *testing.T) {
		for _, whole := range []string{text, csvOf(rows[1:], ','), jsonLines, db.run(t, sql, "-json")} {
			for end := 1; end < len(whole)-1; end++ {
				if end%41 != 0 && whole[end-1] != '\n' && end < len(whole)-8 {
					continue
				}
				if got, err := readText(t, whole[:end]); err == nil && !diag.AnyUnreadable(got.Gaps) {
					t.Fatalf("no gap for\n%s", whole[:end])
				}
			}
		}
	})
	for name, c := range map[string]struct{ text, want string }{
		"a LIMIT":            {db.run(t, strings.TrimSuffix(sql, ";\n")+" LIMIT 2", "-csv"), "it has 2 of its 7 rows"},
		"a row twice":        {csvOf(slices.Concat(rows[:7], rows[1:2]), ','), "not complete"},
		"a whole and a part": {text + csvOf(rows[:3], ','), "it has 9 of its 14 rows"},
		"a header alone":     {csvOf(rows[:1], ','), "no complete row"},
		"a missing column":   {csvOf(lists.Map(rows, func(cells []string) []string { return slices.Concat(cells[:15], cells[16:]) }), ','), "no complete row"},
		"another date":       {strings.ReplaceAll(text, "2026-05-01T", "01/05/2026 "), "7 records of the summarised log"},
		"a drawing":          {db.run(t, sql, "-box"), "a table for the screen"},
		"a newer version":    {strings.ReplaceAll(text, logsummary.Mark, logsummary.MarkStart+"2"), "newer Leastwise"},
	} {
		t.Run(name, func(t *testing.T) {
			gaps := readFolder(t, map[string]string{"summary": c.text, "audit.log": log}).Gaps
			if !slices.ContainsFunc(gaps, func(gap diag.Gap) bool { return gap.Unreadable && strings.Contains(gap.Message, c.want) }) {
				t.Errorf("no %q in %s", c.want, compact(gaps))
			}
		})
	}
	t.Run("a table's name stays a name", func(t *testing.T) {
		const name = `a"; DROP TABLE b; --'`
		db.run(t, `CREATE TABLE "a""; DROP TABLE b; --'" AS SELECT '`+serverLine+`' AS "x""y"`)
		for _, column := range []string{"", `x"y`} {
			expectSame(t, mustRead(t, db.summarise(t, logsummary.Query{Form: "apiserver", Table: name, Column: column}, false)), mustRead(t, serverLine+"\n"))
		}
	})
}

func TestAnEventCannotPassForASummary(t *testing.T) {
	row := object{logsummary.MarkColumn: logsummary.Mark}
	event := with(object{"userAgent": "\n" + logsummary.MarkColumn + ",", "requestObject": row, "annotations": row}, request{verb: "list", resource: "pods"}.event())
	got := mustRead(t, compact(event)+"\n")
	expect(t, summary(got)+gapSummary(got), "operator list pods cluster-wide [] x1")
}
