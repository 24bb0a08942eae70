package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/needs/marker"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// The kinds of MarkerProblem.
const (
	MarkerMalformed       = "malformed"
	MarkerIgnored         = "ignored"
	MarkerUnknownGroup    = "unknown-group"
	MarkerUnknownResource = "unknown-resource"
	// MarkerAbsent is a need that no marker claims, and MarkerUnused a claim that no code needs.
	MarkerAbsent = "absent"
	MarkerUnused = "unused"
	// MarkerNotShipped is a claim that the roles lack, and MarkerOnlyShipped the reverse.
	MarkerNotShipped  = "not-in-role"
	MarkerOnlyShipped = "only-in-role"
)

// MarkerProblem is a way in which kubebuilder markers disagree with the code or the shipped roles.
type MarkerProblem struct {
	Kind    string
	Message string
	// Position is the marker's or, where one is lacking, the call's or the rule's.
	diag.Position
	Permissions []rbac.Permission
}

// claim is a marker with the permissions that it stands for in this install.
type claim struct {
	marker.Marker
	permissions []rbac.Permission
}

// markerCheck holds the markers of one subject's programs against its needs and its roles.
type markerCheck struct {
	*Usage
	// generated is what controller-gen makes of the markers, and claimed the part of it that exists.
	generated []rbac.Permission
	claimed   rbac.Set
	problems  []MarkerProblem
}

// MarkerProblems checks the markers of the subject's programs. Without markers there are none.
func (u *Usage) MarkerProblems(markers []marker.Marker) []MarkerProblem {
	c := &markerCheck{Usage: u}
	var claims []claim
	for _, m := range markers {
		if found, ok := c.wellFormed(m); ok {
			claims = append(claims, found)
		}
	}
	if len(claims) > 0 {
		c.checkClaims(claims)
		c.checkUnclaimed()
	}
	order := []string{MarkerMalformed, MarkerIgnored, MarkerUnknownGroup, MarkerUnknownResource, MarkerAbsent, MarkerNotShipped, MarkerOnlyShipped, MarkerUnused}
	compare := func(a, b MarkerProblem) int {
		return cmp.Or(slices.Index(order, a.Kind)-slices.Index(order, b.Kind), a.Compare(b.Position), strings.Compare(a.Message, b.Message))
	}
	slices.SortFunc(c.problems, compare)
	return slices.CompactFunc(c.problems, func(a, b MarkerProblem) bool { return compare(a, b) == 0 })
}

func (c *markerCheck) report(kind string, at diag.Position, permissions []rbac.Permission, format string, args ...any) {
	c.problems = append(c.problems, MarkerProblem{Kind: kind, Message: fmt.Sprintf(format, args...), Position: at, Permissions: permissions})
}

// wellFormed reports a marker that grants nothing, and returns the claim of any other.
func (c *markerCheck) wellFormed(m marker.Marker) (claim, bool) {
	// Kustomize replaces the namespace in a marker, which is commonly the placeholder "system".
	namespace := m.Namespace
	if namespace != "" && !slices.Contains(c.grantedNamespaces(), namespace) {
		namespace = cmp.Or(c.Subject.Namespace, namespace)
	}
	permissions := m.Rule.Permissions(namespace)
	switch {
	case m.Ignored != "" && m.Malformed != nil:
	case m.Ignored != "":
		c.report(MarkerIgnored, m.Position, permissions, "controller-gen ignores this marker: %s", m.Ignored)
	case m.Malformed != nil:
		c.report(MarkerMalformed, m.Position, nil, "controller-gen cannot use this marker: %v", m.Malformed)
	default:
		c.generated = append(c.generated, permissions...)
		return claim{m, slices.DeleteFunc(permissions, func(p rbac.Permission) bool { return !c.exists(p, m.Position) })}, true
	}
	return claim{}, false
}

// exists reports a claim on a group or resource that nothing knows of.
func (c *markerCheck) exists(p rbac.Permission, at diag.Position) bool {
	catalog := c.authorizer.Snapshot.Catalog
	if p.URL != "" || p.Group == rbac.Wildcard {
		return true
	}
	inCode := func(same func(rbac.Permission) bool) bool {
		return slices.ContainsFunc(c.Needs, func(n needs.Need) bool { return same(n.Permission) })
	}
	_, listed := catalog.Lookup(p.Group, p.BaseResource())
	switch {
	case !catalog.HasGroup(p.Group) && !inCode(func(q rbac.Permission) bool { return q.Group == p.Group }):
		c.report(MarkerUnknownGroup, at, nil, "the API group %q does not exist in Kubernetes, the input or the code%s", p.Group, didYouMean(catalog, p))
	case catalog.IsBuiltInGroup(p.Group) && !listed && p.BaseResource() != rbac.Wildcard && p.Group != "extensions" &&
		!inCode(func(q rbac.Permission) bool { return q.Group == p.Group && q.Resource == p.Resource }):
		c.report(MarkerUnknownResource, at, nil, "the API group %q has no resource %q%s", p.Group, p.BaseResource(), didYouMean(catalog, p))
	default:
		return true
	}
	return false
}

