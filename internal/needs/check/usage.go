package check

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/applied"
	"leastwise/internal/needs/workload"
	"leastwise/internal/rbac"
)

// Verdict is the judgement of one permission.
type Verdict struct {
	// Status is Needed if any part of the permission is, and Unused only if all of it is.
	Status needs.Status
	// Reason is a clause that can follow the status and a colon.
	Reason string
	// Position is the call site or the gap behind the verdict, if there is one.
	diag.Position
	// Needs are those that use the permission, unconditional ones first.
	Needs []needs.Need
	// Narrower is the part to keep where the rest is unused: one namespace of a cluster-wide
	// grant, or some verbs of a wildcard. It is empty where all or nothing is to be kept.
	Narrower rbac.Set
}

// Reserve is a set of granted permissions that must be kept although no need for them is known.
type Reserve struct {
	Reason string
	diag.Position
	Permissions rbac.Set
	// Assumptions are IDs. Accepting any one of them lets the permissions go.
	Assumptions []string
	// onTheSide marks one for a check that the API server makes because of another request.
	onTheSide bool
}

// Usage is one subject's grants, set against the evidence. Nothing may change it.
type Usage struct {
	Subject rbac.Subject
	// User is the subject with its groups, those seen in logs included.
	User     rbac.User
	Programs []needs.Program
	Installs []needs.Install
	Logs     []needs.Log
	// Needs have their conditions settled. A run-time namespace is left in them only for a subject
	// that is not a service account.
	Needs  []needs.Need
	Denied []needs.Need
	// Granted is all that RBAC gives the subject, and Keep is the part of it that must stay: Used,
	// and each of the Reserves. Keep never exceeds Granted, so keeping it grants nothing new.
	Granted rbac.Set
	Keep    rbac.Set
	// Used is the granted part of the needs, conditional or not, and of the denied requests, with
	// get wherever list is, and what Kubernetes grants to everyone.
	Used     rbac.Set
	Reserves []Reserve

	authorizer *access.Authorizer
	evidence   needs.Profile
	options    Options
	// released are the reserves that accepted assumptions let go.
	released []Reserve
	running  workload.Account
	holdings []access.Holding
	public   rbac.Set
	assumed  []diag.Gap
	// grantable is Granted with the rules that allow no request. The server counts those too when the subject writes a role.
	grantable       rbac.Set
	keptForInstalls []applied.Kept
	// hasUnexplainedRequests is set if a log shows requests that the installs do not make.
	hasUnexplainedRequests bool
}

func newUsage(a *access.Authorizer, subject rbac.Subject, evidence needs.Profile, options Options) *Usage {
	u := &Usage{Subject: subject, User: subject.User(evidence.GroupsOf(subject)...), Programs: evidence.Programs, Installs: evidence.Installs,
		Logs: evidence.Logs, Denied: evidence.Denied, authorizer: a, evidence: evidence, options: options}
	u.Granted = a.Permissions(u.User)
	u.running = workload.Place(a.Snapshot, subject, u.Programs)
	u.readHoldings()
	u.resolveRequests()
	u.placeNeeds()
	u.hasUnexplainedRequests = u.logShowsMore()
	u.weigh()
	return u
}

// IfGranted returns the Usage that the subject would have with other permissions.
func (u *Usage) IfGranted(permissions []rbac.Permission) *Usage {
	holdings := lists.Map(permissions, func(p rbac.Permission) access.Holding { return access.Holding{Permission: p} })
	other := *u
	other.holdings, other.Reserves, other.assumed = holdings, nil, slices.Clone(u.assumed)
	other.Granted = rbac.NewSet(other.held()...)
	other.weigh()
	return &other
}

// weigh works out which of the grants must stay.
func (u *Usage) weigh() {
	u.Used = u.withGet(u.Granted.Intersect(u.wanted())).Union(u.public)
	u.reserveForGaps()
	switch {
	case len(u.Programs) > 0:
		u.reserveForSource()
	case len(u.Installs) > 0 && !u.hasUnexplainedRequests:
		u.reserveSideChecksForSource()
		u.reserveForOtherContainers()
	default:
		u.reserveForLogs()
	}
	u.reserveForInstalls()
	u.reserveCustomVerbs()
	all := u.Reserves
	// A reason that no assumption removes is the better one to give.
	slices.SortStableFunc(all, func(a, b Reserve) int { return min(len(a.Assumptions), 1) - min(len(b.Assumptions), 1) })
	u.released = lists.Filter(all, func(r Reserve) bool { return r.isReleasedBy(u.options.Assume) })
	u.Reserves = lists.Filter(all, func(r Reserve) bool { return !r.isReleasedBy(u.options.Assume) })
	u.Keep = u.keepUnder(u.options.Assume)
}

