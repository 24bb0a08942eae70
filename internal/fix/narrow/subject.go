package narrow

import (
	"cmp"
	"fmt"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// A subjectBinding is one binding as it applies to one subject that is being narrowed. Its permissions have no
// namespace, as in a role.
type subjectBinding struct {
	subject rbac.Subject
	binding *snapshot.Binding
	role    *snapshot.Role
	// stays holds what each of role.Rules must go on granting through this binding.
	stays [][]rbac.Permission
	// moves holds, by namespace, what a cluster-wide binding need grant only there.
	moves map[string][]rbac.Rule
	// gains is what moves here from a cluster-wide binding.
	gains []rbac.Rule
	// loses is set when the binding gives the subject something that it can do without.
	loses bool
}

func (sb *subjectBinding) changes() bool { return sb.loses || len(sb.gains) > 0 }

func (sb *subjectBinding) isEmpty() bool {
	return len(sb.gains) == 0 && !slices.ContainsFunc(sb.stays, func(kept []rbac.Permission) bool { return len(kept) > 0 })
}

// rules returns what takes the place of each of role.Rules.
func (sb *subjectBinding) rules() [][]rbac.Rule {
	rules := make([][]rbac.Rule, len(sb.stays))
	for i, kept := range sb.stays {
		rules[i] = rewrite(sb.role.Rules[i].Rule, kept)
	}
	if len(sb.gains) > 0 {
		last := len(rules) - 1
		rules[last] = append(rules[last], sb.gains...)
	}
	return rules
}

// A subjectPlanner divides what one subject keeps among its bindings.
type subjectPlanner struct {
	*planner
	subject         rbac.Subject
	keep            rbac.Set
	subjectBindings []*subjectBinding
	// covered is what the subject is already sure to keep.
	covered rbac.Set
}

// planSubject decides what each of a subject's bindings must go on granting.
func (p *planner) planSubject(goal Goal) []*subjectBinding {
	sp := &subjectPlanner{planner: p, subject: goal.Subject}
	sp.keep = sp.widenForRBAC(goal.Keep)
	for _, attachment := range p.authorizer.Attachments(goal.Subject.User(goal.Groups...)) {
		sp.addBinding(attachment)
	}
	slices.SortStableFunc(sp.subjectBindings, func(a, b *subjectBinding) int { return cmp.Compare(sp.rank(a), sp.rank(b)) })
	for _, sb := range sp.subjectBindings {
		sp.keepAsWritten(sb)
	}
	// Wide grants go first, so that nothing is granted in a namespace that is granted everywhere,
	// and moves go last, so that nothing moves to a namespace that has it.
	for _, clusterWide := range []bool{true, false} {
		for _, sb := range sp.subjectBindings {
			if (sb.binding.Namespace == "") == clusterWide {
				sp.keepParts(sb, false)
			}
		}
	}
	for _, sb := range sp.subjectBindings {
		if sb.binding.Namespace == "" {
			sp.keepParts(sb, true)
		}
	}
	return sp.subjectBindings
}

// rank puts first the roles that can be narrowed in place, which avoids copying the others.
func (sp *subjectPlanner) rank(sb *subjectBinding) int {
	if sp.isPrivate(sb.role) {
		return 0
	}
	return 1
}

// addBinding records a binding that the plan may change, and reports one that it may not.
func (sp *subjectPlanner) addBinding(attachment access.Attachment) {
	binding, role := attachment.Binding, attachment.Role
	switch {
	case role == nil:
		if !attachment.Bound.Default {
			sp.reportLeftover(binding, fmt.Sprintf("%s is not in the input, so its permissions are unknown", binding.RoleTitle()),
				"add the file that defines the role")
		}
	case attachment.Bound.Default:
		sp.covered = sp.covered.Union(sp.granted(binding, role.Rules))
		if attachment.Bound.Subject == sp.subject && sp.grantsUnneeded(binding, role) {
			sp.reportLeftover(binding, "this is a default binding of Kubernetes, which the API server restores each time it starts", "")
		}
	case attachment.Bound.Subject != sp.subject:
		if sp.grantsUnneeded(binding, role) {
			sp.reportLeftover(binding, fmt.Sprintf("it binds %s, and the other members of that group would also lose permissions", attachment.Bound.Subject),
				"replace the group with the subjects that need the role, then run fix again")
		}
	case binding.Derived:
		if sp.grantsUnneeded(binding, role) {
			sp.reportLeftover(binding, "the binding is written as part of another kind of object, which fix does not edit",
				"leastwise needs -o yaml prints the rules to put there")
		}
	case !sp.mayChange(&binding.Meta):
		if sp.grantsUnneeded(binding, role) {
			sp.reportLeftover(binding, "the binding is in the cluster but not in the files", "add the binding to the files, or run without -f")
		}
	default:
		sp.subjectBindings = append(sp.subjectBindings, &subjectBinding{
			subject: sp.subject, binding: binding, role: role, loses: sp.grantsUnneededInSelection(binding, role),
			stays: make([][]rbac.Permission, len(role.Rules)), moves: map[string][]rbac.Rule{},
		})
		sp.reportUnselectable(binding, role)
	}
}

func (sp *subjectPlanner) reportLeftover(binding *snapshot.Binding, message, remedy string) {
	sp.plan.Left = append(sp.plan.Left, Leftover{sp.subject, binding, message, remedy})
}

func (sp *subjectPlanner) reportUnselectable(binding *snapshot.Binding, role *snapshot.Role) {
	for p := range sp.unneeded(binding, role).All() {
		if sp.options.Only.Touches(p) && !sp.options.Only.Covers(p) {
			sp.reportLeftover(binding, fmt.Sprintf("%s has the wildcard %s, and RBAC cannot exclude one resource from a wildcard", role.Title(), p.Target()),
				"run without --only")
			return
		}
	}
}

// granted returns what rules give each subject of a binding.
func (sp *subjectPlanner) granted(binding *snapshot.Binding, rules []snapshot.Rule) rbac.Set {
	var permissions []rbac.Permission
	for i := range rules {
		permissions = append(permissions, rules[i].Permissions(binding.Scope())...)
	}
	return rbac.NewSet(slices.DeleteFunc(permissions, sp.snapshot.Catalog.Inert)...)
}

func (sp *subjectPlanner) unneeded(binding *snapshot.Binding, role *snapshot.Role) rbac.Set {
	return sp.granted(binding, role.Rules).Difference(sp.keep)
}

func (sp *subjectPlanner) grantsUnneeded(binding *snapshot.Binding, role *snapshot.Role) bool {
	return slices.ContainsFunc(sp.unneeded(binding, role).Slice(), sp.options.Only.Touches)
}

func (sp *subjectPlanner) grantsUnneededInSelection(binding *snapshot.Binding, role *snapshot.Role) bool {
	return slices.ContainsFunc(sp.unneeded(binding, role).Slice(), sp.options.Only.Covers)
}

// keepAsWritten keeps the permissions that need no rewriting, even where another rule repeats them.
// A copy of a shared role need not stay as it was, and gets only what is missing.
func (sp *subjectPlanner) keepAsWritten(sb *subjectBinding) {
	var kept []rbac.Permission
	private := sp.isPrivate(sb.role)
	for i := range sb.role.Rules {
		for _, p := range sb.role.Rules[i].Permissions(rbac.ClusterWide) {
			scoped, applies := inScope(p, sb.binding.Scope())
			inert := sp.snapshot.Catalog.Inert(scoped)
			// In "every API group" there may be a namespaced resource of that name that the Catalog does not know.
			unsure := inert && p.Group == rbac.Wildcard
			if !sb.loses || unsure || !sp.options.Only.Covers(p) || private && sp.keep.Contains(scoped) {
				sb.stays[i] = append(sb.stays[i], p)
				if applies && !inert {
					kept = append(kept, scoped)
				}
			}
		}
	}
	sp.covered = sp.covered.Union(rbac.NewSet(kept...))
}

// keepParts keeps the needed parts of the other permissions, unless something else grants them:
// those in the binding's own scope or, when moving, those in a smaller one.
func (sp *subjectPlanner) keepParts(sb *subjectBinding, moving bool) {
	for i := range sb.role.Rules {
		parts := sp.granted(sb.binding, sb.role.Rules[i:i+1]).Intersect(sp.keep).Filter(func(p rbac.Permission) bool {
			return (p.Scope != sb.binding.Scope()) == moving && !sp.covered.Contains(p) && !sp.snapshot.Catalog.Inert(p)
		})
		if parts.IsEmpty() {
			continue
		}
		sp.covered = sp.covered.Union(parts)
		for namespace, kept := range byNamespace(parts) {
			if moving {
				sb.moves[namespace] = append(sb.moves[namespace], rewrite(sb.role.Rules[i].Rule, kept)...)
			} else {
				sb.stays[i] = append(sb.stays[i], kept...)
			}
		}
	}
}

// byNamespace sorts permissions by their namespace, which it takes out of them.
func byNamespace(permissions rbac.Set) map[string][]rbac.Permission {
	sorted := map[string][]rbac.Permission{}
	for p := range permissions.All() {
		sorted[p.Scope.Namespace()] = append(sorted[p.Scope.Namespace()], p.In(rbac.ClusterWide))
	}
	return sorted
}

// inScope returns p as a binding in the scope grants it, and whether it does.
func inScope(p rbac.Permission, scope rbac.Scope) (rbac.Permission, bool) {
	if p.URL != "" {
		return p, scope == rbac.ClusterWide
	}
	return p.In(scope), true
}
