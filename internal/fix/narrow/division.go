package narrow

import (
	"maps"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// A division says what each rule of a role must go on granting through a binding. It never changes, so the
// bindings that grant the same to subjects with the same needs share one. Its permissions have no namespace.
type division struct {
	written []snapshot.Rule
	stays   [][]rbac.Permission
	// moves holds, by namespace, what a cluster-wide binding need grant only there.
	moves map[string][]rbac.Rule
	// added is what the step that made this division keeps, in the scopes of the first binding that took it.
	added rbac.Set

	// rewritten is made when it is first asked for.
	rewritten *rewritten
}

// rewritten is what takes the place of a role's rules.
type rewritten struct {
	byRule [][]rbac.Rule
	// flat has them in one list, and key is the same for the same byRule.
	flat []rbac.Rule
	key  lists.Key
}

func newRewritten(byRule [][]rbac.Rule) *rewritten {
	var key []byte
	for _, rules := range byRule {
		for i := range rules {
			key = rules[i].AppendKey(append(key, 1))
		}
		key = append(key, 0)
	}
	return &rewritten{byRule, slices.Concat(byRule...), lists.Key{}.With(string(key))}
}

func (d *division) rules() *rewritten {
	if d.rewritten == nil {
		byRule := make([][]rbac.Rule, len(d.stays))
		for i, kept := range d.stays {
			byRule[i] = rewrite(d.written[i].Rule, kept)
		}
		d.rewritten = newRewritten(byRule)
	}
	return d.rewritten
}

// stepKey holds all that a step of dividing depends on.
type stepKey struct {
	like                   access.Likeness
	before                 *division
	loses, private, moving bool
	keep, covered          lists.Key
}

// take gives the binding the division that a step leads to.
func (sp *subjectPlanner) take(sb *subjectBinding, key stepKey, step func() *division) {
	key.like = sp.authorizer.Likeness(sb.attachment)
	sb.division = sp.divisions.Get(key, step)
	if sb.binding.Namespace != "" {
		sp.cover(sb.division.added.In(sb.binding.Scope()))
	} else {
		sp.cover(sb.division.added)
	}
}

// keepAsWritten keeps the permissions that need no rewriting, even where another rule repeats them.
// A copy of a shared role need not stay as it was, and gets only what is missing.
func (sp *subjectPlanner) keepAsWritten(sb *subjectBinding) {
	scope := sb.binding.Scope()
	key := stepKey{loses: sb.loses, private: sp.isPrivate(sb.role)}
	if key.private {
		written := sp.authorizer.RoleSet(sb.role)
		key.keep = written.In(scope).Union(written.At(rbac.NonResource)).Intersect(sp.keep).KeyFor(scope)
	}
	sp.take(sb, key, func() *division {
		d := &division{written: sb.role.Rules, stays: make([][]rbac.Permission, len(sb.role.Rules))}
		var kept []rbac.Permission
		for i := range sb.role.Rules {
			for _, p := range sb.role.Rules[i].Permissions(rbac.ClusterWide) {
				scoped, applies := inScope(p, scope)
				inert := sp.snapshot.Catalog.Inert(scoped)
				// In "every API group" there may be a namespaced resource of that name that the Catalog does not know.
				unsure := inert && p.Group == rbac.Wildcard
				if !sb.loses || unsure || !sp.options.Only.Covers(p) || key.private && sp.keep.Contains(scoped) {
					d.stays[i] = append(d.stays[i], p)
					if applies && !inert {
						kept = append(kept, scoped)
					}
				}
			}
		}
		d.added = rbac.NewSet(kept...)
		return d
	})
}

// keepParts keeps the needed parts of the other permissions, unless something else grants them:
// those in the binding's own scope or, when moving, those in a smaller one.
func (sp *subjectPlanner) keepParts(sb *subjectBinding, moving bool) {
	scope, granted := sb.binding.Scope(), sp.authorizer.Granted(sb.attachment)
	wanted, covered := granted.Intersect(sp.keep), sp.covered[rbac.ClusterWide].Union(sp.covered[scope])
	if moving {
		covered = rbac.Union(slices.Collect(maps.Values(sp.covered))...)
	}
	if covered.ContainsAll(wanted) {
		return
	}
	key := stepKey{before: sb.division, moving: moving, keep: wanted.KeyFor(scope), covered: granted.Intersect(covered).KeyFor(scope)}
	sp.take(sb, key, func() *division {
		d := &division{written: sb.role.Rules, stays: slices.Clone(sb.division.stays), moves: map[string][]rbac.Rule{}}
		var added []rbac.Set
		for i := range sb.role.Rules {
			parts := rbac.NewSet(sp.authorizer.Effective(sb.attachment.Grant(&sb.role.Rules[i]))...).Intersect(sp.keep).Filter(func(p rbac.Permission) bool {
				return (p.Scope != scope) == moving && !covered.Contains(p) && !sp.snapshot.Catalog.Inert(p)
			})
			covered, added = covered.Union(parts), append(added, parts)
			for namespace, kept := range byNamespace(parts) {
				if moving {
					d.moves[namespace] = append(d.moves[namespace], rewrite(sb.role.Rules[i].Rule, kept)...)
				} else {
					d.stays[i] = slices.Concat(d.stays[i], kept)
				}
			}
		}
		d.added = rbac.Union(added...)
		return d
	})
	sb.moves = maps.Clone(sb.division.moves)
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
