package rbac

import "testing"

func TestParseTargetIsTheInverseOfTarget(t *testing.T) {
	for target, want := range map[string]Permission{
		"pods":                        {Resource: "pods"},
		"pods/exec":                   {Resource: "pods/exec"},
		"deployments.apps/scale":      {Group: "apps", Resource: "deployments/scale"},
		"leases.coordination.k8s.io":  {Group: "coordination.k8s.io", Resource: "leases"},
		"userextras/example.com/team": {Resource: "userextras/example.com/team"},
		"*.*/status":                  {Group: Wildcard, Resource: "*/status"},
	} {
		if group, resource := ParseTarget(target); group != want.Group || resource != want.Resource || want.Target() != target {
			t.Errorf("%s is read as %q in group %q, and written as %s", target, resource, group, want.Target())
		}
	}
}

func TestNaming(t *testing.T) {
	for p, want := range map[Permission]Naming{
		{Verb: "get", Resource: "pods"}:              AlwaysNamed,
		{Verb: "bind", Resource: "roles"}:            AlwaysNamed,
		{Verb: "create", Resource: "pods/exec"}:      AlwaysNamed,
		{Verb: "create", Resource: "pods"}:           NamedByApply,
		{Verb: "list", Resource: "pods"}:             NamedBySelector,
		{Verb: "watch", Resource: "pods"}:            NamedBySelector,
		{Verb: "deletecollection", Resource: "pods"}: NeverNamed,
	} {
		if got := p.Naming(); got != want {
			t.Errorf("%s: got %d, want %d", p, got, want)
		}
	}
}
