package answer

import (
	"cmp"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/access/compare"
	"leastwise/internal/fix"
	"leastwise/internal/fix/narrow"
	"leastwise/internal/needs"
	"leastwise/internal/needs/check"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

func newFixedSubject(result *fix.Result, usage *check.Usage, only narrow.Selection) report.FixedSubject {
	subject := report.FixedSubject{Subject: usage.Subject, TrustsLog: usage.TrustsLog(), Needed: neededBy(usage, only), Reserved: []report.Kept{}, Left: []report.Leftover{}, Missing: []rbac.Permission{}}
	before, after := compare.Counts(result.Before, result.After, usage.Subject)
	subject.Before, subject.After = report.Count(before), report.Count(after)
	explained := usage.Used
	for _, reserve := range usage.Reserves {
		if kept := reserve.Permissions.Difference(explained).Filter(only.Touches); !kept.IsEmpty() {
			subject.Reserved = append(subject.Reserved, report.Kept{Permissions: kept.Slice(), Reason: reserve.Reason, Position: reserve.Position, Assumptions: reserve.Assumptions})
			explained = explained.Union(kept)
		}
	}
	for _, left := range result.Plan.Left {
		if left.Subject == usage.Subject {
			subject.Left = append(subject.Left, report.Leftover{Grant: newGrant(access.Attachment{Binding: left.Binding}.Grant(nil)), Message: left.Message, Remedy: left.Remedy})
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
	for _, n := range usage.Needs {
		if len(n.Evidence) == 0 || !only.Touches(n.Permission) || !usage.Granted.Overlaps(n.Permission) {
			continue
		}
		if why := reasonFor(n); why.Unlock != "" || len(only) > 0 {
			i := slices.IndexFunc(kept, func(k report.Kept) bool {
				return k.Position == why.Position && k.Reason == why.Reason && k.Unlock == why.Unlock
			})
			if i < 0 {
				i, kept = len(kept), append(kept, why)
			}
			kept[i].Permissions = rbac.NewSet(append(kept[i].Permissions, n.Permission)...).Slice()
		}
	}
	rank := func(k report.Kept) int {
		switch {
		case k.Unlock == "":
			return 2
		case slices.ContainsFunc(k.Permissions, func(p rbac.Permission) bool { return p.Target() == "secrets" }):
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
