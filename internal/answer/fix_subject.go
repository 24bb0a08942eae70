package answer

import (
	"cmp"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/access/compare"
	"leastwise/internal/fix"
	"leastwise/internal/fix/narrow"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/check"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
	"leastwise/internal/snapshot"
)

func fixedSubjects(result *fix.Result, usages []*check.Usage, only narrow.Selection) []report.FixedSubject {
	counter, touched := compare.NewCounter(result.Before, result.After), rbac.NewFilter(only.Touches)
	left := lists.GroupBy(result.Plan.Left, func(l narrow.Leftover) rbac.Subject { return l.Subject }).Items
	offers := lists.GroupBy(result.Plan.Offers, func(o narrow.Offer) rbac.Subject { return o.Subject }).Items
	return lists.Map(usages, func(usage *check.Usage) report.FixedSubject {
		subject := newFixedSubject(usage, only, touched)
		before, after := counter.Counts(usage.Subject)
		subject.Before, subject.After = report.Count(before), report.Count(after)
		subject.Left, subject.Offers = leftovers(left[usage.Subject]), lists.Map(offers[usage.Subject], newOffer)
		if dropped := usage.Dropped(); !dropped.IsEmpty() {
			subject.Dropped = dropped.Difference(result.After.Permissions(usage.User))
		}
		return subject
	})
}

func bindingGrant(binding *snapshot.Binding) report.Grant {
	return newGrant(access.Attachment{Binding: binding}.Grant(nil))
}

func leftovers(left []narrow.Leftover) []report.Leftover {
	return lists.Map(left, func(l narrow.Leftover) report.Leftover {
		return report.Leftover{Grant: bindingGrant(l.Binding), Message: l.Message, Remedy: l.Remedy}
	})
}

func newOffer(offer narrow.Offer) report.Offer {
	isOther := func(bound snapshot.BoundSubject) bool { return bound.Subject != offer.Subject }
	return report.Offer{Role: offer.Role.Name, Replaces: bindingGrant(offer.Replaces), Bindings: lists.Map(offer.Bindings, newObject),
		Shared: offer.Replaces.BuiltIn || slices.ContainsFunc(offer.Replaces.Subjects, isOther)}
}

func newJudgedBy(usage *check.Usage) report.JudgedBy {
	return report.JudgedBy{Members: lists.Map(usage.Members, func(member *check.Usage) rbac.Subject { return member.Subject }), MembersNotSeen: usage.NotSeen}
}

func newFixedSubject(usage *check.Usage, only narrow.Selection, touched *rbac.Rewrite) report.FixedSubject {
	subject := report.FixedSubject{Subject: usage.Subject, JudgedBy: newJudgedBy(usage), TrustsLog: usage.TrustsLog(), Needed: neededBy(usage, only), Reserved: []report.Kept{}, Missing: []rbac.Permission{}}
	explained := usage.Used
	for _, reserve := range usage.Reserves {
		if kept := touched.Of(reserve.Permissions.Difference(explained)); !kept.IsEmpty() {
			subject.Reserved = append(subject.Reserved, report.Kept{Permissions: kept, Reason: reserve.Reason, Position: reserve.Position, Assumptions: reserve.Assumptions})
			explained = explained.Union(kept)
		}
	}
	for _, missing := range usage.Missing() {
		if missing.When == "" && only.Touches(missing.Permission) {
			subject.Missing = append(subject.Missing, missing.Permission)
		}
	}
	return subject
}

// neededBy gathers granted needs by the call, or the log, that shows them. Those that the code
// could do without come first, and Secrets first among them.
func neededBy(usage *check.Usage, only narrow.Selection) []report.Kept {
	kept := []report.Kept{}
	var permissions [][]rbac.Permission
	for _, n := range usage.AllNeeds() {
		if len(n.Evidence) == 0 || !only.Touches(n.Permission) || !usage.Granted.Overlaps(n.Permission) {
			continue
		}
		if why := reasonFor(n); why.Unlock != "" || len(only) > 0 {
			i := slices.IndexFunc(kept, func(k report.Kept) bool {
				return k.Position == why.Position && k.Reason == why.Reason && k.Unlock == why.Unlock
			})
			if i < 0 {
				i, kept, permissions = len(kept), append(kept, why), append(permissions, nil)
			}
			permissions[i] = append(permissions[i], n.Permission)
		}
	}
	for i := range kept {
		kept[i].Permissions = rbac.NewSet(permissions[i]...)
	}
	rank := func(k report.Kept) int {
		switch {
		case k.Unlock == "":
			return 2
		case slices.ContainsFunc(k.Permissions.Slice(), func(p rbac.Permission) bool { return p.Target() == "secrets" }):
			return 0
		default:
			return 1
		}
	}
	slices.SortStableFunc(kept, func(a, b report.Kept) int { return cmp.Compare(rank(a), rank(b)) })
	return kept
}

// reasonFor prefers evidence that names a change to the code.
func reasonFor(n needs.Need) report.Kept {
	evidence := n.Evidence[max(slices.IndexFunc(n.Evidence, func(e needs.Evidence) bool { return e.Unlock != "" }), 0)]
	why := report.Kept{Reason: cmp.Or(evidence.Reason, "a call"), Position: evidence.Position, Unlock: evidence.Unlock}
	if evidence.Kind == needs.FromAuditLog {
		why = report.Kept{Reason: "requests in the audit log"}
	}
	if n.Conditional() {
		why.Reason += ", when " + n.WhenText()
	}
	return why
}