// readHoldings sets Kubernetes' grants to everyone apart from the RBAC grants that are to be judged.
func (u *Usage) readHoldings() {
	var public []rbac.Permission
	for _, holding := range u.authorizer.Holdings(u.User) {
		holding.Grants = slices.DeleteFunc(holding.Grants, func(g access.Grant) bool { return g.Authorizer != rbac.ByRBAC })
		if slices.ContainsFunc(holding.Grants, func(g access.Grant) bool { return g.IsDefault() && g.Bound.Subject.IsEveryone() }) {
			public = append(public, holding.Permission)
		} else if len(holding.Grants) > 0 {
			u.holdings = append(u.holdings, holding)
		}
	}
	u.public = rbac.NewSet(public...)
}

// wanted leaves out a logged need that the source or an install meets, so that their names survive.
func (u *Usage) wanted() rbac.Set {
	fromSource := needs.Permissions(slices.DeleteFunc(slices.Clone(u.Needs), needs.Need.IsLogged))
	logged := slices.DeleteFunc(slices.Concat(u.Needs, u.Denied), func(n needs.Need) bool { return n.MetBy(fromSource) })
	return fromSource.Union(needs.Permissions(logged))
}

// FromSource returns the needs that were found in source.
func (u *Usage) FromSource() []needs.Need {
	return slices.DeleteFunc(slices.Clone(u.Needs), func(n needs.Need) bool { return n.Program == "" })
}

// withGet adds the granted get wherever there is list. It shows nothing that list does not, and
// without it a change from a cached to a live read would fail.
func (u *Usage) withGet(kept rbac.Set) rbac.Set {
	var gets []rbac.Permission
	for p := range kept.All() {
		if p.Verb == "list" {
			gets = append(gets, p.WithVerb("get"))
		}
	}
	return kept.Union(u.Granted.Intersect(rbac.NewSet(gets...)))
}

// TrustsLog reports whether a log alone is taken to show that a permission is unused.
func (u *Usage) TrustsLog() bool {
	return u.options.TrustLog && len(u.Logs) > 0 && (u.restsOnLog() || len(u.running.Others) > 0)
}

// restsOnLog reports whether only a log says what the subject does, or a part of it.
func (u *Usage) restsOnLog() bool {
	return len(u.Programs) == 0 && (len(u.Installs) == 0 || u.hasUnexplainedRequests)
}

// Applier reports whether the subject runs a program that applies manifests of any kind.
func (u *Usage) Applier() bool {
	return slices.ContainsFunc(u.Programs, func(p needs.Program) bool { return p.Applier })
}

// Verdict judges a permission that the subject holds, or any part of one.
func (u *Usage) Verdict(p rbac.Permission) Verdict {
	verdict := u.judge(p)
	if verdict.Status != needs.Unused && !u.Keep.Contains(p) {
		verdict.Narrower = u.Keep.Intersect(rbac.NewSet(p))
	}
	return verdict
}

func (u *Usage) judge(p rbac.Permission) Verdict {
	if u.Used.Overlaps(p) {
		return u.needed(p)
	}
	for _, reserve := range u.Reserves {
		if reserve.Permissions.Overlaps(p) {
			return Verdict{Status: needs.Unknown, Reason: reserve.Reason, Position: reserve.Position}
		}
	}
	return Verdict{Status: needs.Unused, Reason: u.whyUnused()}
}

func (u *Usage) whyUnused() string {
	const byInstalls = "the manifests that it applies do not need it"
	reason := "no reachable code uses it"
	switch {
	case u.restsOnLog():
		reason = "no logged request used it"
	case len(u.Programs) == 0:
		return byInstalls
	}
	if len(u.Installs) > 0 {
		reason += ", and " + byInstalls
	}
	return reason
}

func (u *Usage) needed(p rbac.Permission) Verdict {
	verdict := Verdict{Status: needs.Needed}
	for _, conditional := range []bool{false, true} {
		for _, n := range u.Needs {
			if n.Conditional() == conditional && n.Permission.Overlaps(p) {
				verdict.Needs = append(verdict.Needs, n)
			}
		}
	}
	switch {
	case len(verdict.Needs) > 0:
		verdict.Reason, verdict.Position = whyNeeded(verdict.Needs[0])
	case u.public.Overlaps(p):
		verdict.Reason = "Kubernetes grants it to everyone"
	case needs.Permissions(u.Denied).Overlaps(p):
		verdict.Reason = "the log shows it being asked for and denied"
	default:
		verdict.Reason = "list is needed, and get shows nothing more"
	}
	return verdict
}

func whyNeeded(n needs.Need) (reason string, at diag.Position) {
	reason = "the code uses it"
	if logged, ok := n.Logged(); ok {
		reason = "the log shows " + words.Count(logged.Count, "request")
	} else if len(n.Evidence) > 0 {
		if at = n.Evidence[0].Position; n.Evidence[0].Reason != "" {
			reason = n.Evidence[0].Reason
		}
	}
	if n.Conditional() {
		reason += ", when " + n.WhenText()
	}
	return reason, at
}
