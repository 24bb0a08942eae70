package text

import (
	"cmp"
	"slices"
	"time"

	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/report"
)

// memberships says how each of one subject's groups is known.
func memberships(page *Page, list []report.Membership) {
	for _, m := range list {
		page.Line(1, Dim("in "), Name("group:"+m.Group), Dim(" according to "+m.Source), At(m.Position))
	}
}

// memberSources names where the memberships in a document come from. It returns nil for none.
func memberSources(list []report.Membership, limit int) Text {
	return Names(lists.SortedUnion(lists.Map(list, func(m report.Membership) string { return cmp.Or(m.File, m.Source) })), limit)
}

// ShowMany is the view of Show for each subject. Unless all is set, it stops after the first few.
func ShowMany(many *report.ShowMany, all bool) *Page {
	const most = 10
	page := &Page{}
	for i, show := range many.Subjects {
		if page.Break(); i == most && !all {
			page.Line(0, Hidden(words.Count(len(many.Subjects)-i, "more subject")))
			break
		}
		page.blocks = append(page.blocks, Show(show, all).blocks...)
	}
	return page
}

func logWindow(log report.LogWindow) string {
	if log.From.IsZero() {
		return "an unknown time"
	}
	return log.From.UTC().Format(time.DateOnly) + " to " + log.To.UTC().Format(time.DateOnly)
}

// whoDid adds to the view of who-can the subjects that made the request, the latest first.
func whoDid(page *Page, who *report.WhoCan, all bool) {
	const most = 20
	bySubject := lists.GroupBy(lists.Filter(slices.Concat(who.Subjects, who.Limited), func(s report.AllowedSubject) bool { return s.Count > 0 }),
		func(s report.AllowedSubject) string { return s.Subject.String() })
	did := lists.Map(bySubject.Keys, func(name string) report.AllowedSubject { return bySubject.Items[name][0] })
	slices.SortStableFunc(did, func(a, b report.AllowedSubject) int { return b.LastUsed.Compare(a.LastUsed) })
	page.Heading("Who did, in the log of ", logWindow(*who.Log))
	if len(did) == 0 {
		page.Line(1, "The evidence has no such request.")
	}
	table, hidden := Table{Header: []string{"SUBJECT", "REQUESTS", "LAST (UTC)"}}, 0
	for i, s := range did {
		if i >= most && !all && (!s.NoGrant || len(table.Rows) >= 2*most) {
			hidden++
			continue
		}
		count, last := Join(s.Count), Dim("unknown")
		if s.AtMost {
			count = Join("at most ", s.Count)
		}
		if !s.LastUsed.IsZero() {
			last = Join(s.LastUsed.UTC().Format("2006-01-02 15:04"))
		}
		if s.NoGrant {
			last = Join(last, ", ", Warn("has no grant in the input"))
		}
		if len(s.NameOf) > 0 {
			last = Join(last, ", a name of ", Names(s.NameOf, 2))
		}
		if s.MaybeImpersonated {
			last = Join(last, ", perhaps impersonated")
		}
		table.Rows = append(table.Rows, []Text{Name(s.Subject), count, last})
	}
	if page.Table(1, table); hidden > 0 {
		page.Line(1, Hidden(words.Count(hidden, "more subject")))
	}
}
