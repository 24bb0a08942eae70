package sarif

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

func TestPastTheLimitEachSubjectKeepsAResult(t *testing.T) {
	const subjects = 100
	for each, want := range map[int]int{mostResults / subjects: mostResults, mostResults/subjects + 1: subjects} {
		check := &report.Check{}
		for i := range subjects {
			subject, rows := rbac.FromUsername(fmt.Sprint("u", i)), make([]report.CheckedPermission, each)
			for j := range rows {
				rows[j] = report.CheckedPermission{Subject: subject, PermissionFields: rbac.Permission{Verb: "get", Resource: fmt.Sprint("r", j)}.Fields()}
			}
			check.Unused = append(check.Unused, report.Batch[report.CheckedPermission]{Subject: subject, Count: each,
				Read: func() []report.CheckedPermission { return rows }, Bindings: func() []report.Grant { return nil }})
		}
		var out bytes.Buffer
		err := Writer{}.Check(&out, check)
		if got := strings.Count(out.String(), `"ruleId"`); err != nil || got != want || !strings.Contains(out.String(), "user:u99 does not use") {
			t.Errorf("%d permissions each give %d results and %v, want %d, also for the last subject", each, got, err, want)
		}
	}
}
