package risk

import (
	"slices"
	"strings"

	"leastwise/internal/access"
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
	named  bool
	source *snapshot.Rule
}

// matcher compares roles with the table, each role once however often it is bound.
type matcher struct {
	probes     []*probe
	byResource map[string][]*probe
	hits       map[*snapshot.Role][]hit
	// wanted holds the permissions of the patterns that others are combined with.
	wanted  map[*Pattern][]rbac.Permission
	scratch []hit
}

func newMatcher(version snapshot.Version) *matcher {
	m := &matcher{byResource: map[string][]*probe{}, hits: map[*snapshot.Role][]hit{}, wanted: map[*Pattern][]rbac.Permission{}}
	for _, rule := range table() {
		for i := range rule.Permissions {
			pattern := &rule.Permissions[i]
			if !pattern.appliesTo(version) {
				continue
			}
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
	hits, cached := m.hits[role]
	if cached {
		return hits
	}
	hits = m.scratch[:0]
	for i := range role.Rules {
		source := &role.Rules[i]
		if !m.mayHit(source) {
			continue
		}
		for _, written := range source.Permissions(rbac.ClusterWide) {
			for _, p := range m.probesFor(written.Resource) {
				if dangerous, ok := written.Intersect(p.permission); ok && usable(dangerous) {
					named := len(p.pattern.Names) == 0 && isNamed(dangerous)
					hits = append(hits, hit{p, written, dangerous, named, source})
				}
			}
		}
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return a.rule.order - b.rule.order })
	m.scratch, m.hits[role] = hits, slices.Clone(hits)
	return m.hits[role]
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
	var held []grantedPermission
	for _, attachment := range a.authorizer.Attachments(subject.User()) {
		if bound := attachment.Binding.Namespace; attachment.Role == nil || scope != "" && bound != "" && bound != scope {
			continue
		}
		for i := range attachment.Role.Rules {
			grant := attachment.Grant(&attachment.Role.Rules[i])
			for _, wanted := range a.matcher.wanted[with] {
				if !grant.Rule.AllowsSomeName(wanted.Request()) {
					continue
				}
				wanted.Scope = rbac.InNamespace(scope)
				if wanted.Resource == permission.Resource {
					wanted.Name = permission.Name
				}
				for _, written := range grant.Rule.Permissions(grant.Binding.Scope()) {
					if both, ok := written.Intersect(wanted); ok && usable(both) && (with.AnyName || !isNamed(written)) && a.takesEffect(subject, both) {
						held = append(held, grantedPermission{both, grant})
					}
				}
			}
		}
	}
	return held
}

// takesEffect reports whether a real request can use the permission, and admission lets it.
func (a *auditor) takesEffect(subject rbac.Subject, p rbac.Permission) bool {
	return !a.snapshot.Catalog.Inert(p) && (!subject.IsKubelet() || !a.authorizer.CancelledForNodes(p))
}
