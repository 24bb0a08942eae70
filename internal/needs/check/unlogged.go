package check

import (
	"slices"
	"strings"
	"sync"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/sidecheck"
	"leastwise/internal/rbac"
)

// Unloggable returns the permissions that can be in use although a log has no event for them. They are those
// that Options.Keep and Options.Drop decide for.
var Unloggable = sync.OnceValue(func() rbac.Set {
	var all []rbac.Permission
	for _, spot := range needs.BlindSpots() {
		if !spot.OfSomeLogs() {
			all = append(all, spot.Concerns()...)
		}
	}
	for _, kept := range append(sidecheck.Always(), sidecheck.Impersonation()) {
		all = append(all, kept.Permissions...)
	}
	return rbac.NewSet(all...)
})

// reserveUnloggable keeps what stays of permissions that are kept only because no log can show them. For
// people, that is what somebody granted on purpose. A program may depend on any of it.
func (u *Usage) reserveUnloggable(reason string, permissions rbac.Set) {
	if u.Subject.IsPeople() && u.options.TrustLog {
		permissions = permissions.Intersect(u.spelling.deliberate)
	}
	kept := u.Granted.Intersect(permissions).Difference(u.options.Drop)
	if !kept.Intersect(u.options.Drop).IsEmpty() {
		reason += "; RBAC cannot take what --drop names out of this wildcard"
	}
	u.reserve(reason, diag.Position{}, kept)
}

// Dropped returns the permissions that count as unused although no log could show their use.
func (u *Usage) Dropped() rbac.Set {
	if !u.TrustsLog() {
		return rbac.Set{}
	}
	decided := u.options.Drop
	if u.Subject.IsPeople() {
		decided = Unloggable()
	}
	return u.authorizer.WithoutInert(u.Granted.Intersect(decided)).Difference(u.Keep)
}

// deliberateIn returns the Unloggable permissions that a role names, apart from Kubernetes' own rules in a general role.
func deliberateIn(a *access.Authorizer, t access.Attachment) rbac.Set {
	if t.Role == nil {
		return rbac.Set{}
	}
	var permissions []rbac.Permission
	for i := range t.Role.Rules {
		if rule := &t.Role.Rules[i]; !rule.Default || !t.Role.IsGeneral() {
			permissions = append(permissions, a.Effective(t.Grant(rule))...)
		}
	}
	return deliberate(permissions)
}

func deliberate(spelled []rbac.Permission) rbac.Set {
	return rbac.NewSet(lists.Filter(spelled, func(p rbac.Permission) bool {
		if p.URL != "" {
			return strings.Trim(p.URL, "/"+rbac.Wildcard) != "" || p.URL == "/"
		}
		return p.Resource != rbac.Wildcard || p.Verb != rbac.Wildcard && !slices.Contains(rbac.StandardVerbs, p.Verb)
	})...).Intersect(Unloggable())
}
