package check

import (
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Missing is a permission that is needed and not granted.
type Missing struct {
	Permission rbac.Permission
	// When is "" where the request is certain to be refused.
	When string
	// Reason says how the grants fall short.
	Reason string
	// Unlock is the change to the code that would make the present grants enough.
	Unlock string
	// GrantedTo are the service accounts that may have been given the permission by mistake.
	GrantedTo []rbac.Subject
	// Denied is set if a log shows the refusal.
	Denied   bool
	Evidence []needs.Evidence
}

// mostAlternatives is how many conditions are spelled out for one permission.
const mostAlternatives = 3

// Missing returns the needs and denied requests that the grants do not allow, one for each
// permission, certain ones first.
func (u *Usage) Missing() []Missing {
	withConditional := u.Granted
	u = u.withSureGrants()
	var unmet []needs.Need
	for _, n := range u.Needs {
		// The Node authorizer's answers depend on the pods of the moment, so trust the log's.
		if !n.IsLogged() || u.Subject.Kind != rbac.KindNode {
			unmet = u.appendUnmet(unmet, n)
		}
	}
	unmet = u.excuse(unmet, false)
	fromNeeds := len(unmet)
	for _, n := range u.Denied {
		unmet = u.appendUnmet(unmet, n)
	}
	unmet = append(unmet[:fromNeeds], u.excuse(unmet[fromNeeds:], true)...)
	denied := needs.Permissions(unmet[fromNeeds:])
	certain := needs.Permissions(slices.DeleteFunc(slices.Clone(unmet), needs.Need.Conditional))

	var missing []Missing
	open := lists.Filter(needs.MergeNeeds(keepEvidence(unmet)), func(n needs.Need) bool { return !n.Conditional() || !certain.Contains(n.Permission) })
	byPermission := lists.GroupBy(open, func(n needs.Need) rbac.Permission { return n.Permission })
	for _, p := range byPermission.Keys {
		alternatives := byPermission.Items[p]
		n := alternatives[0]
		m := Missing{Permission: p, When: describeAlternatives(alternatives), Denied: denied.Contains(p), Evidence: n.Evidence}
		for _, other := range alternatives[1:] {
			m.Evidence = needs.MergeEvidence(slices.Concat(m.Evidence, other.Evidence))
		}
		m.Reason, m.Unlock = u.shortfall(n)
		if withConditional.Contains(p) && !u.Granted.Contains(p) {
			m.Reason = "the cloud grants it only under a condition"
		}
		// That the installed accounts have what the installer must hold is no mistake.
		if !slices.ContainsFunc(m.Evidence, func(e needs.Evidence) bool { return e.Kind == needs.FromManifest }) {
			m.GrantedTo = u.grantedToOthers(n.Permission)
		}
		if len(m.GrantedTo) > 0 {
			m.Reason += "; it is granted to another account, " + words.Few(lists.Map(m.GrantedTo, rbac.Subject.String), 3)
		}
		if m.Denied && len(u.Programs) == 0 && n.Permission.Verb == "list" && !u.Granted.Contains(n.Permission.WithVerb("watch")) {
			m.Reason += "; if the list is an informer's, its watch will be refused next"
		}
		missing = append(missing, m)
	}
	slices.SortStableFunc(missing, func(a, b Missing) int { return min(len(a.When), 1) - min(len(b.When), 1) })
	return missing
}

// describeAlternatives says when one of some needs arises, and leaves out each that another takes in.
func describeAlternatives(all []needs.Need) string {
	var shown []needs.Need
	for _, n := range slices.SortedStableFunc(slices.Values(all), func(a, b needs.Need) int { return len(a.When) - len(b.When) }) {
		if !slices.ContainsFunc(shown, n.OnlyWhen) {
			shown = append(shown, n)
		}
	}
	texts := lists.Map(shown[:min(len(shown), mostAlternatives)], needs.Need.WhenText)
	if len(shown) > mostAlternatives {
		texts = append(texts, "in other cases")
	}
	return strings.Join(texts, ", or ")
}

// grantedToOthers returns the service accounts with the subject's name or namespace that have p. It
// leaves out those that a workload runs as, since they are likely to need it themselves.
func (u *Usage) grantedToOthers(p rbac.Permission) []rbac.Subject {
	return lists.Filter(u.idleAccounts(), func(other rbac.Subject) bool {
		isNear := other.Namespace == u.Subject.Namespace || other.Name == u.Subject.Name
		return isNear && u.granted.Get(other, func() rbac.Set { return u.authorizer.Permissions(other.User()) }).Contains(p)
	})
}

// findIdleAccounts returns the bound service accounts that no workload runs as.
func findIdleAccounts(s *snapshot.Snapshot) []rbac.Subject {
	var idle []rbac.Subject
	for _, binding := range s.Bindings {
		for _, bound := range binding.Subjects {
			if !bound.Default && bound.Subject.Kind == rbac.KindServiceAccount && len(s.WorkloadsAs(bound.Subject)) == 0 {
				idle = append(idle, bound.Subject)
			}
		}
	}
	return lists.Distinct(idle)
}

// keepEvidence gives each certain need the evidence of the conditional ones for the same permission,
// which merging would drop. A denial in a log is then still traced to its call site.
func keepEvidence(unmet []needs.Need) []needs.Need {
	byPermission := map[rbac.Permission][]needs.Evidence{}
	for _, n := range unmet {
		if n.Conditional() {
			byPermission[n.Permission] = append(byPermission[n.Permission], n.Evidence...)
		}
	}
	for i, n := range unmet {
		if _, logged := n.Logged(); logged && !n.Conditional() {
			unmet[i].Evidence = slices.Concat(n.Evidence, byPermission[n.Permission])
			delete(byPermission, n.Permission)
		}
	}
	return unmet
}

// appendUnmet adds n if the grants fall short of it. Where they name objects and the evidence does
// not say which objects it wants, they may well be enough, so that becomes a condition.
func (u *Usage) appendUnmet(unmet []needs.Need, n needs.Need) []needs.Need {
	switch {
	case n.MetBy(u.Granted), n.Applied && n.MetBy(u.grantable):
		return unmet
	case n.Applied:
		n.Applied, n.When = false, slices.Concat(n.When, u.unlessUnknownRoleGrants(n.Permission))
		return append(unmet, n)
	}
	if names := u.Granted.NamesFor(n.Permission); len(names) > 0 && mayAskOnlyFor(n, names) {
		n.When = append(slices.Clone(n.When), needs.Condition{Kind: needs.OnOther, Name: "it asks for an object other than " + words.Few(names, 4)})
	}
	if n.UnknownNamespace && !n.Conditional() {
		if granted := u.Granted.Within(n.Permission); !granted.IsEmpty() {
			n.When = append(slices.Clone(n.When), needs.Condition{Kind: needs.OnOther, Name: "the request is not only " + scopesOf(granted)})
		}
	}
	if other, ok := u.otherPlural(n); ok && u.Granted.Contains(other) {
		n.When = append(slices.Clone(n.When), needs.Condition{Kind: needs.OnOther,
			Name: fmt.Sprintf("its CRD's plural is %s and not %s", n.Permission.BaseResource(), other.BaseResource())})
	}
	n.Program = ""
	return append(unmet, n)
}

func mayAskOnlyFor(n needs.Need, names []string) bool {
	if logged, ok := n.Logged(); ok {
		return !logged.Unnamed && !slices.ContainsFunc(logged.Names, func(name string) bool { return !slices.Contains(names, name) })
	}
	return n.UnknownName || n.Permission.Naming() == rbac.AlwaysNamed && (slices.Contains(rbac.StandardVerbs, n.Permission.Verb) || n.Permission.Subresource() != "")
}

// shortfall says what is granted instead of n. If anything is, a change to the code may close the distance.
func (u *Usage) shortfall(n needs.Need) (reason, unlock string) {
	p := n.Permission
	if p.URL != "" {
		return "no rule grants it", ""
	}
	sameVerb := u.Granted.Within(rbac.Permission{Verb: p.Verb, Group: p.Group, Resource: p.Resource})
	sameResource := u.Granted.Within(rbac.Permission{Verb: rbac.Wildcard, Group: p.Group, Resource: p.Resource})
	switch {
	case !sameVerb.IsEmpty():
		reason = "it is granted only " + scopesOf(sameVerb)
	case !sameResource.IsEmpty():
		reason = fmt.Sprintf("only %s granted on %s", verbsOf(sameResource), p.Target())
	default:
		return u.nothingGranted(p), ""
	}
	if i := slices.IndexFunc(n.Evidence, func(e needs.Evidence) bool { return e.Unlock != "" }); i >= 0 {
		unlock = n.Evidence[i].Unlock
	}
	return reason, unlock
}

// nothingGranted points out the commonest slip: the right resource under another API group.
func (u *Usage) nothingGranted(p rbac.Permission) string {
	elsewhere := u.onResource.Get(p.Resource, func() *rbac.Rewrite {
		return rbac.NewFilter(func(granted rbac.Permission) bool { return granted.Resource == p.Resource })
	}).Of(u.Granted)
	if elsewhere.IsEmpty() {
		return "no rule grants anything on " + p.Target()
	}
	return fmt.Sprintf("the rules name %s in the API group %q, not %q", p.Resource, elsewhere.Slice()[0].Group, p.Group)
}

func scopesOf(granted rbac.Set) string {
	var scopes []string
	for p := range granted.All() {
		switch {
		case p.Name == "":
			scopes = append(scopes, p.Where())
		case p.Scope == rbac.ClusterWide:
			scopes = append(scopes, "for the name "+p.PlainName())
		default:
			scopes = append(scopes, "for the name "+p.PlainName()+" "+p.Where())
		}
	}
	return words.Few(scopes, 4)
}

func verbsOf(granted rbac.Set) string {
	var verbs []string
	for p := range granted.All() {
		verbs = append(verbs, p.Verb)
	}
	slices.SortFunc(verbs, rbac.CompareVerbs)
	if verbs = slices.Compact(verbs); len(verbs) == 1 {
		return verbs[0] + " is"
	}
	return strings.Join(verbs, ", ") + " are"
}

// Missed returns the logged requests that the analysis of the subject's source did not foresee.
func (u *Usage) Missed() []needs.Need { return u.evidence.Missed() }
