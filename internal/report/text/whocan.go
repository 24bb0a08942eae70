package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// WhoCan is the view of who may make a request, by binding. Unless all is set, the built-in subjects get
// one line and long lists are shortened.
func WhoCan(who *report.WhoCan, all bool) *Page {
	if len(who.Clusters) > 0 {
		return fleetWhoCan(who, all)
	}
	page := &Page{}
	page.Line(0, "Who can ", question(who.Request, who.AnyScope), "?")
	otherGrants(page, who.Gaps)
	var builtIn []rbac.Subject
	var added []*granted
	for _, g := range byGrant(who.Subjects, who.Verbs) {
		if g.grant.Default && !all && g.grant.Authorizer != rbac.ByNode && !g.reachesEveryone() && !g.reachesPeople() {
			builtIn = append(builtIn, g.subjects...)
		} else {
			added = append(added, g)
		}
	}
	if len(added) == 0 {
		page.Heading("Only Kubernetes' built-in subjects")
	}
	grantedList(page, foldGrants(added, all), all, func(g *granted) string { return g.at.heading(rbac.InNamespace(g.grant.Namespace)) })
	limited := slices.DeleteFunc(byGrant(who.Limited, who.Verbs), func(g *granted) bool {
		return g.grant.Default && !all && g.grant.Authorizer != rbac.ByNode
	})
	grantedList(page, limited, all, func(*granted) string { return "Only for objects with certain names" })
	if len(builtIn) > 0 {
		slices.SortFunc(builtIn, rbac.Subject.Compare)
		page.Heading("Through Kubernetes' default bindings ", Hint("(--all shows the grants)"))
		page.Line(1, Names(slices.Compact(builtIn), 0))
	}
	if who.Indirect {
		indirectSubjects(page, who.Subjects, all)
	}
	if who.Log != nil {
		whoDid(page, who, all)
	}
	return page
}

// granted is one binding, or one other authorizer, with the subjects that it allows.
type granted struct {
	grant    report.Grant
	subjects []rbac.Subject
	// members are the known members of the groups among subjects.
	members []rbac.Subject
	names   []string
	// verbs are those of a question with several that the binding allows.
	verbs []string
	// at has the namespaces in which a binding like this one allows the same subjects.
	at places
}

// foldGrants keeps the first of the RoleBindings that give the same subjects the same role in different namespaces.
func foldGrants(list []*granted, all bool) []*granted {
	var firsts lists.Memo[string, *granted]
	return lists.Filter(list, func(g *granted) bool {
		if !mayFold(g.grant.Namespace) {
			return true
		}
		key := fmt.Sprintf("%q %q %q %q %q %q %t", g.grant.RoleKind, g.grant.Role, g.subjects, g.members, g.names, g.verbs, g.grant.Default)
		first := firsts.Get(key, func() *granted {
			g.at = places{map[rbac.Scope][]string{}, all}
			return g
		})
		scope := rbac.InNamespace(first.grant.Namespace)
		if known := first.at.namespaces[scope]; len(known) > 0 && known[len(known)-1] == g.grant.Namespace {
			return true
		}
		first.at.namespaces[scope] = append(first.at.namespaces[scope], g.grant.Namespace)
		return first == g
	})
}

func (g *granted) reachesEveryone() bool {
	return slices.ContainsFunc(g.subjects, rbac.Subject.IsEveryone)
}

func (g *granted) reachesPeople() bool { return slices.ContainsFunc(g.members, rbac.Subject.IsPeople) }

func byGrant(allowed []report.AllowedSubject, verbs []string) []*granted {
	type key struct {
		authorizer, namespace, binding string
		isDefault                      bool
	}
	index := map[key]*granted{}
	var list []*granted
	appendOnce := func(subjects []rbac.Subject, subject rbac.Subject) []rbac.Subject {
		if n := len(subjects); n > 0 && subjects[n-1] == subject {
			return subjects
		}
		return append(subjects, subject)
	}
	for _, entry := range allowed {
		for _, grant := range entry.Grants {
			k := key{grant.Authorizer, grant.Namespace, grant.Binding, grant.Default}
			g := index[k]
			if g == nil {
				g = &granted{grant: grant}
				index[k], list = g, append(list, g)
			}
			if grant.Via.IsZero() || grant.Via == entry.Subject {
				g.subjects = appendOnce(g.subjects, entry.Subject)
			} else {
				g.members = appendOnce(g.members, entry.Subject)
			}
			if g.verbs = lists.Distinct(append(g.verbs, grant.VerbsAmong(verbs)...)); grant.Rule != nil {
				g.names = append(g.names, grant.Rule.ResourceNames...)
			}
		}
	}
	slices.SortFunc(list, func(a, b *granted) int {
		return cmp.Or(strings.Compare(a.grant.Namespace, b.grant.Namespace), strings.Compare(a.grant.Binding, b.grant.Binding))
	})
	return list
}

func grantedList(page *Page, list []*granted, all bool, section func(*granted) string) {
	const mostGrants = 40
	mostNames, heading := 8, ""
	if all {
		mostNames = 0
	}
	for i, g := range list {
		if i == mostGrants && !all {
			page.Break()
			page.Line(0, Dim(words.Count(len(list)-i, "more binding")), Hint("; --all lists them, and -n picks one namespace"))
			break
		}
		if title := section(g); title != heading {
			heading = title
			page.Heading(title)
		}
		if g.grant.OfOneNode && len(g.subjects) > 1 {
			g.grant.Reason = "each node, for its own objects and for the objects that its pods use"
		}
		page.Item(1, Names(g.subjects, mostNames))
		page.Line(2, Grant(g.grant), g.at.otherBindings(g.grant))
		if len(g.verbs) > 0 {
			page.Line(2, "allows ", strings.Join(g.verbs, ", "))
		}
		slices.Sort(g.names)
		if len(g.names) > 0 {
			page.Line(2, "named ", Names(slices.Compact(g.names), mostNames))
		}
		if len(g.members) > 0 {
			page.Line(2, "known members: ", Names(g.members, mostNames))
		}
	}
}

// indirectSubjects adds to the view of who-can the subjects that can make the request indirectly.
func indirectSubjects(page *Page, allowed []report.AllowedSubject, all bool) {
	var paths []report.Path
	builtIn := 0
	for _, subject := range allowed {
		switch {
		case subject.Steps == nil:
		case subject.BuiltIn && !all:
			builtIn++
		default:
			paths = append(paths, report.Path{From: subject.Subject, Assumed: subject.Assumed, Steps: subject.Steps})
		}
	}
	page.Break()
	switch {
	case len(paths) > 0:
		page.Line(0, Strong(words.Count(len(paths), "more subject")), " can make this request indirectly", assumedCount(paths), ".")
	case builtIn > 0:
		page.Line(0, "Only Kubernetes' built-in subjects can make this request indirectly.")
	default:
		page.Line(0, "No other subject has a known path to this request.")
	}
	hidden := pathGroups(page, paths, all)
	page.Break()
	if hidden > 0 {
		page.Line(0, Dim(words.Count(hidden, "more subject has a path", "more subjects have other paths")), Hint("; --all shows them."))
	}
	builtInNote(page, builtIn)
}
