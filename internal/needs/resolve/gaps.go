package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/assume"
	"leastwise/internal/needs/sidecheck"
	"leastwise/internal/rbac"
)

// concern is a permission that is possible but not expected, with the gap that it belongs to.
type concern struct {
	rbac.Permission
	gap diag.Gap
	// group tells apart the gaps of one kind and message, and when says the conditions in words.
	group, when string
}

// gapsOf returns the gaps for the items that are not expected, and for what the server checks on the
// side of any item. What is needed in any case is no gap.
func (r *resolver) gapsOf(items []item, needed rbac.Set) []diag.Gap {
	type sent struct {
		rbac.Permission
		request     *needs.Request
		assumptions string
	}
	var concerns []concern
	checked := map[sent]bool{}
	for _, i := range items {
		if !i.isExpected() && !needed.Contains(i.Permission) {
			concerns = append(concerns, r.concernOf(i))
		}
		if key := (sent{i.Permission, i.request, strings.Join(i.assumptions, " ")}); !i.request.Unsent && i.Verb != rbac.Wildcard && !checked[key] {
			checked[key] = true
			concerns = append(concerns, r.sideChecks(i)...)
		}
	}
	alike := lists.GroupBy(concerns, func(c concern) string {
		return fmt.Sprint(c.gap.Kind, c.gap.Message, c.group, c.gap.Assumptions, c.gap.Reach, c.gap.Unless)
	})
	var gaps []diag.Gap
	for _, key := range alike.Keys {
		if open := lists.Filter(alike.Items[key], func(c concern) bool { return !needed.Contains(c.Permission) }); len(open) > 0 {
			gaps = append(gaps, joined(open))
		}
	}
	atPosition := lists.GroupBy(gaps, func(gap diag.Gap) diag.Position { return gap.Position }).Items
	return diag.SortGaps(lists.Filter(gaps, func(gap diag.Gap) bool {
		return !slices.ContainsFunc(atPosition[gap.Position], func(other diag.Gap) bool { return saysAll(other, gap) && !saysAll(gap, other) })
	}))
}

// saysAll reports whether one gap keeps all that another does, whichever assumptions are accepted.
func saysAll(wide, narrow diag.Gap) bool {
	within := func(some, all []string) bool { return len(lists.SortedUnion(some, all)) == len(all) }
	return (wide.Only == "" || wide.Only == narrow.Only) && len(wide.Unless)+len(wide.After) == 0 && (len(wide.Except) == 0 || slices.Equal(wide.Except, narrow.Except)) &&
		within(wide.Assumptions, narrow.Assumptions) && within(wide.CustomUnder, lists.SortedUnion(narrow.CustomUnder, narrow.Assumptions)) &&
		rbac.NewSet(wide.Concerns...).ContainsAll(rbac.NewSet(narrow.Concerns...))
}

func (r *resolver) newGap(kind diag.GapKind, message string, i item) diag.Gap {
	var at diag.Position
	if len(i.request.Evidence) > 0 {
		at = i.request.Evidence[0].Position
	}
	gap := kind.New(at, "%s", message).About(r.program.Subject, r.program.Path)
	gap.Reach, gap.Assumptions, gap.FromRequests = i.request.Reach, i.assumptions, true
	return gap
}

func (r *resolver) concernOf(i item) concern {
	gap := r.newGap(i.doubt.Kind, i.doubt.Message, i)
	// The rules that the program spells out stay in any case, since it may bind the role too.
	if i.request.Unsent && i.request.Instead != nil && (i.request.Binds != nil || slices.Contains(i.assumptions, assume.WrittenRoles)) {
		gap.Unless = []rbac.Permission{i.request.Instead.In(i.Scope)}
	}
	group := gap.Position.String()
	if gap.Kind == diag.GapUnknownIdentity {
		group = "" // Every request of an impersonating client would repeat it.
	}
	return concern{i.Permission, gap, group, needs.Need{When: i.conditions()}.WhenText()}
}

