package narrow

import (
	"cmp"
	"fmt"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// A use is one binding as it serves one subject that is being narrowed. Its permissions have no
// namespace, as in a role.
type use struct {
	subject rbac.Subject
	binding *snapshot.Binding
	role    *snapshot.Role
	// stays holds what each of role.Rules must go on granting through this binding.
	stays [][]rbac.Permission
	// moves holds, by namespace, what a cluster-wide binding need grant only there.
	moves map[string][]rbac.Rule
	// gains is what moves here from a cluster-wide use.
	gains []rbac.Rule
	// loses is set when the binding gives the subject something that it can do without.
	loses bool
}

func (u *use) changes() bool { return u.loses || len(u.gains) > 0 }

func (u *use) isEmpty() bool {
	return len(u.gains) == 0 && !slices.ContainsFunc(u.stays, func(kept []rbac.Permission) bool { return len(kept) > 0 })
}

// rules returns what takes the place of each of role.Rules.
func (u *use) rules() [][]rbac.Rule {
	rules := make([][]rbac.Rule, len(u.stays))
	for i, kept := range u.stays {
		rules[i] = rewrite(u.role.Rules[i].Rule, kept)
	}
	if len(u.gains) > 0 {
		last := len(rules) - 1
		rules[last] = append(rules[last], u.gains...)
	}
	return rules
}

// A division shares out what one subject keeps among its bindings.
type division struct {
	*planner
	subject rbac.Subject
	keep    rbac.Set
	uses    []*use
	// covered is what the subject is already sure to keep.
	covered rbac.Set
}

// divide decides what each of a subject's bindings must go on granting.
func (p *planner) divide(goal Goal) []*use {
	d := &division{planner: p, subject: goal.Subject}
	d.keep = d.practical(goal.Keep)
	for _, attachment := range p.authorizer.Attachments(goal.Subject.User(goal.Groups...)) {
		d.admit(attachment)
	}
	slices.SortStableFunc(d.uses, func(a, b *use) int { return cmp.Compare(d.rank(a), d.rank(b)) })
	for _, u := range d.uses {
		d.keepAsWritten(u)
	}
	// Wide grants go first, so that nothing is granted in a namespace that is held everywhere,
	// and moves go last, so that nothing moves to a namespace that has it.
	for _, clusterWide := range []bool{true, false} {
		for _, u := range d.uses {
			if (u.binding.Namespace == "") == clusterWide {
				d.keepParts(u, false)
			}
		}
	}
	for _, u := range d.uses {
		if u.binding.Namespace == "" {
			d.keepParts(u, true)
		}
	}
	return d.uses
}

// rank puts first the roles that can be narrowed where they stand, which spares a copy of the others.
func (d *division) rank(u *use) int {
	if d.isPrivate(u.role) {
		return 0
	}
	return 1
}

// admit makes a use of a binding that the plan may change, and reports one that it may not.
func (d *division) admit(attachment access.Attachment) {
	binding, role := attachment.Binding, attachment.Role
	switch {
	case role == nil:
		if !attachment.Bound.Default {
			d.leave(binding, fmt.Sprintf("%s is not in the input, so its permissions are unknown", binding.RoleTitle()),
				"add the file that defines the role")
		}
	case attachment.Bound.Default:
		d.covered = d.covered.Union(d.granted(binding, role.Rules))
		if attachment.Bound.Subject == d.subject && d.exceeds(binding, role) {
			d.leave(binding, "this is a default binding of Kubernetes, which the API server restores each time it starts", "")
		}
	case attachment.Bound.Subject != d.subject:
		if d.exceeds(binding, role) {
			d.leave(binding, fmt.Sprintf("it binds %s, and the other members of that group would also lose permissions", attachment.Bound.Subject),
				"replace the group with the subjects that need the role, then run fix again")
		}
	case !d.owns(&binding.Meta):
		if d.exceeds(binding, role) {
			d.leave(binding, "the binding is in the cluster but not in the files", "add the binding to the files, or run without -f")
		}
	default:
		d.uses = append(d.uses, &use{
			subject: d.subject, binding: binding, role: role, loses: d.exceedsInSelection(binding, role),
			stays: make([][]rbac.Permission, len(role.Rules)), moves: map[string][]rbac.Rule{},
		})
		d.reportUnselectable(binding, role)
	}
}

func (d *division) leave(binding *snapshot.Binding, message, remedy string) {
	d.plan.Left = append(d.plan.Left, Leftover{d.subject, binding, message, remedy})
}

func (d *division) reportUnselectable(binding *snapshot.Binding, role *snapshot.Role) {
	for p := range d.surplus(binding, role).All() {
		if d.options.Only.Touches(p) && !d.options.Only.Covers(p) {
			d.leave(binding, fmt.Sprintf("%s has the wildcard %s, and RBAC cannot exclude one resource from a wildcard", role.Title(), p.Target()),
				"run without --only")
			return
		}
	}
}

// granted returns what rules give each subject of a binding.
func (d *division) granted(binding *snapshot.Binding, rules []snapshot.Rule) rbac.Set {
	var permissions []rbac.Permission
	for i := range rules {
		permissions = append(permissions, rules[i].Permissions(binding.Scope())...)
	}
	return rbac.NewSet(slices.DeleteFunc(permissions, d.snapshot.Catalog.Inert)...)
}

func (d *division) surplus(binding *snapshot.Binding, role *snapshot.Role) rbac.Set {
	return d.granted(binding, role.Rules).Difference(d.keep)
}

func (d *division) exceeds(binding *snapshot.Binding, role *snapshot.Role) bool {
	return slices.ContainsFunc(d.surplus(binding, role).Slice(), d.options.Only.Touches)
}

func (d *division) exceedsInSelection(binding *snapshot.Binding, role *snapshot.Role) bool {
	return slices.ContainsFunc(d.surplus(binding, role).Slice(), d.options.Only.Covers)
}

// keepAsWritten keeps the permissions that need no rewriting, even where another rule repeats them.
// A copy of a shared role has no such claim to stay as it was, and gets only what is lacking.
func (d *division) keepAsWritten(u *use) {
	var kept []rbac.Permission
	private := d.isPrivate(u.role)
	for i := range u.role.Rules {
		for _, p := range u.role.Rules[i].Permissions(rbac.ClusterWide) {
			scoped, applies := inScope(p, u.binding.Namespace)
			inert := d.snapshot.Catalog.Inert(scoped)
			// In "every API group" there may be a namespaced resource of that name that the catalogue lacks.
			unsure := inert && p.Group == rbac.Wildcard
			if !u.loses || unsure || !d.options.Only.Covers(p) || private && d.keep.Contains(scoped) {
				u.stays[i] = append(u.stays[i], p)
				if applies && !inert {
					kept = append(kept, scoped)
				}
			}
		}
	}
	d.covered = d.covered.Union(rbac.NewSet(kept...))
}

// keepParts keeps the needed parts of the other permissions, unless something else grants them:
// those in the binding's own scope or, when moving, those in a smaller one.
func (d *division) keepParts(u *use, moving bool) {
	for i := range u.role.Rules {
		parts := d.granted(u.binding, u.role.Rules[i:i+1]).Intersect(d.keep).Filter(func(p rbac.Permission) bool {
			return (p.Scope != u.binding.Scope()) == moving && !d.covered.Contains(p) && !d.snapshot.Catalog.Inert(p)
		})
		if parts.IsEmpty() {
			continue
		}
		d.covered = d.covered.Union(parts)
		for namespace, kept := range byNamespace(parts) {
			if moving {
				u.moves[namespace] = append(u.moves[namespace], rewrite(u.role.Rules[i].Rule, kept)...)
			} else {
				u.stays[i] = append(u.stays[i], kept...)
			}
		}
	}
}

// byNamespace sorts permissions by their namespace, which it takes out of them.
func byNamespace(permissions rbac.Set) map[string][]rbac.Permission {
	sorted := map[string][]rbac.Permission{}
	for p := range permissions.All() {
		unscoped, _ := inScope(p, "")
		sorted[p.Scope.Namespace()] = append(sorted[p.Scope.Namespace()], unscoped)
	}
	return sorted
}

// inScope returns p as a binding in the namespace grants it, and whether it does.
func inScope(p rbac.Permission, namespace string) (rbac.Permission, bool) {
	if p.URL != "" {
		return p, namespace == ""
	}
	p.Scope = rbac.InNamespace(namespace)
	return p, true
}
