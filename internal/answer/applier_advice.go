package answer

import (
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/applied"
	"leastwise/internal/rbac"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
)

const (
	// shortRole is how many rules a remedy spells out.
	shortRole = 6
	// smallInstall is the size of manifests beyond which the role is not worked out just to find it long.
	smallInstall = 64 << 10
)

// adviseAppliers adds to each finding about a Flux object that is applied as cluster-admin the role
// that a narrower account needs.
func (e Evidence) adviseAppliers(in *Input, findings []*risk.Finding) {
	findings = lists.Filter(findings, func(f *risk.Finding) bool { return f.IsAppliedAsAdmin() })
	if len(findings) == 0 || e.InputArguments == nil {
		return
	}
	repository := in.repository()
	objects := lists.GroupBy(lists.Filter(in.Snapshot.Customs, applied.IsFluxObject), (*snapshot.Custom).Title).Items
	for _, f := range findings {
		for _, object := range objects[f.Cause] {
			if size, known := repository.SizeOf(object); known {
				f.Remedy = e.narrowerAccount(repository, object, size <= smallInstall)
			}
		}
	}
}

func (e Evidence) narrowerAccount(repository *applied.Repository, object *snapshot.Custom, isSmall bool) string {
	account := rbac.ServiceAccount(object.Namespace, object.Name+"-"+strings.ToLower(object.Kind))
	arguments := slices.Concat(e.InputArguments(), []string{"--applies", account.String() + "=" + applied.Reference(object), "-o", "yaml"})
	command := "`leastwise needs " + strings.Join(lists.Map(arguments, func(word string) string { return diag.ShellWord(word) }), " ") + "`"
	advice := fmt.Sprintf("Create the service account %s/%s, and name it in spec.serviceAccountName.", account.Namespace, account.Name)
	if isSmall {
		role := applied.Resolve(repository.Install(object, account).Installs, repository.Snapshot, applied.Standing{})
		if i := slices.IndexFunc(role.Needs, func(n needs.Need) bool { return n.Permission == rbac.AllResources }); i >= 0 {
			return fmt.Sprintf("No narrower account can apply it, because it grants every permission (%s). Remove that grant, or accept the finding.", role.Needs[i].Evidence[0].Position)
		}
		if rules := describeRole(needs.Permissions(role.Needs)); len(rules) > 0 && len(rules) <= shortRole && len(role.Gaps) == 0 {
			advice += " It needs only " + strings.Join(rules, "; ") + "."
		}
	}
	return advice + " To print its role, run " + command
}

// describeRole has one text for each set of verbs in each scope.
func describeRole(permissions rbac.Set) []string {
	type row struct{ verbs, where string }
	targets := lists.GroupBy(permissions.Slice(), func(p rbac.Permission) rbac.Permission { return p.WithVerb("") })
	rows := lists.GroupBy(targets.Keys, func(target rbac.Permission) row {
		return row{strings.Join(lists.Map(targets.Items[target], func(p rbac.Permission) string { return p.Verb }), ", "), target.Where()}
	})
	return lists.Map(rows.Keys, func(r row) string {
		names := lists.Map(rows.Items[r], func(p rbac.Permission) string {
			if p.Name == "" {
				return p.Target()
			}
			return p.Target() + " named " + p.PlainName()
		})
		return strings.TrimSpace(r.verbs + " on " + strings.Join(names, ", ") + " " + r.where)
	})
}
