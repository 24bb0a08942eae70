// Package markercheck compares kubebuilder markers with the code and with the roles in the input.
package markercheck

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/check"
	"leastwise/internal/needs/marker"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// The kinds of Problem.
const (
	Malformed       = "malformed"
	Ignored         = "ignored"
	UnknownGroup    = "unknown-group"
	UnknownResource = "unknown-resource"
	// Absent is a need that no marker lists, and Unused a marker's permission that no code needs.
	Absent = "absent"
	Unused = "unused"
	// NotInRole is a marker's permission that the roles lack, and OnlyInRole the reverse.
	NotInRole  = "not-in-role"
	OnlyInRole = "only-in-role"
)

// Problem is a way in which kubebuilder markers disagree with the code or the roles in the input.
type Problem struct {
	Kind    string
	Message string
	// Position is the marker's or, where one is lacking, the call's or the rule's.
	diag.Position
	Permissions []rbac.Permission
}

// validMarker is a marker with the permissions that it lists, in this installation's namespaces.
type validMarker struct {
	marker.Marker
	permissions []rbac.Permission
}

// markerCheck compares the markers of one subject's programs with its needs and its roles.
type markerCheck struct {
	*check.Usage
	authorizer *access.Authorizer
	// generated is what controller-gen makes of the markers, and listedByMarkers the part of it that exists.
	generated       []rbac.Permission
	listedByMarkers rbac.Set
	problems        []Problem
}

// Problems checks the markers of a subject's programs. Without markers there are none.
func Problems(a *access.Authorizer, u *check.Usage, markers []marker.Marker) []Problem {
	c := &markerCheck{Usage: u, authorizer: a}
	var valid []validMarker
	for _, m := range markers {
		if found, ok := c.wellFormed(m); ok {
			valid = append(valid, found)
		}
	}
	if len(valid) > 0 {
		c.checkMarkers(valid)
		c.checkUnlisted()
	}
	order := []string{Malformed, Ignored, UnknownGroup, UnknownResource, Absent, NotInRole, OnlyInRole, Unused}
	compare := func(a, b Problem) int {
		return cmp.Or(slices.Index(order, a.Kind)-slices.Index(order, b.Kind), a.Compare(b.Position), strings.Compare(a.Message, b.Message))
	}
	slices.SortFunc(c.problems, compare)
	return slices.CompactFunc(c.problems, func(a, b Problem) bool { return compare(a, b) == 0 })
}

func (c *markerCheck) report(kind string, at diag.Position, permissions []rbac.Permission, format string, args ...any) {
	c.problems = append(c.problems, Problem{Kind: kind, Message: fmt.Sprintf(format, args...), Position: at, Permissions: permissions})
}

// wellFormed reports a marker that grants nothing, and returns any other with its permissions.
func (c *markerCheck) wellFormed(m marker.Marker) (validMarker, bool) {
	// Kustomize replaces the namespace in a marker, which is commonly the placeholder "system".
	namespace := m.Namespace
	if namespace != "" && !slices.Contains(c.GrantedNamespaces(), namespace) {
		namespace = cmp.Or(c.Subject.Namespace, namespace)
	}
	permissions := m.Rule.Permissions(rbac.InNamespace(namespace))
	switch {
	case m.Ignored != "" && m.Malformed != nil:
	case m.Ignored != "":
		c.report(Ignored, m.Position, permissions, "controller-gen ignores this marker: %s", m.Ignored)
	case m.Malformed != nil:
		c.report(Malformed, m.Position, nil, "controller-gen cannot use this marker: %v", m.Malformed)
	default:
		c.generated = append(c.generated, permissions...)
		return validMarker{m, slices.DeleteFunc(permissions, func(p rbac.Permission) bool { return !c.exists(p, m.Position) })}, true
	}
	return validMarker{}, false
}