func (r *resolver) sideChecks(i item) []concern {
	ruledOut := func(fact sidecheck.Fact) bool {
		return fact == sidecheck.FromNode && r.program.Subject.Kind != rbac.KindNode || slices.Contains(i.request.RuledOut, string(fact))
	}
	var forCustom []sidecheck.Kept
	if custom := i.Permission; len(i.request.CustomUnder) > 0 {
		custom.Group = "custom.invalid"
		forCustom = sidecheck.For(custom, ruledOut)
	}
	var concerns []concern
	for _, kept := range sidecheck.For(i.Permission, ruledOut) {
		gap := r.newGap(diag.GapServerCheck, kept.Reason, i)
		gap.After, gap.Unless, gap.Except = kept.Causes, kept.Unless, nil
		if !slices.ContainsFunc(forCustom, func(other sidecheck.Kept) bool { return other.ID == kept.ID }) {
			gap.Assumptions, gap.CustomUnder = lists.SortedUnion(gap.Assumptions, gap.CustomUnder), nil
		}
		for _, p := range kept.Permissions {
			c := concern{Permission: p, gap: gap, group: p.Target()}
			if p.Group != i.Group || p.Resource != i.Resource {
				c.gap.Reach, c.group = diag.Reach{}, "" // It limits the request's own resource only.
			}
			concerns = append(concerns, c)
		}
	}
	return concerns
}

// joined returns one gap for concerns that differ only in their permissions.
func joined(concerns []concern) diag.Gap {
	gap := slices.MinFunc(concerns, func(a, b concern) int { return a.gap.Position.Compare(b.gap.Position) }).gap
	gap.Concerns = rbac.NewSet(lists.Map(concerns, func(c concern) rbac.Permission { return c.Permission })...).Slice()
	gap.After = rbac.NewSet(slices.Concat(lists.Map(concerns, func(c concern) []rbac.Permission { return c.gap.After })...)...).Slice()
	if gap.Kind == diag.GapUnknownKind && gap.Message == "" {
		verbs := slices.SortedFunc(slices.Values(lists.Map(concerns, func(c concern) string { return c.Verb })), rbac.CompareVerbs)
		gap.Message = strings.Join(slices.Compact(verbs), ", ") + " on " + describeUnknown(gap.Concerns[0])
		if len(gap.Except) > 0 {
			gap.Message += ", apart from the kinds that its cache has options for"
		}
		if slices.Contains(gap.Concerns, rbac.AllResources.WithVerb("create")) {
			gap.Remedy = "it creates objects of any kind, so a broad role is by design: have it impersonate an account with fewer permissions"
		}
	}
	if when := concerns[0].when; when != "" && !slices.ContainsFunc(concerns, func(c concern) bool { return c.when != when }) {
		gap.Message += ", when " + when
	}
	return gap
}

func describeUnknown(p rbac.Permission) string {
	subresource := p.Subresource()
	if subresource != "" {
		subresource = "the " + subresource + " of "
	}
	switch {
	case p.BaseResource() != rbac.Wildcard:
		return p.Resource + " of a group that is known only at run time"
	case p.Group != rbac.Wildcard:
		return subresource + "a kind of the " + cmp.Or(p.Group, "core") + " group that is known only at run time"
	default:
		return subresource + "a kind that is known only at run time"
	}
}

// launchGaps returns the ways in which the workload lets requests be sent that are in no call of the program.
func (r *resolver) launchGaps() []diag.Gap {
	var gaps []diag.Gap
	add := func(message, assumption string) {
		gap := diag.GapPossibleRequest.New(r.Workload, "%s", message).About(r.program.Subject, r.program.Path).Concerning(rbac.Everything().Slice()...)
		gap.Assumptions, gap.FromRequests = []string{assumption}, true
		gaps = append(gaps, gap)
	}
	if r.Launch.IsScripted() {
		add("a script starts the program, and may start others", assume.ChildProcesses)
	}
	if r.Launch.NamesToken() {
		add("the workload gives the program the path of the account's token, so it may send any request", assume.TokenUse)
	}
	return gaps
}
