package risk_test

import (
	"fmt"
	"slices"
	"testing"

	"leastwise/internal/risk"
)

func TestEveryControlNamesRules(t *testing.T) {
	for i, control := range risk.Controls() {
		if control.ID != fmt.Sprint("5.1.", i+1) || control.Topic == "" || len(control.Rules) == 0 {
			t.Errorf("the control %+v is incomplete or out of order", control)
		}
		for _, id := range control.Rules {
			if rule, err := risk.Lookup(id); err != nil || !slices.Contains(rule.Controls(), control.ID) {
				t.Errorf("%s names %s: %v", control.ID, id, err)
			}
		}
	}
}
