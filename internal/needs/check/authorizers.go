package check

import (
	"slices"
	"strings"
	"sync"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
)

// allowedElsewhere returns the logged needs with a request that an authorizer other than RBAC and Node allowed.
func (u *Usage) allowedElsewhere() []needs.Need {
	isRevoked := u.revoked()
	return lists.Filter(u.Needs, func(n needs.Need) bool { return !loggedOf(n).AllowedBy.IsZero() && !isRevoked(n) })
}

// revoked returns a test for a need that the cloud allowed in the log, and that its whole export allows no longer.
func (u *Usage) revoked() func(needs.Need) bool {
	possible := sync.OnceValue(func() rbac.Set { return u.inNeededNamespaces().PossibleFromCloud(u.User.Name) })
	return func(n needs.Need) bool {
		by := loggedOf(n).AllowedBy.Others()
		return len(by) == 1 && u.User.Name != "" && u.authorizer.Snapshot.HasAllGrantsOf(by[0]) && !possible().Overlaps(n.Permission)
	}
}

// inNeededNamespaces returns the authorizer that knows the cloud's grants in the namespaces of the evidence.
func (u *Usage) inNeededNamespaces() *access.Authorizer {
	return u.authorizer.WithNamespaces(lists.Map(slices.Concat(u.Needs, u.Denied), func(n needs.Need) string { return n.Permission.Scope.Namespace() })...)
}

// withSureGrants returns the Usage whose Granted has only what can meet a need.
func (u *Usage) withSureGrants() *Usage {
	if u.authorizer.Snapshot.Cloud == nil {
		return u
	}
	sure := *u
	sure.Granted = u.inNeededNamespaces().Unconditional(u.User)
	return &sure
}

func loggedOf(n needs.Need) needs.Evidence {
	logged, _ := n.Logged()
	return logged
}

// excuse takes needs that RBAC does not meet. It drops those that another authorizer is known to
// allow, and adds a condition to those that one may allow. A denial stands unless a later request was allowed.
func (u *Usage) excuse(unmet []needs.Need, areDenials bool) []needs.Need {
	elsewhere := u.allowedElsewhere()
	if len(elsewhere) == 0 {
		return unmet
	}
	var kept []needs.Need
	isRevoked := u.revoked()
	for _, n := range unmet {
		if loggedOf(n).AllowedBy.OnlyOthers() && !isRevoked(n) {
			continue
		}
		var certain []rbac.Permission
		var possible needs.Authorizers
		for _, other := range elsewhere {
			logged := loggedOf(other)
			switch {
			case areDenials && !logged.Last.After(loggedOf(n).Last):
			case !areDenials && strings.HasPrefix(n.Permission.Verb, "impersonate") && loggedOf(n).Count > 0 && other.Permission != n.Permission:
				// No event says which authorizer allowed an impersonation.
				possible |= logged.AllowedBy
			case !other.Permission.Overlaps(n.Permission):
			case logged.AllowedBy.OnlyOthers():
				certain = append(certain, other.Requests()...)
			default:
				possible |= logged.AllowedBy
			}
		}
		if n.MetBy(rbac.NewSet(certain...)) {
			continue
		}
		if !possible.IsZero() {
			n.When = append(slices.Clone(n.When), needs.Condition{Kind: needs.OnOther, Name: "it is not allowed by " + possible.Describe()})
		}
		kept = append(kept, n)
	}
	return kept
}

// otherAuthorizerGaps say why logged requests that RBAC does not allow are not missing.
func (u *Usage) otherAuthorizerGaps() []diag.Gap {
	u = u.withSureGrants()
	excused := lists.Filter(u.allowedElsewhere(), func(n needs.Need) bool { return loggedOf(n).AllowedBy.OnlyOthers() && !n.MetBy(u.Granted) })
	byAuthorizer := lists.GroupBy(excused, func(n needs.Need) needs.Authorizers { return loggedOf(n).AllowedBy })
	return lists.Map(byAuthorizer.Keys, func(by needs.Authorizers) diag.Gap {
		permissions := needs.Permissions(byAuthorizer.Items[by]).Slice()
		return diag.GapLogOtherAuthorizer.New(diag.Position{}, "not missing for %s, because the log shows that %s allowed it: %s",
			u.Subject, by.Describe(), words.Few(lists.Map(permissions, rbac.Permission.String), 3)).About(u.Subject, "").Concerning(permissions...)
	})
}
