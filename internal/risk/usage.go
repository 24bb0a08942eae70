package risk

import (
	"leastwise/internal/needs"
	"leastwise/internal/needs/check"
	"leastwise/internal/rbac"
)

// markUsage says of each finding about a subject's permissions whether the evidence shows them in use.
func (a *auditor) markUsage(findings []*Finding, evidence *check.Result) {
	for _, f := range findings {
		if f.Subject.IsZero() || len(f.Permissions) == 0 && f.Rule.ID != PathToClusterAdmin {
			continue
		}
		switch usage := evidence.For(f.Subject); {
		case usage == nil:
			f.Usage, f.UsageReason = needs.Unknown, "there is no evidence about this subject"
		case f.Rule.ID == PathToClusterAdmin:
			a.markPath(f, usage)
		default:
			markPermissions(f, usage)
		}
	}
}

// markPermissions lets one needed permission make the finding needed, or else one unknown one
// make it unknown.
func markPermissions(f *Finding, usage *check.Usage) {
	weight := map[needs.Status]int{needs.Unused: 1, needs.Unknown: 2, needs.Needed: 3}
	for _, p := range f.Permissions {
		verdict := usage.Verdict(p)
		if verdict.Status == needs.Unused {
			f.Unused = append(f.Unused, p)
		}
		if weight[verdict.Status] > weight[f.Usage] {
			f.Usage, f.UsageReason, f.UsageAt = verdict.Status, verdict.Reason, verdict.Position
		}
	}
	if granted := rbac.NewSet(f.Permissions...); f.Usage != needs.Unused && !usage.Keep.ContainsAll(granted) {
		f.Enough = usage.Keep.Intersect(granted).Slice()
	}
}

// markPath calls a path unused only if nothing that must be kept of the binding starts another.
func (a *auditor) markPath(f *Finding, usage *check.Usage) {
	attachment := f.Grants[0].Attachment
	var granted []rbac.Permission
	for i := range attachment.Role.Rules {
		granted = append(granted, a.authorizer.Effective(attachment.Grant(&attachment.Role.Rules[i]))...)
	}
	startsPath := func(kept rbac.Set) bool {
		part := kept.Intersect(rbac.NewSet(granted...))
		return !part.IsEmpty() && a.graph.GrantReach(f.Subject, attachment.Grant(nil), part.Slice()...).Admin
	}
	switch {
	case startsPath(usage.Used):
		f.Usage, f.UsageReason = needs.Needed, "a path starts with required permissions"
	case startsPath(usage.Keep):
		f.Usage, f.UsageReason = needs.Unknown, "a path starts with permissions that might be required"
	default:
		f.Usage, f.UsageReason = needs.Unused, "every path from this binding needs an unused permission"
	}
}
