package text

import (
	"cmp"
	"fmt"
	"slices"

	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/reach/route"
	"leastwise/internal/report"
)

// How much a view of paths shows without --all.
const (
	pathsInFull = 6
	rowsListed  = 12
	namesListed = 6
)

// Paths is the view of who can become a target, or of where one subject can get.
func Paths(paths *report.Paths, all bool) *Page {
	page := &Page{}
	if paths.From.IsZero() {
		pathsOfAll(page, paths, all)
	} else {
		pathsOfOne(page, paths, all)
	}
	for _, note := range paths.Notes {
		page.Break()
		page.Line(0, Warn("Note:"), " ", note, ".")
	}
	if paths.Node != nil || slices.ContainsFunc(paths.Paths, goesThroughNode) {
		page.Break()
		page.Line(0, assumedModel(paths.Model))
	}
	return page
}

func goesThroughNode(path report.Path) bool {
	return slices.ContainsFunc(path.Steps, func(step report.Step) bool { return step.Route == route.KubeletToken })
}

// Steps numbers a path's steps, each with the permissions that it uses and their grants.
func Steps(page *Page, depth int, steps []report.Step) {
	for i, step := range steps {
		page.Line(depth, Strong(fmt.Sprint(i+1, ".")), " ", step.Text)
		for _, use := range step.Uses() {
			page.Item(depth+1, useText(step, use))
		}
		if step.Assumption != "" {
			page.Item(depth+1, Warn("assumes"), " that ", step.Assumption)
		}
	}
}

func useText(step report.Step, use report.UsedPermission) Text {
	if step.Route == route.Held {
		return adminGrant(use.Grant)
	}
	text := Name(use.Permission)
	if use.Permission.HasWildcard() {
		text = Join(words.Permissions([]rbac.Permission{use.Permission}))
	}
	if use.By != step.From {
		text = Join(text, " as ", Name(use.By))
	}
	if use.Grant.Authorizer == route.ByGain {
		return Join(text, ": gained in an earlier step")
	}
	return Join(text, ": ", Grant(use.Grant), Via(use.Grant, use.By))
}

// adminGrant points at the binding, which is the thing to change, where Grant would at the rule.
func adminGrant(grant report.Grant) Text {
	grant.Position = grant.BindingAt
	return Grant(grant)
}

func atMost(most int, all bool) int {
	if all {
		return 0
	}
	return most
}

func pathsOfAll(page *Page, paths *report.Paths, all bool) {
	var direct, indirect []report.Path
	for _, path := range paths.Paths {
		if path.Direct {
			direct = append(direct, path)
		} else {
			indirect = append(indirect, path)
		}
	}
	switch {
	case len(paths.Paths) == 0 && paths.Outcome.Incomplete:
		Incomplete(page, "The part that was read shows no path to ", Name(paths.To), ".")
	case len(paths.Paths) == 0:
		page.Line(0, Good("No subject"), " is or can become ", Name(paths.To), ", except Kubernetes' built-in subjects.")
	default:
		page.Line(0, Strong(words.Count(len(direct), "subject is", "subjects are")), " ", Name(paths.To), ", and ",
			Strong(fmt.Sprint(len(indirect), " more")), " can become it", assumedCount(indirect), ".")
	}
	otherGrants(page, paths.Gaps)
	directPaths(page, paths.To, direct, all)
	if len(paths.ChokePoints) > 0 {
		page.Heading("Choke points")
	}
	for _, point := range paths.ChokePoints {
		page.Item(1, Grant(point.Grant))
		page.Line(2, "without this binding, ", words.Count(len(point.Closes), "subject"), " can no longer become ", paths.To, ": ", subjectList(point.Closes, all))
	}
	if hidden := pathGroups(page, indirect, all); hidden > 0 {
		page.Break()
		page.Line(0, Dim(words.Count(hidden, "more subject has a path", "more subjects have other paths")), Hint(". --from SUBJECT shows one path, and --all shows every path."))
	}
	if all {
		directPaths(page, paths.To+" by Kubernetes' defaults", slices.DeleteFunc(slices.Clone(paths.BuiltIn), isIndirect), all)
		pathGroups(page, slices.DeleteFunc(slices.Clone(paths.BuiltIn), func(path report.Path) bool { return path.Direct }), all)
	} else {
		page.Break()
		builtInNote(page, len(paths.BuiltIn))
	}
}

func isIndirect(path report.Path) bool { return !path.Direct }

func assumedCount(paths []report.Path) Text {
	assumed := 0
	for _, path := range paths {
		if path.Assumed {
			assumed++
		}
	}
	if assumed == 0 {
		return nil
	}
	return Join(" (", words.Count(assumed, "path depends", "paths depend"), " on an assumption)")
}

// directPaths lists those who are the target already, by what makes them so.
func directPaths(page *Page, target string, direct []report.Path, all bool) {
	if len(direct) > 0 {
		page.Heading("Is ", target)
	}
	groups := groupPaths(direct, func(step report.Step) string { return step.Grant.BindingTitle() })
	for i, group := range groups {
		if i == rowsListed && !all {
			page.Line(1, Dim("and other subjects, through "+words.Count(len(groups)-i, "more binding")))
			break
		}
		page.Item(1, Names(sources(group), atMost(namesListed, all)))
		for _, step := range group[0].Steps {
			page.Line(2, adminGrant(*step.Grant), Via(*step.Grant, group[0].From))
		}
	}
}

// groupPaths puts together the paths whose first steps have the same key.
func groupPaths(paths []report.Path, key func(report.Step) string) [][]report.Path {
	alike := lists.GroupBy(paths, func(path report.Path) string {
		if len(path.Steps) == 0 {
			return ""
		}
		return key(path.Steps[0])
	})
	return lists.Map(alike.Keys, func(k string) []report.Path { return alike.Items[k] })
}

