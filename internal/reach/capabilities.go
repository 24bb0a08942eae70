package reach

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// match is an ability that a rule grants, wherever its role is bound.
type match struct {
	ability *ability
	rule    *snapshot.Rule
	// permission is the request that the rule allows, with one of its resourceNames.
	permission rbac.Permission
}

type matchKey struct {
	role    *snapshot.Role
	kubelet bool
}

// usedGrant is a match together with the grant that gives it.
type usedGrant struct {
	*match
	grant     access.Grant
	namespace string
}

// ownCapability is a capability that one identity has by itself.
type ownCapability struct {
	capability
	how *move
}

// matchesOf looks through a role once. A kubelet has less of it, because of NodeRestriction.
func (b *builder) matchesOf(role *snapshot.Role, kubelet bool) []match {
	key := matchKey{role, kubelet}
	found, ok := b.matches[key]
	if !ok {
		found = b.findMatches(key, func(*ability, rbac.Request) bool { return true })
		b.matches[key] = found
	}
	return found
}

// findMatches returns, for each rule and ability, the first of the requests that count.
func (b *builder) findMatches(key matchKey, counts func(*ability, rbac.Request) bool) []match {
	if key.role == nil {
		return nil
	}
	var found []match
	for i := range key.role.Rules {
		rule := &key.role.Rules[i]
		for _, able := range b.known.candidates(&rule.Rule) {
			for _, request := range able.requests {
				if allows(&rule.Rule, request) && (!key.kubelet || b.allowedForKubelets(able, request)) && counts(able, request) {
					found = append(found, namedMatches(able, rule, request)...)
					break
				}
			}
		}
	}
	return found
}

func allows(rule *rbac.Rule, request rbac.Request) bool {
	return rule.AllowsSomeName(request) && (request.Naming() != rbac.NeverNamed || rule.Allows(request)) && !needsNoImpersonation(rule, request)
}

func (b *builder) allowedForKubelets(able *ability, request rbac.Request) bool {
	return b.authorizer.Options.NoNodeRestriction || !able.notForKubelets && !b.authorizer.CancelledForNodes(request.Permission())
}

func namedMatches(able *ability, rule *snapshot.Rule, request rbac.Request) []match {
	// The name "" allows the requests that carry none: a POST, or a list.
	nameless := request.Naming() != rbac.AlwaysNamed || able.names == namesNotAllowed
	if len(rule.ResourceNames) == 0 || nameless && rule.Allows(request) {
		return []match{{able, rule, request.Permission()}}
	}
	var found []match
	for _, request.Name = range rule.ResourceNames {
		if request.Name != "" && able.names != namesNotAllowed && (able.only == nil || slices.Contains(able.only, request.Name)) {
			found = append(found, match{able, rule, request.Permission()})
		}
	}
	return found
}

// boundRole is a role and the scope in which it is bound.
type boundRole struct {
	role    *snapshot.Role
	boundIn rbac.Scope
	kubelet bool
	grant   func(*snapshot.Rule) access.Grant
	// allowing returns the same identity's grants for another request.
	allowing func(rbac.Request) []access.Grant
}

func (b *builder) capabilitiesOf(h boundRole) []ownCapability {
	return b.capabilitiesFrom(b.matchesOf(h.role, h.kubelet), h)
}

func (b *builder) capabilitiesFrom(matches []match, h boundRole) []ownCapability {
	return b.appendCapabilities(nil, matches, h)
}

func (b *builder) appendCapabilities(owned []ownCapability, matches []match, h boundRole) []ownCapability {
	owned = slices.Grow(owned, len(matches))
	for i := range matches {
		m := &matches[i]
		within, ok := b.scopeOf(m, h.boundIn)
		if !ok || !b.hasTargets(m.ability, within) {
			continue
		}
		used := usedGrant{m, h.grant(m.rule), h.boundIn.Namespace()}
		how := &move{uses: []usedGrant{used}, assumption: b.admission.byPolicy(m.permission)}
		if m.permission.Name == "" || m.permission.Naming() != rbac.NamedByApply {
			owned = append(owned, ownCapability{capability{m.ability, within}, how})
			continue
		}
		for _, second := range createsByName(used, h) {
			owned = append(owned, ownCapability{capability{m.ability, within}, how.and(&move{uses: []usedGrant{second}})})
		}
	}
	return owned
}

// createsByName returns the grants that make a create with resourceNames usable. A POST carries no
// name, so it needs an apply, or for roles and bindings a PUT.
func createsByName(creates usedGrant, h boundRole) []usedGrant {
	verbs := []string{"patch"}
	if creates.permission.Group == rbac.APIGroup {
		verbs = write
	}
	var found []usedGrant
	for _, verb := range verbs {
		permission := creates.permission
		permission.Verb = verb
		request := permission.Request()
		request.Namespace = creates.namespace
		for _, grant := range h.allowing(request) {
			found = append(found, usedGrant{&match{creates.ability, grant.Rule, permission}, grant, creates.namespace})
		}
	}
	return found
}

func (b *builder) scopeOf(m *match, boundIn rbac.Scope) (scope, bool) {
	if boundIn != rbac.ClusterWide && m.ability.clusterWide {
		return scope{}, false
	}
	within, name := scope{namespace: boundIn.Namespace()}, m.permission.Name
	switch m.ability.names {
	case namesLimitObject:
		within.name = name
	case namesLimitRole:
		within.role = name
	case namesLimitNamespace:
		return within.intersect(scope{namespace: name})
	case namesIgnored, namesNotAllowed:
	}
	return m.ability.narrow(within), true
}

// and returns a move that takes both.
func (m *move) and(other *move) *move {
	both := move{uses: slices.Concat(m.uses, other.uses), clause: m.clause, assumption: m.assumption}
	if other.assumption == m.assumption {
		return &both
	}
	return both.assuming(other.assumption)
}

// combine adds to an identity's own capabilities the results of pairing them, also with those of its groups.
func (b *builder) combine(own, inherited []ownCapability) []ownCapability {
	if len(own) == 0 || len(own)+len(inherited) == 1 && own[0].shareable == nil {
		return own
	}
	held := map[*ability]bool{}
	for _, list := range [...][]ownCapability{own, inherited} {
		for i := range list {
			held[list[i].ability] = true
		}
	}
	for _, p := range b.known.pairs {
		if held[p.first] && held[p.second] {
			results := slices.Concat(p.apply(own, own), p.apply(inherited, own), p.apply(own, inherited))
			own = append(own, slices.DeleteFunc(results, func(h ownCapability) bool { return !b.hasTargets(h.ability, h.scope) })...)
			held[p.result] = true
		}
	}
	return own
}

func includesAbility(owned []ownCapability, able *ability) bool {
	return slices.ContainsFunc(owned, func(h ownCapability) bool { return h.ability == able })
}

// apply pairs the first halves in one list with the second halves in another.
func (p pair) apply(firsts, seconds []ownCapability) []ownCapability {
	if !includesAbility(firsts, p.first) || !includesAbility(seconds, p.second) {
		return nil
	}
	var index scopeIndex[*move]
	for _, second := range seconds {
		if second.ability == p.second {
			index.add(second.scope, second.how)
		}
	}
	var results []ownCapability
	for _, first := range firsts {
		if first.ability != p.first {
			continue
		}
		index.eachOverlap(first.scope, func(second *move, both scope) {
			if !p.clusterWide || both.namespace == "" {
				how := first.how.and(second)
				how.clause = p.clause
				results = append(results, ownCapability{capability{p.result, p.result.narrow(both)}, how})
			}
		})
	}
	return results
}
