package rbac

import (
	"testing"

	"pgregory.net/rapid"

	"leastwise/internal/test/seeded"
)

func TestFoldedRowsStandForExactlyThePermissions(t *testing.T) {
	seeded.Check(t, func(r *rapid.T) {
		permissions := rapid.SliceOf(rapid.Custom(func(r *rapid.T) Permission {
			return Permission{
				Verb:     rapid.SampledFrom([]string{"get", "list", "bind"}).Draw(r, "verb"),
				Resource: rapid.SampledFrom([]string{"pods", "secrets"}).Draw(r, "resource"),
				Scope:    rapid.SampledFrom([]Scope{ClusterWide, RunTimeNamespace, InNamespace("?")}).Draw(r, "scope"),
				Name:     rapid.SampledFrom([]string{"", Nameless, "a", "b"}).Draw(r, "name"),
			}
		})).Draw(r, "permissions")
		var unfolded []Permission
		members := 0
		for _, row := range Fold(permissions, nil) {
			rule := Rule{Verbs: row.Verbs, APIGroups: []string{""}, Resources: []string{row.Target.Resource}, ResourceNames: row.Names}
			unfolded, members = append(unfolded, rule.Permissions(row.Target.Scope)...), members+len(row.Members)
		}
		if !NewSet(unfolded...).Equal(NewSet(permissions...)) || members != len(permissions) {
			r.Fatalf("%v became %v", permissions, unfolded)
		}
	})
}

func TestANamespaceIsNeverTakenForASpecialScope(t *testing.T) {
	for _, name := range []string{"?", "*", "\x00watched"} {
		written := Permission{Verb: "get", Resource: "pods", Scope: InNamespace(name)}
		if read := written.Fields().Permission(); read != written || read.Overlaps(written.In(RunTimeNamespace)) || read.Overlaps(written.In(EveryNamespace)) {
			t.Errorf("the namespace %q became %v", name, read)
		}
	}
}
