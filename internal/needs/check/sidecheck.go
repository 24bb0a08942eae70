package check

import (
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/sidecheck"
	"leastwise/internal/rbac"
)

// reserveSideChecksForLogs keeps what the server may check on the side of the logged requests. What
// one request held says nothing about the next, so only the kind of subject rules anything out. A
// log may also have missed a request, so what a rule spells out stays without one.
func (u *Usage) reserveSideChecksForLogs(seen rbac.Set) {
	checks := slices.Concat(sidecheck.Always(), sidecheck.SpelledOut(u.held()))
	ruledOut := func(fact sidecheck.Fact) bool {
		return fact == sidecheck.FromNode && u.Subject.Kind == rbac.KindServiceAccount
	}
	for request := range seen.All() {
		checks = append(checks, sidecheck.For(request, ruledOut)...)
	}
	u.reserveSideChecks(checks)
}

// reserveSideChecksForSource keeps the checks that no request of the program's causes, and those of
// the needs that did not come from its requests. The others are among the gaps.
func (u *Usage) reserveSideChecksForSource() {
	always := lists.Map(sidecheck.Always(), func(k sidecheck.Kept) string { return k.ID })
	checks := lists.Filter(sidecheck.SpelledOut(u.held()), func(k sidecheck.Kept) bool { return slices.Contains(always, k.ID) })
	fromSource := needs.Permissions(lists.Filter(u.Needs, func(n needs.Need) bool { return n.FromRequests }))
	for _, n := range slices.Concat(u.Needs, u.Denied) {
		if n.FromRequests || n.MetBy(fromSource) {
			continue
		}
		// An old analysis gave the checks that depend on a fact as needs, except for escalate and bind.
		isOld := n.Program != ""
		ruledOut := func(fact sidecheck.Fact) bool { return isOld && fact != sidecheck.Grants || fact == sidecheck.FromNode }
		checks = append(checks, lists.Filter(sidecheck.For(n.Permission, ruledOut), func(k sidecheck.Kept) bool { return !isOld || len(k.Unless) == 0 })...)
	}
	u.reserveSideChecks(checks)
}

// reserveSideChecks makes one reserve for each check, however many requests cause it.
func (u *Usage) reserveSideChecks(checks []sidecheck.Kept) {
	var reasons []string
	kept := map[string][]rbac.Permission{}
	for _, k := range checks {
		if !slices.Contains(reasons, k.Reason) {
			reasons = append(reasons, k.Reason)
		}
		kept[k.Reason] = append(kept[k.Reason], k.Of(u.Granted).Slice()...)
	}
	for _, reason := range reasons {
		u.reserve(reason, diag.Position{}, rbac.NewSet(kept[reason]...))
	}
}
