package sarif

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"leastwise/internal/diag"
	"leastwise/internal/report"
)

// auditOf has problems with a low finding each. The last one also has a critical finding, which is listed last.
func auditOf(problems int) *report.Audit {
	audit := &report.Audit{}
	add := func(rule string, severity diag.Severity, problem int) {
		f := &report.Finding{Rule: rule, Severity: severity, Cause: fmt.Sprint("RoleBinding shop/b", problem), Status: diag.Open}
		audit.Findings = append(audit.Findings, report.ListedFinding{Rule: rule, Severity: severity, Cause: f.Cause, Status: f.Status, Read: func() *report.Finding { return f }})
	}
	for i := range problems {
		add("small", diag.Low, i)
	}
	add("large", diag.Critical, problems-1)
	return audit
}

func TestPastTheLimitEachProblemHasOneResult(t *testing.T) {
	for problems, want := range map[int]struct{ firstRule, notice string }{
		mostResults - 1: {"small", ""},
		mostResults:     {"large", "each result is the worst finding of one problem; -o json"},
		mostResults + 7: {"large", "it leaves out 7 problems: 7 open low"},
	} {
		var out bytes.Buffer
		var log struct {
			Runs []struct{ Results []struct{ RuleID string } }
		}
		if err := (Writer{}).Audit(&out, auditOf(problems), nil); err != nil || json.Unmarshal(out.Bytes(), &log) != nil {
			t.Fatal(err)
		}
		results, text := log.Runs[0].Results, out.String()
		if len(results) != mostResults || results[0].RuleID != want.firstRule || !strings.Contains(text, want.notice) || strings.Contains(text, leftOut) != (want.notice != "") {
			t.Errorf("%d problems give %d results, starting with %s; want %+v", problems, len(results), results[0].RuleID, want)
		}
	}
}
