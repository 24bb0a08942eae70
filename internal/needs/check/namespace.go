package check

import (
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/assume"
	"leastwise/internal/needs/resolve"
	"leastwise/internal/rbac"
)

// resolveRequests adds the needs and gaps of each program, for each way in which it is started, and those of the installs.
func (u *Usage) resolveRequests() {
	parts := []needs.Profile{{Needs: u.evidence.Needs, Gaps: u.evidence.Gaps}, u.resolveInstalls()}
	for _, program := range u.Programs {
		for _, run := range u.running.Runs(u.authorizer.Snapshot, program) {
			parts = append(parts, resolve.Program(program, u.evidence.RequestsOf(program), run))
		}
		if program.IsOld() {
			gap := diag.GapOldNeeds.New(diag.Position{}, "the saved needs of %s may be incomplete", program.Path).
				About(u.Subject, program.Path).Concerning(rbac.Everything().Slice()...)
			gap.Assumptions = []string{assume.OldNeeds}
			u.assumed = append(u.assumed, gap)
		}
	}
	resolved := needs.Merge(parts...)
	u.Programs, u.evidence.Needs, u.evidence.Gaps = resolved.Programs, resolved.Needs, resolved.Gaps
}

// placeNeeds settles the evidence's needs by how their programs are run, and puts those with a
// run-time namespace into the account's own.
func (u *Usage) placeNeeds() {
	open := map[string][]rbac.Permission{}
	for _, n := range u.evidence.Needs {
		if !n.Applied && u.authorizer.Snapshot.Catalog.Inert(n.Permission) && n.Permission.BaseResource() != "namespaces" {
			n.Permission.Scope = rbac.ClusterWide
		}
		if n.Permission.Scope == rbac.RunTimeNamespace {
			open[n.Program] = append(open[n.Program], n.Permission)
			n.Permission = u.place(n.Permission, u.namedNamespaces(n.Program))
		}
		if n.FromRequests {
			n.When = lists.Filter(n.When, func(c needs.Condition) bool { return !c.Default })
			u.Needs = append(u.Needs, n)
		} else {
			u.Needs = append(u.Needs, u.running.Settle(n)...)
		}
	}
	u.Needs = needs.MergeNeeds(u.Needs)
	// Which namespace it is makes no difference to what is needed in all of them anyway.
	certain := needs.Permissions(slices.DeleteFunc(slices.Clone(u.Needs), needs.Need.Conditional))
	for _, program := range u.Programs {
		if permissions := lists.Filter(open[program.Path], func(p rbac.Permission) bool { return !certain.Contains(p.In(rbac.ClusterWide)) }); len(permissions) > 0 {
			u.assumed = append(u.assumed, u.assumeNamespace(program, permissions, u.namedNamespaces(program.Path)))
		}
	}
}

// namedNamespaces returns those that the program's workload names, with "" for all. Variables that
// were not kept could name any that has a grant, or all.
func (u *Usage) namedNamespaces(program string) []string {
	named := u.running.Namespaces(program)
	if u.running.IsPartial(program) {
		return slices.Concat(named, u.GrantedNamespaces(), []string{""})
	}
	return named
}

// place prefers the account's own namespace, unless only one that the workload names has the grant.
// A subject without a namespace is given the benefit of any.
func (u *Usage) place(p rbac.Permission, named []string) rbac.Permission {
	candidates := append([]string{u.Subject.Namespace}, named...)
	if u.Subject.Namespace == "" {
		candidates = u.GrantedNamespaces()
	}
	for _, namespace := range candidates {
		if namespace != "" && u.Granted.Contains(p.In(rbac.InNamespace(namespace))) {
			return p.In(rbac.InNamespace(namespace))
		}
	}
	if u.Subject.Namespace == "" {
		return p
	}
	return p.In(rbac.InNamespace(u.Subject.Namespace))
}

// GrantedNamespaces returns those in which a RoleBinding gives the subject something.
func (u *Usage) GrantedNamespaces() []string {
	var namespaces []string
	for _, held := range u.held() {
		if namespace := held.Scope.Namespace(); namespace != "" {
			namespaces = append(namespaces, namespace)
		}
	}
	return slices.Compact(namespaces)
}

// elsewhere returns what permissions with a run-time namespace may stand for. That namespace could
// also be one that the workload names, or one where somebody took the trouble to grant them.
func (u *Usage) elsewhere(open []rbac.Permission, named []string) rbac.Set {
	var possible []rbac.Permission
	for _, p := range open {
		if p.Scope != rbac.RunTimeNamespace {
			possible = append(possible, p)
			continue
		}
		for _, namespace := range append([]string{u.Subject.Namespace}, named...) {
			possible = append(possible, p.In(rbac.InNamespace(namespace)))
		}
		for _, held := range u.held() {
			if both, ok := p.In(rbac.ClusterWide).Intersect(held); ok && both.Scope != rbac.ClusterWide {
				possible = append(possible, both)
			}
		}
	}
	return rbac.NewSet(possible...)
}

func (u *Usage) assumeNamespace(program needs.Program, open []rbac.Permission, named []string) diag.Gap {
	var targets []string
	for _, p := range open {
		targets = append(targets, p.Target())
	}
	slices.Sort(targets)
	taken := "it is most likely the workload's own, " + u.Subject.Namespace
	if u.Subject.Namespace == "" {
		taken = "it may be any"
	} else if u.running.IsPartial(program.Path) {
		taken = "it may be any, because a cluster's or a snapshot's workloads are read without their variables"
	}
	if !program.IsOld() {
		named = nil // Its own gaps say which other namespaces are possible.
	}
	gap := diag.GapAssumption.New(diag.Position{}, "the namespace for %s is known only at run time; %s", words.Few(slices.Compact(targets), 4), taken).
		About(u.Subject, program.Path).Concerning(u.elsewhere(open, named).Difference(needs.Permissions(u.Needs)).Slice()...)
	gap.FromRequests = !program.IsOld()
	return gap
}
