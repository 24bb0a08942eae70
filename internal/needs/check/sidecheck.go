package check

import (
	"slices"
	"sync"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/sidecheck"
	"leastwise/internal/rbac"
)

// sideCheck is what one check may ask for.
type sideCheck struct {
	id, reason  string
	order       int
	permissions rbac.Set
}

func newSideCheck(k sidecheck.Kept) sideCheck {
	return sideCheck{k.ID, k.Reason, k.Order, rbac.NewSet(k.Permissions...)}
}

// causedBy leaves out what the subject's other grants make needless.
func (u *Usage) causedBy(k sidecheck.Kept) sideCheck {
	return sideCheck{reason: k.Reason, permissions: k.Of(u.Granted)}
}

var alwaysChecked = sync.OnceValue(func() []sideCheck { return lists.Map(sidecheck.Always(), newSideCheck) })

// reserveSideChecksForLogs keeps what the server may check on the side of the logged requests. What
// one request held says nothing about the next, so only the kind of subject rules anything out. A
// log may also have missed a request, so what a rule spells out stays without one.
func (u *Usage) reserveSideChecksForLogs(seen rbac.Set) {
	var checks []sideCheck
	unlogged := lists.GroupBy(slices.Concat(alwaysChecked(), u.spelling.checks), func(c sideCheck) string { return c.reason })
	for _, reason := range unlogged.Keys {
		if alike := unlogged.Items[reason]; Unloggable().ContainsAll(permissionsOf(alike)) {
			u.reserveUnloggable(reason, permissionsOf(alike))
		} else {
			checks = append(checks, alike...)
		}
	}
	ruledOut := func(fact sidecheck.Fact) bool {
		return fact == sidecheck.FromNode && u.Subject.Kind == rbac.KindServiceAccount
	}
	for request := range seen.All() {
		checks = append(checks, lists.Map(sidecheck.For(request, ruledOut), u.causedBy)...)
	}
	u.reserveSideChecks(checks)
}

// reserveSideChecksForSource keeps the checks that no request of the program's causes, and those of
// the needs that did not come from its requests. The others are among the gaps.
func (u *Usage) reserveSideChecksForSource() {
	always := lists.Map(alwaysChecked(), func(c sideCheck) string { return c.id })
	checks := lists.Filter(u.spelling.checks, func(c sideCheck) bool { return slices.Contains(always, c.id) })
	fromSource := needs.Permissions(lists.Filter(u.Needs, func(n needs.Need) bool { return n.FromRequests }))
	for _, n := range slices.Concat(u.Needs, u.Denied) {
		if n.FromRequests || n.MetBy(fromSource) {
			continue
		}
		// An old analysis gave the checks that depend on a fact as needs, except for escalate and bind.
		isOld := n.Program != ""
		ruledOut := func(fact sidecheck.Fact) bool { return isOld && fact != sidecheck.Grants || fact == sidecheck.FromNode }
		caused := lists.Filter(sidecheck.For(n.Permission, ruledOut), func(k sidecheck.Kept) bool { return !isOld || len(k.Unless) == 0 })
		checks = append(checks, lists.Map(caused, u.causedBy)...)
	}
	u.reserveSideChecks(checks)
}

// reserveSideChecks makes one reserve for each check, however many requests cause it.
func (u *Usage) reserveSideChecks(checks []sideCheck) {
	byReason := lists.GroupBy(checks, func(c sideCheck) string { return c.reason })
	for _, reason := range byReason.Keys {
		u.reserve(reason, diag.Position{}, permissionsOf(byReason.Items[reason]))
	}
}

func permissionsOf(checks []sideCheck) rbac.Set {
	return rbac.Union(lists.Map(checks, func(c sideCheck) rbac.Set { return c.permissions })...)
}
