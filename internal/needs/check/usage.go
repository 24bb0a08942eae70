package check

import (
	"slices"
	"sync"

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

	membership

	*roleReader
	evidence needs.Profile
	options  Options
	// released are the reserves that accepted assumptions let go.
	released []Reserve
	running  workload.Account
	// held returns the subject's own RBAC permissions as the rules spell them, sorted. They can be very many.
	held     func() []rbac.Permission
	spelling spelling
	public   rbac.Set
	assumed  []diag.Gap
	// grantable is Granted with the rules that allow no request. The server counts those too when the subject writes a role.
	grantable       rbac.Set
	keptForInstalls []applied.Kept
	// hasUnexplainedRequests is set if a log shows requests that the installs do not make.
	hasUnexplainedRequests bool
}

func newUsage(roles *roleReader, subject rbac.Subject, evidence needs.Profile, options Options, members membership) *Usage {
	u := &Usage{Subject: subject, User: roles.authorizer.Snapshot.User(subject, evidence.GroupsOf(subject)...), Programs: evidence.Programs,
		Installs: evidence.Installs, Logs: evidence.Logs, Denied: evidence.Denied, membership: members, roleReader: roles, evidence: evidence, options: options}
	u.Granted = u.authorizer.Permissions(u.User)
	u.running = workload.Place(u.authorizer.Snapshot, subject, u.Programs)
	u.readHoldings()
	u.resolveRequests()
	u.placeNeeds()
	u.hasUnexplainedRequests = u.logShowsMore()
	u.weigh()
	return u
}

// IfGranted returns the Usage that the subject would have with other permissions.
func (u *Usage) IfGranted(permissions []rbac.Permission) *Usage {
	other := *u
	other.held, other.spelling = func() []rbac.Permission { return permissions }, readSpelling(permissions, u.authorizer.Snapshot.Catalog)
	other.Granted, other.Reserves, other.assumed = rbac.NewSet(permissions...), nil, slices.Clone(u.assumed)
	other.weigh()
	return &other
}

// weigh works out which of the grants must stay.
func (u *Usage) weigh() {
	u.Used = u.withGet(u.Granted.Intersect(u.wanted().Union(u.usedByMembers()))).Union(u.public)
	u.reserveForUnknownMembers()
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
	u.reserve("no request has this verb, but another component may check it", diag.Position{}, u.spelling.customVerbs)
	u.reserve("--keep asks for it", diag.Position{}, u.options.Keep)
	u.reserveForMembers()
	all := u.Reserves
	// A reason that no assumption removes is the better one to give.
	slices.SortStableFunc(all, func(a, b Reserve) int { return min(len(a.Assumptions), 1) - min(len(b.Assumptions), 1) })
	u.released = lists.Filter(all, func(r Reserve) bool { return r.isReleasedBy(u.options.Assume) })
	u.Reserves = lists.Filter(all, func(r Reserve) bool { return !r.isReleasedBy(u.options.Assume) })
	u.Keep = u.keepUnder(u.options.Assume)
}

// readHoldings sets Kubernetes' grants to everyone apart from the RBAC grants that are to be judged.
func (u *Usage) readHoldings() {
	attachments := u.authorizer.Attachments(u.User)
	toEveryone := lists.Filter(attachments, func(t access.Attachment) bool { return t.Bound.Subject.IsEveryone() })
	u.public, u.spelling = rbac.Union(lists.Map(toEveryone, u.authorizer.GrantedByDefault)...), u.spellingOf(attachments)
	u.held = sync.OnceValue(func() (permissions []rbac.Permission) {
		for _, area := range u.authorizer.Areas(u.User) {
			for _, holding := range u.ownHoldings(area) {
				permissions = append(permissions, holding.Permission)
			}
		}
		return permissions
	})
}

func (u *Usage) ownHoldings(area access.Area) []access.Holding {
	return slices.DeleteFunc(u.authorizer.HoldingsIn(area), func(holding access.Holding) bool {
		return slices.ContainsFunc(holding.Grants, func(g access.Grant) bool { return g.IsDefault() && g.Bound.Subject.IsEveryone() })
	})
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
	return kept.Union(u.Granted.Intersect(rbac.GetsForLists.Of(kept)))
}

// TrustsLog reports whether a log alone is taken to show that a permission is unused.
func (u *Usage) TrustsLog() bool {
	return u.options.TrustLog && len(u.Logs) > 0 && (u.restsOnLog() || len(u.running.Others) > 0 || slices.ContainsFunc(u.Members, (*Usage).TrustsLog))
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
		verdict.Narrower = u.Keep.Within(p)
	}
	return verdict
}

// KeyOfVerdicts is equal for the subjects and the namespaces in which these permissions of a binding in the scope,
// and their parts, get the same Verdict. Only the reasons for needed permissions may differ.
func (u *Usage) KeyOfVerdicts(permissions rbac.Set, scope rbac.Scope) lists.Key {
	part := func(s rbac.Set) lists.Key { return permissions.Intersect(s).KeyFor(scope) }
	key := permissions.KeyFor(scope).With(u.whyUnused(), part(u.Used), part(u.public), part(u.Keep))
	for _, reserve := range u.Reserves {
		if kept := part(reserve.Permissions); kept != (lists.Key{}) {
			key = key.With(reserve.Reason, reserve.Position, kept)
		}
	}
	return key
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
	case len(u.Members) > 0:
		return "no member used it"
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
	all := u.AllNeeds()
	for _, conditional := range []bool{false, true} {
		for _, n := range all {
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
	case u.wasDenied(p) || slices.ContainsFunc(u.Members, func(member *Usage) bool { return member.wasDenied(p) }):
		verdict.Reason = "the log shows it being asked for and denied"
	default:
		verdict.Reason = "list is needed, and get shows nothing more"
	}
	return verdict
}

func (u *Usage) wasDenied(p rbac.Permission) bool {
	return slices.ContainsFunc(u.Denied, func(n needs.Need) bool { return n.Permission.Overlaps(p) })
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
