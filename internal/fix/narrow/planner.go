package narrow

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

type planner struct {
	roleUsage
	authorizer *access.Authorizer
	snapshot   *snapshot.Snapshot
	options    Options
	narrowed   map[rbac.Subject]bool
	// touched and selected apply Options.Only.
	touched, selected *rbac.Rewrite
	private           lists.Memo[*snapshot.Role, bool]
	soleSubjects      lists.Memo[*snapshot.Role, rbac.Subject]
	divisions         lists.Memo[stepKey, *division]

	plan    Plan
	removed map[*snapshot.Binding][]rbac.Subject
	// taken holds the names given to new objects.
	taken map[objectName]bool
}

// New plans the change that takes from each goal's subject whatever it need not keep. Goals name
// different subjects. Planning again from the result yields an empty plan.
func New(ctx context.Context, a *access.Authorizer, goals []Goal, options Options) (*Plan, error) {
	p := &planner{
		roleUsage: newRoleUsage(a.Snapshot), authorizer: a, snapshot: a.Snapshot, options: options,
		narrowed: map[rbac.Subject]bool{}, removed: map[*snapshot.Binding][]rbac.Subject{}, taken: map[objectName]bool{},
		touched: rbac.NewFilter(options.Only.Touches), selected: rbac.NewFilter(options.Only.Covers),
	}
	for _, goal := range goals {
		p.narrowed[goal.Subject] = true
	}
	byRole := map[*snapshot.Role][]*subjectBinding{}
	for _, goal := range slices.SortedFunc(slices.Values(goals), func(a, b Goal) int { return a.Subject.Compare(b.Subject) }) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if goal.Remove {
			p.planRemoval(goal.Subject)
			continue
		}
		subjectBindings := p.planSubject(goal)
		p.moveToExistingRoles(subjectBindings)
		for _, sb := range subjectBindings {
			byRole[sb.role] = append(byRole[sb.role], sb)
		}
	}
	for _, role := range p.snapshot.Roles {
		if subjectBindings := byRole[role]; slices.ContainsFunc(subjectBindings, (*subjectBinding).changes) {
			p.planRole(role, subjectBindings)
		}
	}
	p.planBindings()
	p.nameOffers()
	slices.SortFunc(p.plan.Roles, func(a, b RoleChange) int { return a.Role.Ref().Compare(b.Role.Ref()) })
	return &p.plan, nil
}

// moveToExistingRoles puts what leaves a ClusterRole into the subject's own Role of the same name,
// as Kubebuilder lays roles out and as an earlier fix leaves them.
func (p *planner) moveToExistingRoles(subjectBindings []*subjectBinding) {
	for _, from := range subjectBindings {
		for i := 0; i < len(subjectBindings) && len(from.moves) > 0; i++ {
			to := subjectBindings[i]
			moved := from.moves[to.role.Namespace]
			if len(moved) > 0 && to.role.Name == from.role.Name && len(to.role.Rules) > 0 && p.isPrivate(to.role) && p.isBoundOnlyTo(to.role, to.subject) {
				to.gains = append(to.gains, moved...)
				delete(from.moves, to.role.Namespace)
			}
		}
	}
}

// isBoundOnlyTo takes one of the subjects that the role is bound to.
func (p *planner) isBoundOnlyTo(role *snapshot.Role, subject rbac.Subject) bool {
	return subject == p.soleSubjects.Get(role, func() rbac.Subject {
		isShared := slices.ContainsFunc(p.bindings[role], func(binding *snapshot.Binding) bool {
			return slices.ContainsFunc(binding.Subjects, func(bound snapshot.BoundSubject) bool { return bound.Subject != subject })
		})
		if isShared {
			return rbac.Subject{}
		}
		return subject
	})
}

