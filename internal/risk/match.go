package risk

import (
	"cmp"
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// probe is one permission of one rule's pattern.
type probe struct {
	rule       *Rule
	pattern    *Pattern
	permission rbac.Permission
}

// hit is a dangerous permission that a role grants, as if it were bound cluster-wide.
type hit struct {
	*probe
	// written is the permission as the role has it, and dangerous its overlap with the probe.
	written, dangerous rbac.Permission
	// named is set where resourceNames make it less dangerous.
	named bool
	// source is the index of the role's rule.
	source int
}

// matcher compares roles with the table, each role once however often it is bound.
type matcher struct {
	probes     []*probe
	byResource map[string][]*probe
	authorizer *access.Authorizer
	hits       lists.Memo[access.Rules, []hit]
	partners   lists.Memo[partnerKey, []partnerRule]
	// namespaces are those that a pattern names.
	namespaces map[string]bool
	// wanted holds the permissions of the patterns that others are combined with.
	wanted map[*Pattern][]rbac.Permission
	// scratch and spelled are room for findHits.
	scratch []hit
	spelled []rbac.Permission
}

func newMatcher(a *access.Authorizer) *matcher {
	m := &matcher{authorizer: a, byResource: map[string][]*probe{}, wanted: map[*Pattern][]rbac.Permission{},
		namespaces: map[string]bool{snapshot.SystemNamespace: true}}
	for _, rule := range table() {
		for i := range rule.Permissions {
			pattern := &rule.Permissions[i]
			if !pattern.appliesTo(a.Snapshot.Version) {
				continue
			}
			m.namespaces[pattern.Namespace] = true
			for _, permission := range pattern.permissions() {
				p := &probe{rule, pattern, permission}
				m.probes = append(m.probes, p)
				m.byResource[permission.Resource] = append(m.byResource[permission.Resource], p)
			}
			for j := range pattern.With {
				m.wanted[&pattern.With[j]] = pattern.With[j].permissions()
			}
		}
	}
	return m
}

func (m *matcher) probesFor(resource string) []*probe {
	if strings.HasPrefix(resource, rbac.Wildcard) {
		return m.probes
	}
	return m.byResource[resource]
}

// mayHit is a quick test that avoids expanding most rules into permissions.
func (m *matcher) mayHit(rule *snapshot.Rule) bool {
	return slices.ContainsFunc(rule.Resources, func(resource string) bool {
		return slices.ContainsFunc(m.probesFor(resource), func(p *probe) bool { return rule.AllowsSomeName(p.permission.Request()) })
	})
}

// hitsIn returns the role's dangerous permissions, in the order of the table.
func (m *matcher) hitsIn(role *snapshot.Role) []hit {
	return m.hits.Get(m.authorizer.RulesOf(role), func() []hit { return slices.Clone(m.findHits(role)) })
}

// findHits returns a list that its next call overwrites.
func (m *matcher) findHits(role *snapshot.Role) []hit {
	hits := m.scratch[:0]
	for i := range role.Rules {
		source := &role.Rules[i]
		if !m.mayHit(source) {
			continue
		}
		m.spelled = source.AppendPermissions(m.spelled[:0], rbac.ClusterWide)
		for _, written := range m.spelled {
			for _, p := range m.probesFor(written.Resource) {
				if dangerous, ok := written.Intersect(p.permission); ok && usable(dangerous) {
					named := len(p.pattern.Names) == 0 && isNamed(dangerous)
					hits = append(hits, hit{p, written, dangerous, named, i})
				}
			}
		}
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return a.rule.order - b.rule.order })
	m.scratch = hits
	return hits
}

// isPersonal reports whether the hit's rank depends on the subject's name, or on its bindings in other namespaces.
func (h *hit) isPersonal() bool {
	resource := h.dangerous.BaseResource()
	return h.named && resource == "serviceaccounts" ||
		slices.ContainsFunc(h.pattern.With, func(with Pattern) bool { return with.AnyScope || resource == "namespaces" })
}

func isNamed(p rbac.Permission) bool { return p.Name != "" && p.Name != rbac.Nameless }

// usable reports whether a request for p carries a name just when p's resourceNames ask for one.
// A create by apply does carry one, but it also needs patch, which is checked separately.
func usable(p rbac.Permission) bool {
	if p.Name == "" {
		return true
	}
	switch naming := p.Naming(); {
	case naming == rbac.NamedBySelector:
		return true
	case naming.NeedsAnyName():
		return p.Name == rbac.Nameless
	default:
		return p.Name != rbac.Nameless
	}
}

// grantedPermission is a permission with the grant that gives it.
type grantedPermission struct {
	permission rbac.Permission
	grant      access.Grant
}

// combinedWith returns the subject's permissions that match one of a pattern's With entries.
func (a *auditor) combinedWith(subject rbac.Subject, permission rbac.Permission, with *Pattern) []grantedPermission {
	scope := permission.Scope.Namespace()
	if permission.BaseResource() == "namespaces" && isNamed(permission) {
		scope = permission.Name
	}
	if with.AnyScope {
		scope = ""
	}
	attachments := a.authorizer.AttachmentsIn(a.snapshot.User(subject), scope)
	if scope == "" {
		attachments = a.authorizer.Attachments(a.snapshot.User(subject))
	}
	var held []grantedPermission
	for _, attachment := range attachments {
		for _, partner := range a.matcher.partnersIn(attachment.Role, with) {
			wanted := partner.wanted.In(rbac.InNamespace(cmp.Or(scope, attachment.Binding.Namespace)))
			if wanted.Resource == permission.Resource {
				wanted.Name = permission.Name
			}
			grant := attachment.Grant(&attachment.Role.Rules[partner.source])
			for _, both := range partner.overlaps(wanted) {
				if usable(both) && (with.AnyName || len(grant.Rule.ResourceNames) == 0 || !isNamed(both)) && a.takesEffect(subject, both) {
					held = append(held, grantedPermission{both, grant})
				}
			}
		}
	}
	return held
}

type partnerKey struct {
	rules access.Rules
	with  *Pattern
}

// partnerRule is a role's rule that allows one permission of a With entry, at least for some names.
type partnerRule struct {
	source int
	wanted rbac.Permission
	// granted is nil if the rule allows every name.
	granted *rbac.Set
}

func (p partnerRule) overlaps(wanted rbac.Permission) []rbac.Permission {
	if p.granted == nil {
		return []rbac.Permission{wanted}
	}
	return p.granted.Within(wanted).Slice()
}

func (m *matcher) partnersIn(role *snapshot.Role, with *Pattern) []partnerRule {
	if role == nil {
		return nil
	}
	return m.partners.Get(partnerKey{m.authorizer.RulesOf(role), with}, func() (found []partnerRule) {
		for i := range role.Rules {
			for _, wanted := range m.wanted[with] {
				if !role.Rules[i].AllowsSomeName(wanted.Request()) {
					continue
				}
				if found = append(found, partnerRule{source: i, wanted: wanted}); len(role.Rules[i].ResourceNames) > 0 {
					found[len(found)-1].granted = &m.authorizer.RuleSets(role)[i]
				}
			}
		}
		return found
	})
}

// takesEffect reports whether a real request can use the permission, and admission lets it.
func (a *auditor) takesEffect(subject rbac.Subject, p rbac.Permission) bool {
	return !a.snapshot.Catalog.Inert(p) && (!subject.IsKubelet() || !a.authorizer.CancelledForNodes(p))
}
