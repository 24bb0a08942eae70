package text

import (
	"cmp"
	"slices"
	"strings"

	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// verbsOn is some verbs on one resource in one scope, with any names.
type verbsOn struct {
	// target has no verb and no name.
	target       rbac.Permission
	verbs, names []string
	// note is what sets these verbs apart from others on the same resource.
	note string
}

// gatherVerbs folds sorted permissions into rows. note may be nil.
func gatherVerbs(permissions []rbac.Permission, note func(i int) string) []verbsOn {
	var rows []verbsOn
	for i, p := range permissions {
		row := verbsOn{target: p, verbs: []string{p.Verb}}
		if row.target.Verb, row.target.Name = "", ""; p.Name != "" {
			row.names = []string{cmp.Or(p.PlainName(), `""`)}
		}
		if note != nil {
			row.note = note(i)
		}
		rows = joinRow(rows, row, func(r *verbsOn) (same, joined *[]string) { return &r.names, &r.verbs })
	}
	var byName []verbsOn
	for _, row := range rows {
		byName = joinRow(byName, row, func(r *verbsOn) (same, joined *[]string) { return &r.verbs, &r.names })
	}
	return byName
}

// joinRow adds a row to the last ones for its target if one list is the same, or else appends it.
func joinRow(rows []verbsOn, row verbsOn, lists func(*verbsOn) (same, joined *[]string)) []verbsOn {
	same, joined := lists(&row)
	for i := len(rows) - 1; i >= 0 && rows[i].target == row.target; i-- {
		if otherSame, other := lists(&rows[i]); rows[i].note == row.note && slices.Equal(*same, *otherSame) && len(*other) > 0 && len(*joined) > 0 {
			*other = append(*other, *joined...)
			return rows
		}
	}
	return append(rows, row)
}

func (r verbsOn) verbList() string {
	if r.verbs[0] == rbac.Wildcard {
		return "every verb"
	}
	return strings.Replace(strings.Join(r.verbs, " "), strings.Join(rbac.StandardVerbs, " "), "all standard verbs", 1)
}

// object reads as "secrets (tls, ca)".
func (r verbsOn) object() string {
	object := r.target.Target()
	if r.target.Group == rbac.Wildcard && r.target.Resource == rbac.Wildcard {
		object = "every resource"
	}
	if len(r.names) > 0 {
		object += " (" + strings.Join(r.names, ", ") + ")"
	}
	return object
}

// permissionsInBrief reads as "list, watch on pods, secrets cluster-wide; get on configmaps in shop".
func permissionsInBrief(permissions []rbac.Permission, limit int) Text {
	type kind struct{ verbs, where string }
	alike := bucketsOf(gatherVerbs(permissions, nil), func(row verbsOn) kind { return kind{strings.Join(row.verbs, ", "), row.target.Where()} })
	var text Text
	for i, k := range alike.keys {
		if i > 0 {
			text = Join(text, "; ")
		}
		if i == limit && limit > 0 {
			return Join(text, "and more")
		}
		text = Join(text, k.verbs, " on ", Names(report.Map(alike.items[k], verbsOn.object), limit), strings.TrimSuffix(" "+k.where, " "))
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
		return strings.Join(report.Map(change.Common, func(p rbac.Permission) string { return p.Verb }), ", ")
	}
	var parts []string
	for _, p := range change.Common {
		if p.Verb != whole.Verb || p.Target() != whole.Target() {
			return "part of it"
		}
		var words []string
		if p.Name != whole.Name {
			words = append(words, "for "+cmp.Or(p.PlainName(), `""`))
		}
		if p.Namespace != whole.Namespace {
			words = append(words, p.Where())
		}
		parts = append(parts, strings.Join(words, " "))
	}
	return "it " + needs.Few(parts, 3)
}

// changeTables lists one subject's gains or losses by scope, with a row for the resources that have
// the same verbs. common is the verb for the part that is on both sides.
func changeTables(page *Page, depth int, sign Text, changes []report.Change, common string, all bool) {
	const mostRows, mostResources = 15, 12
	rows := gatherVerbs(report.Map(changes, report.Change.Permission), func(i int) string { return commonPart(changes[i]) })
	scopes := bucketsOf(rows, func(row verbsOn) string {
		scope := cmp.Or(row.target.Where(), "non-resource URLs")
		if row.note != "" {
			scope += ", but " + common + " " + row.note
		}
		return scope
	})
	for _, scope := range slices.Sorted(slices.Values(scopes.keys)) {
		page.Line(depth, scope, ":")
		alike := bucketsOf(scopes.items[scope], verbsOn.verbList)
		var table Table
		for i, verbs := range alike.keys {
			if i == mostRows && !all {
				table.Rows = append(table.Rows, []Text{nil, Dim(Count(len(alike.keys)-i, "more row")), Dim("--all lists them")})
				break
			}
			table.Rows = append(table.Rows, []Text{sign, Join(verbs), Names(report.Map(alike.items[verbs], verbsOn.object), atMost(mostResources, all))})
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
				page.Line(1, Dim("and "+Count(len(paths)-most, "more subject")+"; --all lists them"))
				break
			}
			page.Line(1, Name(path.From), assumedMark(path.Assumed))
			Steps(page, 2, path.Steps)
		}
	}
	list(Bad("Ways to cluster-admin that open"), changes.PathsOpened)
	list(Good("Ways to cluster-admin that close"), changes.PathsClosed)
}
