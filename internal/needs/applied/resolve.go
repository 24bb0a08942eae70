package applied

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Standing is what a subject has now. Where the server accepts one of several permissions, the need is
// the one that the subject has. The zero Standing knows nothing.
type Standing struct {
	// Held is what the server counts when the subject grants something. It has the rules that allow no
	// request too, such as those on nodes in a Role.
	Held        rbac.Set
	attachments []access.Attachment
	known       bool
}

// StandingOf returns a user's Standing.
func StandingOf(a *access.Authorizer, user rbac.User) Standing {
	var held []rbac.Permission
	if user.InGroup(rbac.GroupMasters) {
		held = rbac.Everything().Slice()
	}
	for _, grant := range a.Grants(user) {
		if grant.Binding.Conditional {
			continue
		}
		rule := grant.Rule.Rule
		// The server asks a cloud's authorizer only about bind and escalate.
		if grant.Binding.Cloud != "" {
			rule.Verbs = lists.Filter([]string{"bind", "escalate"}, func(verb string) bool {
				return slices.Contains(rule.Verbs, verb) || slices.Contains(rule.Verbs, rbac.Wildcard)
			})
		}
		held = append(held, rule.Permissions(grant.Binding.Scope())...)
	}
	return Standing{Held: rbac.NewSet(held...), attachments: a.Attachments(user), known: true}
}

func (s Standing) holds(permissions ...rbac.Permission) bool {
	return !slices.ContainsFunc(permissions, func(p rbac.Permission) bool { return !s.Held.Contains(p) })
}

func (s Standing) isBoundIn(namespace string) bool {
	return slices.ContainsFunc(s.attachments, func(t access.Attachment) bool { return t.Binding.Namespace == namespace })
}

// Result is what one subject's installs take. Needs are the likely answer. With Kept and the
// concerns of the gaps they are the possible answer.
type Result struct {
	Needs []needs.Need
	Gaps  []diag.Gap
	Kept  []Kept
}

// Kept are permissions that an install may use in some case, but that a new role should not get.
type Kept struct {
	Reason string
	diag.Position
	Permissions []rbac.Permission
}

// resolver is the work on one install.
type resolver struct {
	*Result
	Standing
	install  *needs.Install
	snapshot *snapshot.Snapshot
	kinds    kinds
	objects  []*object
	// homes are the namespaces in which permissions are not limited to names.
	homes map[string]bool
}

// Resolve works out what one subject's installs take in a cluster.
func Resolve(installs []needs.Install, s *snapshot.Snapshot, standing Standing) Result {
	var result Result
	kinds := newKinds(s.Catalog, installs)
	for i := range installs {
		r := &resolver{Result: &result, Standing: standing, install: &installs[i], snapshot: s, kinds: kinds}
		first := len(result.Needs)
		if r.install.Incomplete {
			r.keep("not all that "+r.install.Name+" installs is known", r.install.Position, rbac.Everything().Slice()...)
		}
		r.placeObjects()
		switch r.install.Tool {
		case needs.Kubectl:
			r.withKubectl()
		case needs.KustomizeController:
			r.withKustomizeController()
		case needs.Helm, needs.HelmController:
			r.withHelm()
		}
		r.addServerChecks()
		r.noteNewNamespaces(result.Needs[first:])
	}
	result.Needs = needs.MergeNeeds(result.Needs)
	for i := range result.Needs {
		result.Needs[i].Evidence = needs.FewCallSites(result.Needs[i].Evidence)
	}
	result.Needs = withoutCovered(result.Needs)
	result.Gaps = diag.SortGaps(result.Gaps)
	return result
}

// Alone returns the profile with the needs and gaps of its installs, where no grants are known.
func Alone(p needs.Profile, s *snapshot.Snapshot) needs.Profile {
	parts := []needs.Profile{p}
	for _, installs := range lists.GroupBy(p.Installs, func(i needs.Install) rbac.Subject { return i.Subject }).Items {
		result := Resolve(installs, s, Standing{})
		parts = append(parts, needs.Profile{Needs: result.Needs, Gaps: result.Gaps})
	}
	return needs.Merge(parts...)
}

// withoutCovered drops the conditional needs that add nothing to the certain ones.
func withoutCovered(all []needs.Need) []needs.Need {
	certain := needs.Permissions(slices.DeleteFunc(slices.Clone(all), needs.Need.Conditional))
	return slices.DeleteFunc(all, func(n needs.Need) bool { return n.Conditional() && certain.Contains(n.Permission) })
}

// condition completes "needed when ...". The empty one always holds.
type condition string

const always condition = ""

// cause is why something is needed.
type cause struct {
	at     diag.Position
	reason string
	when   []condition
}

// only returns the cause with one more condition.
func (c cause) only(when condition) cause {
	if when != always {
		c.when = append(slices.Clip(c.when), when)
	}
	return c
}

func (r *resolver) need(why cause, permissions ...rbac.Permission) {
	when := lists.Map(why.when, func(c condition) needs.Condition { return needs.Condition{Kind: needs.OnOther, Name: string(c)} })
	for _, p := range permissions {
		r.Needs = append(r.Needs, needs.Need{Permission: p, Subject: r.install.Subject, Applied: true, FromRequests: true, When: when,
			Evidence: []needs.Evidence{{Kind: needs.FromManifest, Position: why.at, Reason: why.reason}}})
	}
}

func (r *resolver) keep(reason string, at diag.Position, permissions ...rbac.Permission) {
	i := slices.IndexFunc(r.Kept, func(k Kept) bool { return k.Reason == reason })
	if i < 0 {
		i, r.Kept = len(r.Kept), append(r.Kept, Kept{Reason: reason, Position: at})
	}
	r.Kept[i].Permissions = append(r.Kept[i].Permissions, permissions...)
}

func (r *resolver) gap(gap diag.Gap) {
	gap.FromRequests = true
	r.Gaps = append(r.Gaps, gap.About(r.install.Subject, ""))
}

// everythingIn is all that a binding in the scope can grant.
func everythingIn(scope rbac.Scope) []rbac.Permission {
	if scope == rbac.ClusterWide {
		return rbac.Everything().Slice()
	}
	return []rbac.Permission{rbac.AllResources.In(scope)}
}
