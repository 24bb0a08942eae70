package text

import (
	"cmp"
	"slices"
	"strings"

	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

func rowVerbs(r rbac.Row) string {
	if slices.Contains(r.Verbs, rbac.Wildcard) {
		return "every verb"
	}
	return strings.Replace(strings.Join(r.Verbs, " "), strings.Join(rbac.StandardVerbs, " "), "all standard verbs", 1)
}

// rowObject reads as "secrets (tls, ca)".
func rowObject(r rbac.Row) string {
	object := r.Target.Target()
	if r.Target.Group == rbac.Wildcard && r.Target.Resource == rbac.Wildcard {
		object = "every resource"
	} else if r.Target.URL == rbac.Wildcard {
		object = "every non-resource URL"
	}
	if len(r.Names) > 0 {
		object += " (" + strings.Join(shownNames(r), ", ") + ")"
	}
	return object
}

// shownNames makes the empty name visible.
func shownNames(r rbac.Row) []string {
	return lists.Map(r.Names, func(name string) string { return cmp.Or(name, `""`) })
}

// permissionsInBrief reads as "list, watch on pods, secrets cluster-wide; get on configmaps in shop".
func permissionsInBrief(permissions []rbac.Permission, limit int) Text {
	type kind struct{ verbs, where string }
	alike := lists.GroupBy(rbac.Fold(permissions, nil), func(row rbac.Row) kind { return kind{strings.Join(row.Verbs, ", "), row.Target.Where()} })
	var text Text
	for i, k := range alike.Keys {
		if i > 0 {
			text = Join(text, "; ")
		}
		if i == limit && limit > 0 {
			return Join(text, "and more")
		}
		text = Join(text, k.verbs, " on ", Names(lists.Map(alike.Items[k], rowObject), limit), strings.TrimSuffix(" "+k.where, " "))
	}
	return text
}

// commonPart says how much of a permission is on both sides: "it in shop", "get, list", or "part of it".
func commonPart(change report.Change) string {
	whole := change.Permission()
	differsBeyondVerb := func(p rbac.Permission) bool {
		p.Verb = whole.Verb
		return p != whole
	}
	if !slices.ContainsFunc(change.Common, differsBeyondVerb) {
		return strings.Join(lists.Map(change.Common, func(p rbac.Permission) string { return p.Verb }), ", ")
	}
	var parts []string
	for _, p := range change.Common {
		if p.Verb != whole.Verb || p.Target() != whole.Target() {
			return "part of it"
		}
		var limits []string
		if p.Name != whole.Name {
			limits = append(limits, "for "+cmp.Or(p.PlainName(), `""`))
		}
		if p.Scope != whole.Scope {
			limits = append(limits, p.Where())
		}
		parts = append(parts, strings.Join(limits, " "))
	}
	return "it " + words.Few(parts, 3)
}

// changeTables lists one subject's gains or losses by scope, with a row for the resources that have
// the same verbs. common is the verb for the part that is on both sides.
func changeTables(page *Page, depth int, sign Text, changes []report.Change, common string, all bool) {
	const mostRows, mostResources = 15, 12
	rows := rbac.Fold(lists.Map(changes, report.Change.Permission), func(i int) string { return commonPart(changes[i]) })
	scopes := lists.GroupBy(rows, func(row rbac.Row) string {
		scope := cmp.Or(row.Target.Where(), "non-resource URLs")
		if row.Note != "" {
			scope += ", but " + common + " " + row.Note
		}
		return scope
	})
	for _, scope := range slices.Sorted(slices.Values(scopes.Keys)) {
		page.Line(depth, scope, ":")
		alike := lists.GroupBy(scopes.Items[scope], rowVerbs)
		var table Table
		for i, verbs := range alike.Keys {
			if i == mostRows && !all {
				table.Rows = append(table.Rows, []Text{nil, Dim(words.Count(len(alike.Keys)-i, "more row")), Dim("--all lists them")})
				break
			}
			table.Rows = append(table.Rows, []Text{sign, Join(verbs), Names(lists.Map(alike.Items[verbs], rowObject), atMost(mostResources, all))})
		}
		page.Table(depth+1, table)
	}
}

func pathChanges(page *Page, changes report.PathChanges, all bool) {
	const most = 5
	list := func(heading Text, paths []report.Path) {
		if len(paths) == 0 {
			return
		}
		page.Heading(heading)
		for i, path := range paths {
			if i == most && !all {
				page.Line(1, Dim("and "+words.Count(len(paths)-most, "more subject")+"; --all lists them"))
				break
			}
			page.Line(1, Name(path.From), assumedMark(path.Assumed))
			Steps(page, 2, path.Steps)
		}
	}
	list(Bad("Ways to cluster-admin that open"), changes.PathsOpened)
	list(Good("Ways to cluster-admin that close"), changes.PathsClosed)
}
