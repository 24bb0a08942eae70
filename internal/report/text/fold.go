package text

import (
	"slices"

	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// places knows, for the namespace whose rows are shown, all the namespaces that have the same rows.
type places struct {
	namespaces map[rbac.Scope][]string
	all        bool
}

// mayFold keeps kube-system in sight, where the same permissions are much more dangerous.
func mayFold(namespace string) bool { return namespace != "" && namespace != "kube-system" }

// foldNamespaces reads one subject's rows, for only the first of the namespaces that are alike.
func foldNamespaces[T any](rows report.Rows[T], all bool) ([]T, places) {
	folded := places{map[rbac.Scope][]string{}, all}
	var shown report.Rows[T]
	var firsts lists.Memo[lists.Key, rbac.Scope]
	for _, batch := range rows {
		first := batch.Area
		if batch.Like != (lists.Key{}) && mayFold(first.Namespace()) {
			first = firsts.Get(batch.Like, func() rbac.Scope { return batch.Area })
			folded.namespaces[first] = append(folded.namespaces[first], batch.Area.Namespace())
		}
		if first == batch.Area {
			shown = append(shown, batch)
		}
	}
	return shown.All(), folded
}

// others is how many namespaces are like the scope.
func (p places) others(scope rbac.Scope) int { return max(len(p.namespaces[scope])-1, 0) }

// names reads as "shop" or "a, b, c and 97 more".
func (p places) names(scope rbac.Scope) string {
	switch {
	case p.others(scope) == 0:
		return scope.Namespace()
	case p.all:
		return words.Join(p.namespaces[scope], "and")
	default:
		return words.Few(p.namespaces[scope], 3)
	}
}

// where is Permission.Where for all the namespaces that the permission's stands for.
func (p places) where(permission rbac.Permission) string {
	if p.others(permission.Scope) == 0 {
		return permission.Where()
	}
	return "in " + p.names(permission.Scope)
}

// heading stands above the rows of an area.
func (p places) heading(area rbac.Scope) string {
	switch {
	case area == rbac.NonResource:
		return "URLs"
	case area == rbac.ClusterWide:
		return "Cluster-wide"
	case p.others(area) > 0:
		return "In namespaces " + p.names(area)
	default:
		return "In namespace " + area.Namespace()
	}
}

// otherBindings follows the name of a binding that stands for one in each of the namespaces that are alike.
func (p places) otherBindings(grant report.Grant) Text {
	if others := p.others(rbac.InNamespace(grant.Namespace)); others > 0 {
		return Join(", and ", words.Count(others, "binding like it in another namespace", "bindings like it in other namespaces"))
	}
	return nil
}

// foldSet is foldNamespaces for a Set.
func foldSet(set rbac.Set, all bool) ([]rbac.Permission, places) {
	return foldNamespaces(lists.Map(set.Areas(), func(area rbac.Scope) report.Batch[rbac.Permission] {
		return report.Batch[rbac.Permission]{Area: area, Like: set.At(area).Shape(), Read: set.At(area).Slice}
	}), all)
}

// atHome returns a test of whether a subject has rows in its own namespace.
func atHome[T any](tables ...map[rbac.Subject]report.Rows[T]) func(rbac.Subject) bool {
	return func(subject rbac.Subject) bool {
		return slices.ContainsFunc(tables, func(rows map[rbac.Subject]report.Rows[T]) bool {
			return slices.ContainsFunc(rows[subject], report.Batch[T].IsAtHome)
		})
	}
}

// mostSubjects is how many different results a view shows without --all.
const mostSubjects = 25

// alikeSubjects are those whose part of a view is the same. The first one's is shown.
type alikeSubjects[T any] struct {
	first   T
	subject rbac.Subject
	others  []rbac.Subject
}

// foldSubjects groups the items by key. Each item whose key is zero stands alone.
func foldSubjects[T any](items []T, describe func(T) (rbac.Subject, lists.Key)) []*alikeSubjects[T] {
	var groups []*alikeSubjects[T]
	byKey := map[lists.Key]*alikeSubjects[T]{}
	for _, item := range items {
		subject, key := describe(item)
		if group := byKey[key]; group != nil && key != (lists.Key{}) {
			group.others = append(group.others, subject)
			continue
		}
		byKey[key] = &alikeSubjects[T]{first: item, subject: subject}
		groups = append(groups, byKey[key])
	}
	return groups
}

// writeSubjects writes the part of each group's first subject. Unless all is set, it stops after mostSubjects, but
// for those that mustShow names.
func writeSubjects[T any](page *Page, groups []*alikeSubjects[T], all bool, mustShow func(T) bool, isAtHome func(rbac.Subject) bool, write func(T)) {
	hidden := 0
	for i, group := range groups {
		if i >= mostSubjects && !all && (mustShow == nil || !mustShow(group.first)) {
			hidden += 1 + len(group.others)
			continue
		}
		write(group.first)
		if len(group.others) > 0 {
			page.Break()
			page.Line(1, Strong("The same for "+words.Count(len(group.others), "more subject")), ": ", Names(group.others, atMost(5, all)))
			if home := group.subject.Namespace; slices.ContainsFunc(group.others, func(other rbac.Subject) bool { return other.Namespace != home }) && isAtHome(group.subject) {
				page.Line(1, "For each of them, read its own namespace in place of ", Name(home), ".")
			}
		}
	}
	if hidden > 0 {
		page.Break()
		page.Line(0, Dim("and "+words.Count(hidden, "more subject")), Hint("; --all lists them, and --subject chooses subjects"))
	}
}