// planRole narrows a role for the subject bindings that keep it, and gives the others roles of their own.
func (p *planner) planRole(role *snapshot.Role, subjectBindings []*subjectBinding) {
	var staying []*subjectBinding
	if p.isPrivate(role) {
		staying = chooseStaying(role, subjectBindings)
	}
	if len(staying) > 0 && staying[0].changes() && !p.editInPlace(staying[0]) {
		staying = nil
	}
	inUse, stays := !p.isPrivate(role), lists.SetOf(staying)
	for _, sb := range subjectBindings {
		if !sb.changes() || stays[sb] {
			inUse = true
		} else {
			p.removed[sb.binding] = append(p.removed[sb.binding], sb.subject)
			p.add(sb, sb.binding.Namespace, sb.rules().flat)
		}
		for _, namespace := range slices.Sorted(maps.Keys(sb.moves)) {
			p.add(sb, namespace, sb.moves[namespace])
		}
	}
	// A binding that is left standing, with no subjects, still refers to the role.
	referred := slices.ContainsFunc(p.bindings[role], func(b *snapshot.Binding) bool { return b.BuiltIn || len(b.Subjects) == 0 })
	if !inUse && !referred && len(role.Aggregation) == 0 {
		p.plan.Roles = append(p.plan.Roles, RoleChange{Role: role, Delete: true})
	}
}

// chooseStaying chooses the subject bindings that keep a private role. All of them need the same rules.
func chooseStaying(role *snapshot.Role, subjectBindings []*subjectBinding) []*subjectBinding {
	if i := slices.IndexFunc(subjectBindings, func(sb *subjectBinding) bool { return !sb.changes() }); i >= 0 {
		return subjectBindings[i : i+1]
	}
	var best []*subjectBinding
	var bestScore int
	byRules := lists.GroupBy(subjectBindings, func(sb *subjectBinding) lists.Key { return sb.rules().key })
	for _, key := range byRules.Keys {
		alike := byRules.Items[key]
		if len(alike[0].rules().flat) == 0 {
			continue
		}
		if score := priority(alike, role); best == nil || cmp.Or(cmp.Compare(score, bestScore), cmp.Compare(len(alike), len(best))) > 0 {
			best, bestScore = alike, score
		}
	}
	return best
}

// priority is highest for cluster-wide bindings, and then for a subject that the role is named after.
func priority(subjectBindings []*subjectBinding, role *snapshot.Role) int {
	score := 0
	if slices.ContainsFunc(subjectBindings, func(sb *subjectBinding) bool { return sb.binding.Namespace == "" }) {
		score += 2
	}
	if slices.ContainsFunc(subjectBindings, func(sb *subjectBinding) bool { return strings.Contains(role.Name, sb.subject.Name) }) {
		score++
	}
	return score
}

// editInPlace narrows sb's role where its rules are written, which under aggregation is in
// other roles. It plans nothing and reports false if that would affect another subject.
func (p *planner) editInPlace(sb *subjectBinding) bool {
	rules := sb.rules().byRule
	if len(sb.role.Aggregation) == 0 {
		if change := (RoleChange{Role: sb.role, Rules: rules}); change.changesAny() {
			p.plan.Roles = append(p.plan.Roles, change)
		}
		return true
	}
	replacements := map[string][]rbac.Rule{}
	for i, rule := range slices.Backward(sb.role.Rules) {
		replacements[rule.Key()] = rules[i]
	}
	var changes []RoleChange
	for _, role := range append([]*snapshot.Role{sb.role}, sb.role.Sources...) {
		change := RoleChange{Role: role}
		for _, rule := range role.Written {
			replacement, inForce := replacements[rule.Key()]
			if !inForce && role != sb.role {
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
		if !p.servesOnly(role, sb.role) {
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
			isRemoved := lists.SetOf(removed)
			stays := func(bound snapshot.BoundSubject) bool { return !isRemoved[bound.Subject] }
			p.plan.Bindings = append(p.plan.Bindings, BindingChange{
				Binding: binding, Remove: removed, Delete: !binding.BuiltIn && !slices.ContainsFunc(binding.Subjects, stays),
			})
		}
	}
}
