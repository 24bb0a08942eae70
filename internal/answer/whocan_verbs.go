package answer

import (
	"cmp"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// joinVerbs makes one answer of those for each verb: who can use any of them.
func joinVerbs(answers []*report.WhoCan) *report.WhoCan {
	who := answers[0]
	if len(answers) == 1 {
		return who
	}
	var subjects, limited []report.AllowedSubject
	withVerb := func(list []report.AllowedSubject, verb string) []report.AllowedSubject {
		return lists.Map(list, func(s report.AllowedSubject) report.AllowedSubject {
			s.Verbs = []string{verb}
			return s
		})
	}
	for _, one := range answers {
		verb := one.Request.Verb
		subjects, limited = append(subjects, withVerb(one.Subjects, verb)...), append(limited, withVerb(one.Limited, verb)...)
		who.Verbs, who.Gaps = append(who.Verbs, verb), diag.SortGaps(slices.Concat(who.Gaps, one.Gaps))
		if who.Request.Name == "" {
			who.Request.Name = one.Request.Name // A deletecollection has dropped it.
		}
	}
	who.Subjects, who.Limited, who.Request.Verb = joinSubjects(subjects), joinSubjects(limited), strings.Join(who.Verbs, ",")
	return who
}

// joinSubjects keeps a subject's path only if it has no grant for any of the verbs.
func joinSubjects(all []report.AllowedSubject) []report.AllowedSubject {
	bySubject := lists.GroupBy(all, func(s report.AllowedSubject) rbac.Subject { return s.Subject })
	slices.SortFunc(bySubject.Keys, rbac.Subject.Compare)
	return lists.Map(bySubject.Keys, func(subject rbac.Subject) report.AllowedSubject {
		entries := bySubject.Items[subject]
		direct := lists.Filter(entries, func(s report.AllowedSubject) bool { return s.Steps == nil })
		if len(direct) == 0 {
			return entries[max(0, slices.IndexFunc(entries, func(s report.AllowedSubject) bool { return !s.Assumed }))]
		}
		joined := direct[0]
		for _, more := range direct[1:] {
			joined.Verbs, joined.Grants, joined.Via = append(joined.Verbs, more.Verbs...), append(joined.Grants, more.Grants...), cmp.Or(joined.Via, more.Via)
		}
		joined.Grants = lists.Distinct(joined.Grants)
		return joined
	})
}
