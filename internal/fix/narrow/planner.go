package narrow

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

type planner struct {
	sharing
	authorizer *access.Authorizer
	snapshot   *snapshot.Snapshot
	options    Options
	narrowed   map[rbac.Subject]bool

	plan    Plan
	removed map[*snapshot.Binding][]rbac.Subject
	// taken holds the names given to new objects.
	taken map[objectName]bool
}

// New plans the change that takes from each goal's subject whatever it need not keep. Goals name
// different subjects, none of them a group. Planning again from the result yields an empty plan.
func New(ctx context.Context, a *access.Authorizer, goals []Goal, options Options) (*Plan, error) {
	p := &planner{
		sharing: newSharing(a.Snapshot), authorizer: a, snapshot: a.Snapshot, options: options,
		narrowed: map[rbac.Subject]bool{}, removed: map[*snapshot.Binding][]rbac.Subject{}, taken: map[objectName]bool{},
	}
	for _, goal := range goals {
		p.narrowed[goal.Subject] = true
	}
	usesOf := map[*snapshot.Role][]*use{}
	for _, goal := range slices.SortedFunc(slices.Values(goals), func(a, b Goal) int { return a.Subject.Compare(b.Subject) }) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		uses := p.divide(goal)
		p.moveToExistingRoles(uses)
		for _, u := range uses {
			usesOf[u.role] = append(usesOf[u.role], u)
		}
	}
	for _, role := range p.snapshot.Roles {
		if uses := usesOf[role]; slices.ContainsFunc(uses, (*use).changes) {
			p.planRole(role, uses)
		}
	}
	p.planBindings()
	slices.SortFunc(p.plan.Roles, func(a, b RoleChange) int { return a.Role.Ref().Compare(b.Role.Ref()) })
	return &p.plan, nil
}

// moveToExistingRoles puts what leaves a ClusterRole into the subject's own Role of the same name,
// as Kubebuilder lays roles out and as an earlier fix leaves them.
func (p *planner) moveToExistingRoles(uses []*use) {
	for _, from := range uses {
		for _, to := range uses {
			moved := from.moves[to.role.Namespace]
			if len(moved) > 0 && to.role.Name == from.role.Name && len(to.role.Rules) > 0 && p.isPrivate(to.role) && p.isBoundOnlyTo(to.role, to.subject) {
				to.gains = append(to.gains, moved...)
				delete(from.moves, to.role.Namespace)
			}
		}
	}
}

func (p *planner) isBoundOnlyTo(role *snapshot.Role, subject rbac.Subject) bool {
	return !slices.ContainsFunc(p.bindings[role], func(binding *snapshot.Binding) bool {
		return slices.ContainsFunc(binding.Subjects, func(bound snapshot.BoundSubject) bool { return bound.Subject != subject })
	})
}

// planRole narrows a role for the uses that stay with it, and gives the others roles of their own.
func (p *planner) planRole(role *snapshot.Role, uses []*use) {
	var staying []*use
	if p.isPrivate(role) {
		staying = keepers(role, uses)
	}
	if len(staying) > 0 && staying[0].changes() && !p.editInPlace(staying[0]) {
		staying = nil
	}
	inUse := !p.isPrivate(role)
	for _, u := range uses {
		if !u.changes() || slices.Contains(staying, u) {
			inUse = true
		} else {
			p.removed[u.binding] = append(p.removed[u.binding], u.subject)
			p.add(u, u.binding.Namespace, slices.Concat(u.rules()...))
		}
		for _, namespace := range slices.Sorted(maps.Keys(u.moves)) {
			p.add(u, namespace, u.moves[namespace])
		}
	}
	// A binding that is left standing, with no subjects, still refers to the role.
	referred := slices.ContainsFunc(p.bindings[role], func(b *snapshot.Binding) bool { return b.BuiltIn || len(b.Subjects) == 0 })
	if !inUse && !referred && len(role.Aggregation) == 0 {
		p.plan.Roles = append(p.plan.Roles, RoleChange{Role: role, Delete: true})
	}
}

// keepers chooses the uses that a private role goes on serving. All of them want the same rules.
func keepers(role *snapshot.Role, uses []*use) []*use {
	var best []*use
	for _, u := range uses {
		if !u.changes() {
			return []*use{u}
		}
		if u.isEmpty() {
			continue
		}
		wanted := u.rules()
		alike := slices.DeleteFunc(slices.Clone(uses), func(other *use) bool { return !sameRules(other.rules(), wanted) })
		if best == nil || cmp.Or(cmp.Compare(claim(alike, role), claim(best, role)), cmp.Compare(len(alike), len(best))) > 0 {
			best = alike
		}
	}
	return best
}

// claim is highest for uses that are cluster-wide, and then for a subject that the role is named after.
func claim(uses []*use, role *snapshot.Role) int {
	score := 0
	if slices.ContainsFunc(uses, func(u *use) bool { return u.binding.Namespace == "" }) {
		score += 2
	}
	if slices.ContainsFunc(uses, func(u *use) bool { return strings.Contains(role.Name, u.subject.Name) }) {
		score++
	}
	return score
}

func sameRules(a, b [][]rbac.Rule) bool {
	return slices.EqualFunc(a, b, func(x, y []rbac.Rule) bool {
		return slices.EqualFunc(x, y, func(r, s rbac.Rule) bool { return r.Equal(&s) })
	})
}

// editInPlace narrows the use's role where its rules are written, which under aggregation is in
// other roles. It plans nothing and reports false if that would reach someone else.
func (p *planner) editInPlace(u *use) bool {
	rules := u.rules()
	if len(u.role.Aggregation) == 0 {
		if change := (RoleChange{Role: u.role, Rules: rules}); change.changesAny() {
			p.plan.Roles = append(p.plan.Roles, change)
		}
		return true
	}
	replacements := map[string][]rbac.Rule{}
	for i, rule := range slices.Backward(u.role.Rules) {
		replacements[rule.Key()] = rules[i]
	}
	var changes []RoleChange
	for _, role := range append([]*snapshot.Role{u.role}, u.role.Sources...) {
		change := RoleChange{Role: role}
		for _, rule := range role.Written {
			replacement, inForce := replacements[rule.Key()]
			if !inForce && role != u.role {
				// An aggregating role's own rules would come back into force if its sources were emptied.
				return false
			}
			if !inForce {
				replacement = []rbac.Rule{rule.Rule}
			}
			change.Rules = append(change.Rules, replacement)
		}
		if !change.changesAny() {
			continue
		}
		if !p.servesOnly(role, u.role) {
			return false
		}
		changes = append(changes, change)
	}
	p.plan.Roles = append(p.plan.Roles, changes...)
	return true
}

func (p *planner) planBindings() {
	for _, binding := range p.snapshot.Bindings {
		if removed := p.removed[binding]; removed != nil {
			stays := func(bound snapshot.BoundSubject) bool { return !slices.Contains(removed, bound.Subject) }
			p.plan.Bindings = append(p.plan.Bindings, BindingChange{
				Binding: binding, Remove: removed, Delete: !binding.BuiltIn && !slices.ContainsFunc(binding.Subjects, stays),
			})
		}
	}
}
