package check

import (
	"fmt"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/needs/workload"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

func (u *Usage) reserve(reason string, at diag.Position, permissions rbac.Set, assumptions ...string) {
	if kept := u.withGet(u.Granted.Intersect(permissions)); !u.Used.ContainsAll(kept) {
		u.Reserves = append(u.Reserves, Reserve{Reason: reason, Position: at, Permissions: kept, Assumptions: assumptions})
	}
}

// reserveForGaps keeps what each gap concerns, and everything for unreadable input. Damage to a log
// does not undo what the source shows, since without the log the source would be enough.
func (u *Usage) reserveForGaps() {
	if u.Applier() {
		u.reserve("it applies manifests of any kind, so a broad role is by design", diag.Position{}, u.Granted)
	}
	for _, gap := range slices.Concat(u.evidence.Gaps, u.assumed) {
		if gap.Unreadable && (!needs.IsLogGap(gap) || u.restsOnLog() || u.TrustsLog()) {
			u.reserve(gap.Message, gap.Position, u.Granted)
			continue
		}
		concerned, first := u.concernedBy(gap), len(u.Reserves)
		if len(gap.CustomUnder) > 0 {
			u.reserve(gap.Message, gap.Position, concerned.Filter(u.mayBeCustom), gap.Assumptions...)
		}
		u.reserve(gap.Message, gap.Position, concerned, slices.Concat(gap.Assumptions, gap.CustomUnder)...)
		for i := first; i < len(u.Reserves); i++ {
			u.Reserves[i].onTheSide = gap.Kind == diag.GapServerCheck
		}
	}
}

// concernedBy returns the granted permissions that a gap may need.
func (u *Usage) concernedBy(gap diag.Gap) rbac.Set {
	if len(gap.Unless) > 0 && u.Granted.ContainsAll(rbac.NewSet(gap.Unless...)) {
		return rbac.Set{}
	}
	var named []string
	if !gap.FromRequests {
		named = u.namedNamespaces(gap.Program)
	}
	concerned := u.Granted.Intersect(u.elsewhere(gap.Concerns, named))
	if len(gap.After)+len(gap.Except) == 0 && gap.Only == "" {
		return concerned
	}
	return concerned.Filter(func(p rbac.Permission) bool {
		if len(gap.After) > 0 && !u.mayCause(gap, p) {
			return false
		}
		switch gap.Only {
		case diag.CustomResources:
			return u.mayBeCustom(p)
		case diag.ClusterScopedResources:
			resource, known := u.authorizer.Snapshot.Catalog.Lookup(p.Group, p.BaseResource())
			return p.Scope == rbac.ClusterWide && (!known || !resource.Namespaced) && !slices.Contains(gap.Except, p)
		default:
			return !slices.Contains(gap.Except, p)
		}
	})
}

// mayCause reports whether a granted request leads to a check of p. One that is refused leads to none.
func (u *Usage) mayCause(gap diag.Gap, p rbac.Permission) bool {
	onOwnResource := !slices.ContainsFunc(slices.Concat(gap.Concerns, gap.After), func(other rbac.Permission) bool { return other.Target() != gap.After[0].Target() })
	return slices.ContainsFunc(gap.After, func(cause rbac.Permission) bool {
		if cause.Scope = rbac.ClusterWide; onOwnResource {
			cause.Group, cause.Resource = p.Group, p.Resource
		}
		return u.Granted.Overlaps(cause)
	})
}

func (u *Usage) mayBeCustom(p rbac.Permission) bool {
	return p.URL == "" && !u.authorizer.Snapshot.Catalog.IsBuiltInGroup(p.Group)
}

// isWorthShowing leaves out a gap from requests that is unlikely to hide a need, unless it keeps a
// permission that would otherwise go.
func (u *Usage) isWorthShowing(gap diag.Gap) bool {
	unlikely := len(gap.Assumptions) > 0 || slices.Contains([]diag.GapKind{diag.GapServerCheck, diag.GapUnknownScope, diag.GapPossibleRequest}, gap.Kind)
	accepted := Reserve{Assumptions: gap.Assumptions}.isReleasedBy(u.options.Assume)
	return gap.FromRequests && !accepted && (!unlikely || !u.Used.ContainsAll(u.concernedBy(gap)))
}

func (u *Usage) reserveForSource() {
	for _, spot := range needs.BlindSpots() {
		u.reserve(spot.Reason, diag.Position{}, spot.HidesFromSource(u.held()))
	}
	u.reserveSideChecksForSource()
	u.reserveOtherPlurals()
	u.reserveForOtherContainers()
}

func (u *Usage) reserveForOtherContainers() {
	for _, c := range u.running.Companions {
		for _, rule := range c.KnownNeeds() {
			u.reserve(fmt.Sprintf("the container %s of %s uses it", c.Name, c.Workload.Title()), c.Workload.Position, rbac.NewSet(rule.Permissions(rbac.ClusterWide)...))
		}
	}
	switch {
	case len(u.running.Others) == 0:
	case u.TrustsLog():
		u.reserveForLogs()
	default:
		u.reserveForOtherProgram(u.running.Others[0])
	}
}

func (u *Usage) reserveForOtherProgram(c workload.Container) {
	gap := diag.GapOtherProgram.New(c.Workload.Position,
		"the container %s of %s (image %s) runs as the same account, and its source was not given", c.Name, c.Workload.Title(), c.Image).
		WithRemedy(fmt.Sprintf("add --source %s=DIR for it, or an audit log with --trust-log", u.Subject)).About(u.Subject, "")
	u.assumed = append(u.assumed, gap)
	u.reserve(gap.Message, gap.Position, u.Granted)
}

func (u *Usage) reserveForLogs() {
	seen := needs.Permissions(slices.Concat(u.Needs, u.Denied))
	seen = seen.Union(u.reserveOtherNamespaces(seen))
	for _, spot := range needs.BlindSpots() {
		switch {
		case !slices.ContainsFunc(u.Logs, spot.AffectsLog):
		case spot.OfSomeLogs():
			u.reserve(spot.Reason, diag.Position{}, spot.HidesFromLog(u.Granted, seen))
		default:
			u.reserveUnloggable(spot.Reason, spot.HidesFromLog(u.Granted, seen))
		}
	}
	u.reserveSideChecksForLogs(seen)
	var watches []rbac.Permission
	for _, n := range u.Denied {
		if n.Permission.Verb == "list" {
			watches = append(watches, n.Permission.WithVerb("watch"))
		}
	}
	u.reserve("its list was denied, so the watch that follows a list was never tried", diag.Position{}, rbac.NewSet(watches...))
	if !u.options.TrustLog {
		// It comes first because it is the reason that holds for all of them.
		specific := u.Reserves
		u.Reserves = nil
		u.reserve("not in the log, but a log alone cannot show that a permission is unused (add --source, or --trust-log)", diag.Position{}, u.Granted)
		u.Reserves = append(u.Reserves, specific...)
	}
}

// reserveOtherNamespaces is for a controller that watches every namespace: the ones in its log are
// only where the work happened to be. Its own and kube-system hold its configuration too, so there
// it takes a request for what it watches to show that. It returns the requests so widened.
func (u *Usage) reserveOtherNamespaces(seen rbac.Set) rbac.Set {
	catalog := u.authorizer.Snapshot.Catalog
	watched := seen.Filter(func(p rbac.Permission) bool {
		return p.Verb == "watch" && p.Scope == rbac.ClusterWide && !catalog.ClusterScoped(p.Group, p.Resource)
	})
	if watched.IsEmpty() {
		return rbac.Set{}
	}
	isWatched := func(p rbac.Permission) bool {
		return watched.Contains(rbac.Permission{Verb: "watch", Group: p.Group, Resource: p.BaseResource()})
	}
	ownKindIn := map[rbac.Scope]bool{}
	for p := range seen.All() {
		ownKindIn[p.Scope] = ownKindIn[p.Scope] || isWatched(p) && !catalog.IsBuiltInGroup(p.Group)
	}
	var anywhere []rbac.Permission
	for p := range seen.All() {
		if isWatched(p) || ownKindIn[p.Scope] || p.Scope != rbac.InNamespace(u.Subject.Namespace) && p.Scope != rbac.InNamespace(snapshot.SystemNamespace) {
			anywhere = append(anywhere, p.In(rbac.ClusterWide))
		}
	}
	reason := fmt.Sprintf("it watches %s in every namespace, so its next object may be in any", watched.Slice()[0].Target())
	u.reserve(reason, diag.Position{}, rbac.NewSet(anywhere...))
	return rbac.NewSet(anywhere...)
}