// exists returns false, and reports a problem, for an unknown group or resource.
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
		c.report(UnknownGroup, at, nil, "the API group %q does not exist in Kubernetes, the input or the code%s", p.Group, didYouMean(catalog, p))
	case catalog.IsBuiltInGroup(p.Group) && !listed && p.BaseResource() != rbac.Wildcard && p.Group != "extensions" &&
		!inCode(func(q rbac.Permission) bool { return q.Group == p.Group && q.Resource == p.Resource }):
		c.report(UnknownResource, at, nil, "the API group %q has no resource %q%s", p.Group, p.BaseResource(), didYouMean(catalog, p))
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

// checkMarkers checks the markers as if they were the grants.
func (c *markerCheck) checkMarkers(valid []validMarker) {
	var listedByMarkers []rbac.Permission
	for _, m := range valid {
		listedByMarkers = append(listedByMarkers, m.permissions...)
	}
	ifGranted := c.IfGranted(listedByMarkers)
	c.listedByMarkers = ifGranted.Granted
	for _, m := range valid {
		if unused := lists.Filter(m.permissions, func(p rbac.Permission) bool { return !ifGranted.Keep.Overlaps(p) }); len(unused) > 0 {
			c.report(Unused, m.Position, unused, "no code needs %s", summarize(unused))
		}
		// A ClusterRole may be bound in single namespaces, so any scope will do.
		if lacking := lists.Filter(m.permissions, func(p rbac.Permission) bool { return !c.Granted.Overlaps(p.In(rbac.ClusterWide)) }); len(lacking) > 0 {
			c.report(NotInRole, m.Position, lacking, "the roles in the input do not grant %s", summarize(lacking))
		}
	}
}

// checkUnlisted finds what would be lost by generating the roles again. What a role written by
// hand grants, such as the scaffolded one for leader election, needs no marker.
func (c *markerCheck) checkUnlisted() {
	var byHand []rbac.Permission
	for _, attachment := range c.authorizer.Attachments(c.User) {
		for role, rules := range rulesByOrigin(attachment) {
			var granted []rbac.Permission
			for _, rule := range rules {
				granted = append(granted, rule.Permissions(attachment.Binding.Scope())...)
			}
			// Markers with a namespace make Roles, and the others a ClusterRole.
			generated := rbac.NewSet(lists.Filter(c.generated, func(p rbac.Permission) bool { return (p.Scope == rbac.ClusterWide) == (role.Namespace == "") })...)
			unlisted := lists.Filter(granted, func(p rbac.Permission) bool { return !generated.Overlaps(p.In(rbac.ClusterWide)) })
			if role.BuiltIn || 2*len(unlisted) >= len(granted) {
				byHand = append(byHand, granted...)
			} else if len(unlisted) > 0 {
				c.report(OnlyInRole, role.Position, unlisted, "%s grants permissions that no marker lists: %s", role.Title(), summarize(unlisted))
			}
		}
	}
	covered := c.listedByMarkers.Union(rbac.NewSet(byHand...))
	absent := map[diag.Position][]rbac.Permission{}
	for _, n := range c.FromSource() {
		if !n.Conditional() && len(n.Evidence) > 0 && !covered.Contains(n.Permission) && len(covered.NamesFor(n.Permission)) == 0 {
			absent[n.Evidence[0].Position] = append(absent[n.Evidence[0].Position], n.Permission)
		}
	}
	for at, permissions := range absent {
		c.report(Absent, at, permissions, "no marker lists %s, which this call needs %s", summarize(permissions), permissions[0].Where())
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

// summarize reads as "create, delete on pods; get on secrets".
func summarize(permissions []rbac.Permission) string {
	const most = 3
	anywhere := lists.Map(permissions, func(p rbac.Permission) rbac.Permission {
		p.Scope, p.Name = rbac.ClusterWide, ""
		return p
	})
	alike := lists.GroupBy(rbac.Fold(rbac.NewSet(anywhere...).Slice(), nil), func(row rbac.Row) string { return strings.Join(row.Verbs, ", ") })
	return strings.Join(lists.Map(alike.Keys, func(verbs string) string {
		return verbs + " on " + words.Few(lists.Map(alike.Items[verbs], func(row rbac.Row) string { return row.Target.Target() }), most)
	}), "; ")
}
