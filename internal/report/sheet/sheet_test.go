package sheet_test

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/diag"
	"leastwise/internal/report"
	"leastwise/internal/report/sheet"
)

func written(t *testing.T, header *report.Header, rows ...[]any) [][]string {
	t.Helper()
	var out strings.Builder
	if err := (sheet.Table{Columns: []string{"a"}, Rows: slices.Values(rows)}).Write(&out, header); err != nil {
		t.Fatal(err)
	}
	text, marked := strings.CutPrefix(out.String(), "\ufeff")
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || !marked || !strings.HasSuffix(text, "\r\n") {
		t.Fatalf("%v: %q", err, out.String())
	}
	return records
}

func TestNamesStayText(t *testing.T) {
	for name, want := range map[any]string{
		"=1+1": "'=1+1", " @SUM(A1)": "' @SUM(A1)", "-2": "'-2", "+x": "'+x", "'a": "''a", "a;=1": "a;'=1", "\t=1": `\t=1`, "a\nb": `a\nb`,
		"007": "'007", "1e5": "'1e5", "2026-01-02": "'2026-01-02", "5.1.2": "'5.1.2", "mar-1": "'mar-1", "1-dec": "'1-dec", "TRUE": "'TRUE",
		"market": "market", "3scale": "3scale", "zoë, \"z\"": "zoë, \"z\"", "sa:shop/ci": "sa:shop/ci", 7: "7",
	} {
		if got := written(t, &report.Header{}, []any{name})[1][0]; got != want {
			t.Errorf("%q became %q, not %q", name, got, want)
		}
	}
}

func TestAnEmptySheetShowsItsGaps(t *testing.T) {
	header := &report.Header{Gaps: []diag.Gap{diag.GapUnreadCluster.New(diag.Position{}, "down")}, Input: report.Input{Files: []string{"x.json"}}}
	if got := written(t, header); len(got) != 2 || !slices.Equal(got[1], []string{"", "x.json", "incomplete: unread-cluster"}) {
		t.Errorf("got %q", got)
	}
}