func didYouMean(catalog *snapshot.Catalog, p rbac.Permission) string {
	resolved := catalog.Resolve(p.BaseResource())
	switch {
	case resolved.Known && resolved.Group != rbac.Wildcard && resolved.Group != p.Group:
		return fmt.Sprintf("; did you mean the group %q?", resolved.Group)
	case resolved.Known && resolved.Group == p.Group:
		return fmt.Sprintf("; did you mean %q?", resolved.Resource)
	case resolved.Suggestion != "":
		return "; did you mean " + resolved.Suggestion + "?"
	default:
		return ""
	}
}

// checkClaims judges the markers as if they were the grants.
func (c *markerCheck) checkClaims(claims []claim) {
	var holdings []access.Holding
	for _, claim := range claims {
		for _, p := range claim.permissions {
			holdings = append(holdings, access.Holding{Permission: p})
		}
	}
	asClaimed := c.holding(holdings)
	c.claimed = asClaimed.Granted
	for _, claim := range claims {
		if unused := having(claim.permissions, func(p rbac.Permission) bool { return !asClaimed.Keep.Overlaps(p) }); len(unused) > 0 {
			c.report(MarkerUnused, claim.Position, unused, "no code needs %s", summarize(unused))
		}
		// A ClusterRole may be bound in single namespaces, so any scope will do.
		if lacking := having(claim.permissions, func(p rbac.Permission) bool { return !c.Granted.Overlaps(in(p, "")) }); len(lacking) > 0 {
			c.report(MarkerNotShipped, claim.Position, lacking, "the shipped roles lack %s", summarize(lacking))
		}
	}
}

// checkUnclaimed finds what would be lost by generating the roles again. What a role written by
// hand grants, such as the scaffolded one for leader election, needs no marker.
func (c *markerCheck) checkUnclaimed() {
	var byHand []rbac.Permission
	for _, attachment := range c.authorizer.Attachments(c.User) {
		for role, rules := range rulesByOrigin(attachment) {
			var granted []rbac.Permission
			for _, rule := range rules {
				granted = append(granted, rule.Permissions(attachment.Binding.Namespace)...)
			}
			// Markers with a namespace make Roles, and the others a ClusterRole.
			generated := rbac.NewSet(having(c.generated, func(p rbac.Permission) bool { return (p.Namespace == "") == (role.Namespace == "") })...)
			unclaimed := having(granted, func(p rbac.Permission) bool { return !generated.Overlaps(in(p, "")) })
			if role.BuiltIn || 2*len(unclaimed) >= len(granted) {
				byHand = append(byHand, granted...)
			} else if len(unclaimed) > 0 {
				c.report(MarkerOnlyShipped, role.Position, unclaimed, "%s grants what no marker claims: %s", role.Title(), summarize(unclaimed))
			}
		}
	}
	covered := c.claimed.Union(rbac.NewSet(byHand...))
	absent := map[diag.Position][]rbac.Permission{}
	for _, n := range c.fromSource() {
		if !n.Conditional() && len(n.Evidence) > 0 && !covered.Contains(n.Permission) && len(namesFor(covered, n.Permission)) == 0 {
			absent[n.Evidence[0].Position] = append(absent[n.Evidence[0].Position], n.Permission)
		}
	}
	for at, permissions := range absent {
		c.report(MarkerAbsent, at, permissions, "no marker claims %s, which this call needs %s", summarize(permissions), permissions[0].Where())
	}
}

// rulesByOrigin sorts a bound role's rules by the role that each is written in.
func rulesByOrigin(attachment access.Attachment) map[*snapshot.Role][]snapshot.Rule {
	rules := map[*snapshot.Role][]snapshot.Rule{}
	if attachment.Role != nil {
		for _, rule := range attachment.Role.Rules {
			origin := cmp.Or(rule.From, attachment.Role)
			rules[origin] = append(rules[origin], rule)
		}
	}
	return rules
}

func having(permissions []rbac.Permission, wanted func(rbac.Permission) bool) []rbac.Permission {
	return slices.DeleteFunc(slices.Clone(permissions), func(p rbac.Permission) bool { return !wanted(p) })
}

// summarize reads as "create, delete on pods; get on secrets".
func summarize(permissions []rbac.Permission) string {
	const most = 3
	var targets []string
	verbs := map[string][]string{}
	for p := range rbac.NewSet(permissions...).All() {
		target := p.Target()
		if verbs[target] == nil {
			targets = append(targets, target)
		}
		if !slices.Contains(verbs[target], p.Verb) {
			verbs[target] = append(verbs[target], p.Verb)
		}
	}
	var lists []string
	sharing := map[string][]string{}
	for _, target := range targets {
		list := strings.Join(verbs[target], ", ")
		if sharing[list] == nil {
			lists = append(lists, list)
		}
		sharing[list] = append(sharing[list], target)
	}
	for i, list := range lists {
		lists[i] = list + " on " + needs.Few(sharing[list], most)
	}
	return strings.Join(lists, "; ")
}