func sources(paths []report.Path) []rbac.Subject {
	return lists.Map(paths, func(path report.Path) rbac.Subject { return path.From })
}

// pathGroups shows one path for all the subjects whose first step is alike. Short paths with no assumption
// come first. It returns how many subjects it left out.
func pathGroups(page *Page, paths []report.Path, all bool) (hidden int) {
	groups := groupPaths(paths, func(step report.Step) string {
		key := step.Route + "\x00" + step.To + "\x00" + step.Assumption
		if all && step.Grant != nil {
			key += "\x00" + step.Grant.BindingTitle()
		}
		return key
	})
	rank := func(group []report.Path) int {
		if group[0].Assumed {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(groups, func(a, b []report.Path) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(len(a[0].Steps), len(b[0].Steps)), cmp.Compare(len(b), len(a)))
	})
	for i, group := range groups {
		if i >= pathsInFull && !all {
			hidden += len(group)
			continue
		}
		page.Heading(Name(group[0].From), assumedMark(group[0].Assumed))
		Steps(page, 1, group[0].Steps)
		if len(group) > 1 {
			page.Line(1, "Subjects with a similar path: ", Names(sources(group[1:]), atMost(namesListed, all)), ".")
		}
	}
	return hidden
}

func assumedMark(assumed bool) Text {
	if !assumed {
		return nil
	}
	return Join(" ", Warn("(depends on an assumption)"))
}

func pathsOfOne(page *Page, paths *report.Paths, all bool) {
	who := Name(paths.From)
	if paths.Node != nil {
		who = Join("An attacker on ", who)
	}
	switch {
	case len(paths.Paths) == 0 && paths.Outcome.Incomplete:
		Incomplete(page, "In the part that was read, ", Name(paths.From), " has no known path to ", Name(paths.To), ".")
	case len(paths.Paths) == 0:
		page.Line(0, who, " has ", Good("no known path"), " to ", Name(paths.To), ".")
	case paths.Paths[0].Direct:
		page.Line(0, who, " ", Bad("is"), " ", Name(paths.To), ".")
	default:
		page.Line(0, who, " ", Bad("can become"), " ", Name(paths.To), assumedMark(paths.Paths[0].Assumed), ".")
	}
	for _, path := range paths.Paths {
		page.Break()
		Steps(page, 1, path.Steps)
	}
	if paths.Node != nil {
		nodeTokens(page, paths, all)
		nodeSecrets(page, paths.Node, all)
	}
	reaches(page, paths.Reaches, all)
}

func reaches(page *Page, reached []report.ReachedSubject, all bool) {
	if len(reached) == 0 {
		return
	}
	page.Heading("It can act as ", words.Count(len(reached), "other subject"))
	for _, assumed := range []bool{false, true} {
		var subjects []rbac.Subject
		for _, r := range reached {
			if r.Assumed == assumed {
				subjects = append(subjects, r.Subject)
			}
		}
		if len(subjects) > 0 {
			page.Item(1, Names(subjects, atMost(namesListed, all)), assumedMark(assumed))
		}
	}
	page.Line(1, Dim("--to SUBJECT shows the path to one of these subjects."))
}

func nodeTokens(page *Page, paths *report.Paths, all bool) {
	page.Heading("Tokens on the node")
	tokens := slices.Clone(paths.Node.Tokens)
	if len(tokens) == 0 {
		page.Line(1, "The input shows none.")
	}
	distance := func(token report.HostedToken) uint {
		if token.Path == nil {
			return ^uint(0)
		}
		return uint(len(token.Path.Steps))
	}
	slices.SortStableFunc(tokens, func(a, b report.HostedToken) int { return cmp.Compare(distance(a), distance(b)) })
	for i, token := range tokens {
		if i == rowsListed && !all {
			page.Line(1, Hidden("and "+words.Count(len(tokens)-i, "more token")))
			break
		}
		line := Join(Name(token.Account), ", from ", token.Workload.Kind, " ", Name(token.Workload.Name))
		if token.Assumed {
			line = Join(line, " if scheduled here")
		}
		switch {
		case token.Path == nil:
		case token.Path.Direct:
			line = Join(line, ": ", Bad("is "+paths.To))
		default:
			line = Join(line, ": ", Bad("leads to "+paths.To), assumedMark(token.Path.Assumed))
		}
		page.Item(1, line)
	}
}

func nodeSecrets(page *Page, node *report.NodeContents, all bool) {
	page.Heading("Secrets that the node can read")
	if len(node.Secrets)+len(node.PossibleSecrets) == 0 {
		page.Line(1, "The input shows none.")
	}
	var linked []string
	for _, secret := range node.Secrets {
		switch p := secret.Permission(); {
		case secret.Grants[0].Authorizer == rbac.ByNode:
			linked = append(linked, p.Scope.Namespace()+"/"+p.Name)
		case p.Name == "":
			page.Item(1, Bad("every Secret "+p.Where()), ": ", Grant(secret.Grants[0]))
		default:
			page.Item(1, Name(p.Name), " ", p.Where(), ": ", Grant(secret.Grants[0]))
		}
	}
	if len(linked) > 0 {
		page.Item(1, "Secrets that its pods use: ", Names(linked, atMost(rowsListed, all)))
	}
	if len(node.PossibleSecrets) > 0 {
		page.Item(1, "if the workloads that use them are scheduled on this node: ", Names(node.PossibleSecrets, atMost(rowsListed, all)))
	}
}

func builtInNote(page *Page, count int) {
	if count > 0 {
		page.Line(0, Dim("Not shown: "+words.Count(count, "built-in subject")+" whose paths use only default permissions"), Hint("; --all shows them."))
	}
}
