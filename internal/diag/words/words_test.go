package words

import (
	"testing"

	"leastwise/internal/rbac"
)

func TestFew(t *testing.T) {
	items := []string{"a", "b", "c", "d"}
	for length, want := range []string{"", "a", "a and b", "a, b and c", "a, b and 2 more"} {
		if got := Few(items[:length], 2); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if items[2] != "c" {
		t.Errorf("the list became %q", items)
	}
}

func TestPermissions(t *testing.T) {
	shop := rbac.InNamespace("shop")
	reads := rbac.Rule{Verbs: []string{"get", "list"}, APIGroups: []string{""}, Resources: []string{"pods", "secrets"}}
	named := rbac.Rule{Verbs: []string{"bind"}, APIGroups: []string{rbac.APIGroup}, Resources: []string{"roles"}, ResourceNames: []string{"a", "b", "c"}}
	twoGroups := rbac.Rule{Verbs: []string{"get"}, APIGroups: []string{"", rbac.APIGroup}, Resources: []string{"roles"}}
	for want, permissions := range map[string][]rbac.Permission{
		"get roles and roles.rbac.authorization.k8s.io in shop":                           twoGroups.Permissions(shop),
		"get, list pods and secrets cluster-wide":                                         reads.Permissions(rbac.ClusterWide),
		`get, list pods and secrets; bind roles named "a" and 2 more in shop`:             append(reads.Permissions(shop), named.Permissions(shop)...),
		"every verb on every resource cluster-wide; every verb on every non-resource URL": rbac.Everything().Slice(),
	} {
		if got := Permissions(permissions); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
