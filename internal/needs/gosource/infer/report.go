package infer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
)

const (
	// maxEvidence is how many call sites are kept for one need.
	maxEvidence = 5
	// pathContext is how many callers are shown above a call site.
	pathContext = 2
	maxPath     = 6
)

// report turns uses into needs and gaps.
func (in *inference) report(program string) {
	type gapKey struct {
		doubt
		diag.Position
	}
	gaps := map[gapKey][]use{}
	var found []needs.Need
	for _, u := range in.uses {
		evidence := in.evidence(u)
		for _, when := range in.conditions(u) {
			if u.doubt != nil {
				key := gapKey{*u.doubt, evidence.Position}
				gaps[key] = append(gaps[key], u)
				continue
			}
			found = append(found, needs.Need{Permission: u.Permission, Program: program, When: when, Instead: u.instead, Evidence: []needs.Evidence{evidence}})
		}
	}
	in.result.Needs = withoutRedundant(needs.MergeNeeds(found))
	for i := range in.result.Needs {
		sites := slices.CompactFunc(in.result.Needs[i].Evidence, func(a, b needs.Evidence) bool { return a.Position == b.Position })
		in.result.Needs[i].Evidence = sites[:min(len(sites), maxEvidence)]
	}
	needed := needs.Permissions(in.result.Needs)
	for key, uses := range gaps {
		// What is needed in any case is no gap.
		if gap := in.gap(key.doubt, uses); !needed.ContainsAll(rbac.NewSet(gap.Concerns...)) {
			gap.Position, gap.Program = key.Position, program
			in.result.Gaps = append(in.result.Gaps, gap)
		}
	}
	in.result.Gaps = diag.SortGaps(in.result.Gaps)
}

// withoutRedundant drops the conditional needs for a permission that is needed by default too.
func withoutRedundant(found []needs.Need) []needs.Need {
	usual := map[rbac.Permission]bool{}
	for _, n := range found {
		usual[n.Permission] = usual[n.Permission] || !n.Conditional()
	}
	return slices.DeleteFunc(found, func(n needs.Need) bool { return n.Conditional() && usual[n.Permission] })
}

func (in *inference) gap(why doubt, uses []use) diag.Gap {
	var permissions []rbac.Permission
	var verbs, conditions []string
	for _, u := range uses {
		permissions, verbs = append(permissions, u.Permission), append(verbs, u.Verb)
		for _, when := range in.conditions(u) {
			conditions = append(conditions, needs.Need{When: when}.WhenText())
		}
	}
	gap := why.kind.New(diag.Position{}, "%s", why.message).Concerning(rbac.NewSet(permissions...).Slice()...)
	gap.Except = slices.DeleteFunc(slices.Clone(uses[0].except), func(p rbac.Permission) bool {
		return slices.ContainsFunc(uses, func(u use) bool { return !slices.Contains(u.except, p) })
	})
	if why.kind == diag.GapUnknownKind {
		slices.SortFunc(verbs, rbac.CompareVerbs)
		gap.Message = fmt.Sprintf("%s on %s", strings.Join(slices.Compact(verbs), ", "), describeUnknown(gap.Concerns[0]))
		if len(gap.Except) > 0 {
			gap.Message += ", leaving out the kinds that its cache confines"
		}
		if slices.ContainsFunc(gap.Concerns, createsAnyKind) {
			in.result.Applier = true
			gap.Remedy = "it applies objects of any kind, so a broad role is by design: have it impersonate an account with narrower rights"
		}
	}
	slices.Sort(conditions)
	if conditions = slices.Compact(conditions); len(conditions) == 1 && conditions[0] != "" {
		gap.Message += ", when " + conditions[0]
	}
	return gap
}

func createsAnyKind(p rbac.Permission) bool {
	return p.Verb == "create" && p.Group == rbac.Wildcard && p.Resource == rbac.Wildcard
}

func describeUnknown(p rbac.Permission) string {
	_, subresource := rbac.SplitResource(p.Resource)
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

// evidence points at the last call on the path that is in the program's own code.
func (in *inference) evidence(u use) needs.Evidence {
	e := needs.Evidence{Kind: needs.FromSource, Reason: u.reason, Indirect: u.indirect}
	if u.Scope == rbac.ClusterWide && u.namespaced {
		e.Unlock = u.unlock
	}
	path := u.call.Path
	if len(path) == 0 {
		return e
	}
	site := len(path) - 1
	for i, step := range path {
		if in.Workspace.IsOwn(step.Pos) {
			site = i
		}
	}
	e.Position = in.Workspace.Position(path[site].Pos)
	if site < len(path)-1 {
		e.Reason, e.Indirect = e.Reason+" in "+path[len(path)-1].Function, true
	}
	shown := path[max(0, site-pathContext):]
	if len(shown) > maxPath {
		shown = slices.Concat(shown[:maxPath-2], shown[len(shown)-2:])
	}
	for _, step := range shown {
		e.Path = append(e.Path, needs.Frame{Function: step.Function, Position: in.Workspace.Position(step.Pos)})
	}
	return e
}
