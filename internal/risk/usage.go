package risk

import (
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/check"
	"leastwise/internal/rbac"
)

// markUsage says of each finding about a subject's permissions whether the evidence shows them in use.
func (a *auditor) markUsage(findings []*Finding, evidence *check.Result) {
	var earlier lists.Memo[lists.Key, weighed]
	for _, f := range findings {
		if f.Subject.IsZero() || f.Permissions.IsEmpty() && f.Rule.ID != PathToClusterAdmin {
			continue
		}
		switch usage := evidence.For(f.Subject); {
		case usage == nil:
			f.Usage, f.Evidence = needs.Unknown, &Evidence{Reason: "there is no evidence about this subject"}
		case f.Rule.ID == PathToClusterAdmin:
			a.markPath(f, usage)
		default:
			markPermissions(f, usage, &earlier)
		}
	}
}

// leastBroad is how many single permissions make a grant broad: every verb on one resource.
const leastBroad = 8

// weighed is what the evidence says of a finding's permissions.
type weighed struct {
	// decisive is the first needed permission, or else the first unknown one, or else the first.
	decisive rbac.Permission
	unused   rbac.Set
	// used and granted are as in Evidence.
	used, granted int
}

// markPermissions takes the results for the earlier findings, of which many have the same permissions and evidence.
func markPermissions(f *Finding, usage *check.Usage, earlier *lists.Memo[lists.Key, weighed]) {
	scope := rbac.ClusterWide
	if areas := f.Permissions.Areas(); len(areas) == 1 {
		scope = rbac.InNamespace(areas[0].Namespace())
	}
	found := earlier.Get(usage.KeyOfVerdicts(f.Permissions, scope), func() weighed { return weigh(f.Permissions, usage) })
	if scope != rbac.ClusterWide {
		found.decisive.Scope, found.unused = scope, found.unused.In(scope)
	}
	verdict := usage.Verdict(found.decisive)
	f.Usage, f.Evidence = verdict.Status, &Evidence{Reason: verdict.Reason, At: verdict.Position, Unused: found.unused, Used: found.used, Granted: found.granted}
	if f.Usage != needs.Unused && !usage.Keep.ContainsAll(f.Permissions) {
		f.Evidence.Enough = usage.KeepOf(f.Permissions)
	}
}

func weigh(permissions rbac.Set, usage *check.Usage) (found weighed) {
	weight, heaviest := map[needs.Status]int{needs.Unused: 1, needs.Unknown: 2, needs.Needed: 3}, 0
	found.unused = permissions.Filter(func(p rbac.Permission) bool {
		status := usage.Verdict(p).Status
		if weight[status] > heaviest {
			found.decisive, heaviest = p, weight[status]
		}
		return status == needs.Unused
	})
	if heaviest == weight[needs.Needed] {
		if used, granted := usage.Share(permissions); granted >= leastBroad && 2*used <= granted {
			found.used, found.granted = used, granted
		}
	}
	return found
}

// markPath calls a path unused only if nothing that must be kept of the binding starts another.
func (a *auditor) markPath(f *Finding, usage *check.Usage) {
	attachment := f.Grants[0].Attachment
	startsPath := func(kept rbac.Set) bool {
		part := kept.Intersect(a.authorizer.Granted(attachment))
		return !part.IsEmpty() && a.graph.GrantReachWith(f.Subject, attachment.Grant(nil), part).Admin
	}
	switch {
	case startsPath(usage.Used):
		f.Usage, f.Evidence = needs.Needed, &Evidence{Reason: "a path starts with required permissions"}
	case startsPath(usage.Keep):
		f.Usage, f.Evidence = needs.Unknown, &Evidence{Reason: "a path starts with permissions that might be required"}
	default:
		f.Usage, f.Evidence = needs.Unused, &Evidence{Reason: "every path from this binding needs an unused permission"}
	}
}
