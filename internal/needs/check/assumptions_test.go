package check_test

import (
	"fmt"
	"testing"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/assume"
	"leastwise/internal/needs/check"
	"leastwise/internal/rbac"
)

func TestOldNeedsRemoveNothingWithoutTheirAssumption(t *testing.T) {
	result, err := check.Run(install(permissions("list pods", "delete secrets")), source("list pods"), check.Options{})
	if err != nil {
		t.Fatal(err)
	}
	u := result.For(operator)
	offers := u.Assumptions(func(rbac.Permission) bool { return true })
	if !u.Keep.Equal(u.Granted) || len(offers) != 1 || offers[0].ID != assume.OldNeeds || offers[0].Accepted {
		t.Errorf("it keeps %v and offers %+v", u.Keep, offers)
	}
}

func TestOffersAreFewAndSayWhatTheyTake(t *testing.T) {
	doubt := func(concerns string, assumptions ...string) needs.Profile {
		return gap(diag.Gap{Kind: diag.GapPossibleRequest, Program: programPath, Assumptions: assumptions, Position: diag.Position{File: concerns}}, concerns)
	}
	evidence := source()
	evidence.Programs[0].Analysis = needs.Analysis
	evidence = needs.Merge(evidence,
		doubt("get secrets", assume.ChildProcesses), doubt("get,delete secrets", assume.TokenUse),
		doubt("delete pods", assume.TokenUse, assume.WrittenRoles),     // Either will do.
		doubt("get nodes", assume.ConfigFile), doubt("get,list nodes")) // No assumption lets nodes go.
	a := install(permissions("get,delete secrets", "delete pods", "get nodes"))
	for _, test := range []struct{ accepted, offers []string }{
		{nil, list("child-processes false [get secrets cluster-wide] [token-use]",
			"token-use false [delete pods cluster-wide get secrets cluster-wide delete secrets cluster-wide] [child-processes]")},
		{list(assume.TokenUse), list("child-processes false [get secrets cluster-wide] []",
			"token-use true [delete pods cluster-wide delete secrets cluster-wide] []")},
	} {
		result, err := check.Run(a, evidence, check.Options{Assume: test.accepted})
		if err != nil {
			t.Fatal(err)
		}
		u := result.For(operator)
		expect(t, lists.Map(u.Assumptions(func(rbac.Permission) bool { return true }), func(a check.Assumption) string {
			return fmt.Sprint(a.ID, " ", a.Accepted, a.Concerns.Slice(), a.With)
		}), test.offers...)
		if keepsPods := u.Keep.Contains(permissions("delete pods")[0]); keepsPods != (test.accepted == nil) || !u.Keep.Contains(permissions("get secrets")[0]) {
			t.Errorf("under %v it keeps %v", test.accepted, u.Keep)
		}
	}
}
