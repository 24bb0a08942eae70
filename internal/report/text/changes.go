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

const everyVerb = "every verb"

// verbsInWords joins verbs, and spells out a wildcard.
func verbsInWords(verbs []string, separator string) string {
	if slices.Contains(verbs, rbac.Wildcard) {
		return everyVerb
	}
	return strings.Join(verbs, separator)
}

// targetInWords is the permission's resource or URL, with a full wildcard spelt out.
func targetInWords(p rbac.Permission) string {
	switch {
	case p.Group == rbac.Wildcard && p.Resource == rbac.Wildcard:
		return "every resource"
	case p.URL == rbac.Wildcard:
		return "every non-resource URL"
	default:
		return p.Target()
	}
}

func rowVerbs(r rbac.Row) string {
	return strings.Replace(verbsInWords(r.Verbs, " "), strings.Join(rbac.StandardVerbs, " "), "all standard verbs", 1)
}

// rowObject reads as "secrets (named tls, ca)".
func rowObject(r rbac.Row) string {
	object := targetInWords(r.Target)
	if len(r.Names) > 0 {
		object += " (named " + strings.Join(shownNames(r), ", ") + ")"
	}
	return object
}

// shownNames makes the empty name visible.
func shownNames(r rbac.Row) []string {
	return lists.Map(r.Names, func(name string) string { return cmp.Or(name, `""`) })
}

// permissionsInBrief reads as "list, watch on pods, secrets cluster-wide; get on configmaps in shop".
func permissionsInBrief(permissions []rbac.Permission, limit int) Text {
	return foldedInBrief(permissions, places{}, limit)
}

func foldedInBrief(permissions []rbac.Permission, at places, limit int) Text {
	type kind struct{ verbs, where string }
	alike := lists.GroupBy(rbac.Fold(permissions, nil), func(row rbac.Row) kind { return kind{verbsInWords(row.Verbs, ", "), at.where(row.Target)} })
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

// commonPart says how much of a permission is on both sides: "it in namespace shop", "get, list" or,
// for a wildcard over resources, "get pods in shop".
func commonPart(change report.Change) string {
	if len(change.Common) == 0 {
		return ""
	}
	whole := change.Permission()
	if slices.ContainsFunc(change.Common, func(p rbac.Permission) bool { return p.Target() != whole.Target() }) {
		return words.Permissions(change.Common)
	}
	limits := lists.GroupBy(change.Common, func(p rbac.Permission) string { return narrowing(whole, p) })
	if !slices.ContainsFunc(change.Common, func(p rbac.Permission) bool { return p.Verb != whole.Verb }) {
		return "it " + words.Few(limits.Keys, 3)
	}
	return words.Few(lists.Map(limits.Keys, func(limit string) string {
		verbs := lists.Map(limits.Items[limit], func(p rbac.Permission) string { return p.Verb })
		return strings.TrimSpace(verbsInWords(verbs, ", ") + " " + limit)
	}), 3)
}

// narrowing says how part is narrower than whole in its name and scope: "for tls in namespace shop".
func narrowing(whole, part rbac.Permission) string {
	var limits []string
	if part.Name != whole.Name {
		limits = append(limits, "for "+cmp.Or(part.PlainName(), `""`))
	}
	if part.Scope != whole.Scope {
		limits = append(limits, "in namespace "+part.Scope.Namespace())
	}
	return strings.Join(limits, " ")
}

// changeTables lists one subject's gains or losses by scope, with a row for the resources that have
// the same verbs. common is the verb for the part that is on both sides.
func changeTables(page *Page, depth int, sign Text, changes []report.Change, at places, common string, all bool) {
	const mostRows, mostResources = 15, 12
	rows := rbac.Fold(lists.Map(changes, report.Change.Permission), func(i int) string { return commonPart(changes[i]) })
	scopes := lists.GroupBy(rows, func(row rbac.Row) string {
		scope := cmp.Or(at.where(row.Target), "non-resource URLs")
		if row.Note != "" {
			scope += ", and " + common + " " + row.Note
		}
		return scope
	})
	for _, scope := range slices.Sorted(slices.Values(scopes.Keys)) {
		page.Line(depth, scope, ":")
		alike := lists.GroupBy(scopes.Items[scope], rowVerbs)
		var table Table
		for i, verbs := range alike.Keys {
			if i == mostRows && !all {
				table.Rows = append(table.Rows, []Text{nil, Dim(words.Count(len(alike.Keys)-i, "more row")), Hint("--all lists them")})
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
				page.Line(1, Hidden("and "+words.Count(len(paths)-most, "more subject")))
				break
			}
			page.Line(1, Name(path.From), assumedMark(path.Assumed))
			Steps(page, 2, path.Steps)
		}
	}
	list(Bad("New paths to cluster-admin"), changes.PathsOpened)
	list(Good("Removed paths to cluster-admin"), changes.PathsClosed)
}
