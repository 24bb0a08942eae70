package access_test

import (
	"testing"

	"leastwise/internal/access"
	"leastwise/internal/diag"
)

func TestOnlyAGapThatCouldHideAGrantCounts(t *testing.T) {
	unlisted := func(resource, namespace string) diag.Gap {
		return diag.Gap{Unreadable: true, Resource: resource, Namespace: namespace}
	}
	inShop := access.Dependencies{Namespace: "shop"}
	for name, test := range map[string]struct {
		answer access.Dependencies
		gap    diag.Gap
		want   bool
	}{
		"an unreadable file":            {inShop, diag.Gap{Unreadable: true}, true},
		"a limit of an analysis":        {inShop, diag.Gap{}, false},
		"ClusterRoles":                  {inShop, unlisted("clusterroles", ""), true},
		"Roles in all namespaces":       {inShop, unlisted("roles", ""), true},
		"Roles in the namespace":        {inShop, unlisted("roles", "shop"), true},
		"Roles in another namespace":    {inShop, unlisted("roles", "blog"), false},
		"Roles, asked cluster-wide":     {access.Dependencies{}, unlisted("roles", ""), false},
		"Roles, asked in any namespace": {access.Dependencies{AnyNamespace: true}, unlisted("roles", "blog"), true},
		"pods":                          {inShop, unlisted("pods", ""), false},
		"pods, asked about a node":      {access.Dependencies{Nodes: true}, unlisted("pods", ""), true},
	} {
		if got := test.answer.HiddenBy([]diag.Gap{test.gap}); got != test.want {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}
