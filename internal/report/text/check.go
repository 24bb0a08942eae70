package text

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// checkView writes one subject's part of a check.
type checkView struct {
	page *Page
	all  bool
}

// Check is the view that compares granted permissions with required ones. The missing permissions come first.
func Check(c *report.Check, all bool) *Page {
	v := checkView{&Page{}, all}
	logWindows(v.page, c.Logs)
	missing := lists.GroupBy(c.Missing, func(m report.Missing) rbac.Subject { return m.Subject }).Items
	markers := lists.GroupBy(c.Markers, func(m report.MarkerProblem) rbac.Subject { return m.Subject }).Items
	denied, missed := lists.GroupBy(c.Denied, recordOwner).Items, lists.GroupBy(c.Missed, recordOwner).Items
	unused, unknown, tooWide := c.Unused.BySubject(), c.Unknown.BySubject(), c.TooWide.BySubject()
	hasMore := func(checked report.CheckedSubject) bool {
		s := checked.Subject
		return len(checked.Programs)+len(checked.Installs)+len(missing[s])+len(denied[owner{subject: s}]) > 0
	}
	groups := foldSubjects(c.Subjects, func(checked report.CheckedSubject) (s rbac.Subject, key lists.Key) {
		if s = checked.Subject; !hasMore(checked) && len(checked.Members) == 0 {
			key = key.With(checked.Needed, unused[s].Like(), unknown[s].Like(), tooWide[s].Like())
		}
		return s, key
	})
	writeSubjects(v.page, groups, all, hasMore, atHome(unused, unknown, tooWide), func(checked report.CheckedSubject) {
		s := checked.Subject
		v.page.Heading(Name(s))
		judgedBy(v.page, checked.JudgedBy, all)
		programLines(v.page, checked.Programs, true)
		installLines(v.page, checked.Installs, all)
		v.totals(checked, missing[s], unused[s].Len(), unknown[s].Len())
		v.missing(missing[s])
		recordSection(v.page, Join("Denied in the log, but granted now"), nowGranted(denied[owner{subject: s}], missing[s]), all)
		v.unused(foldNamespaces(unused[s], all))
		v.tooWide(foldNamespaces(tooWide[s], all))
		v.unknown(foldNamespaces(unknown[s], all))
		assumptions(v.page, c.Assumptions, s, all)
		recordSection(v.page, Warn(missedTitle), missed[owner{subject: s}], all)
		v.markers(markers[s])
	})
	notSeen(v.page, c.NotSeen, all)
	if len(c.Unused)+len(c.TooWide) > 0 {
		v.page.Break()
		v.page.Line(0, Name("leastwise fix"), " with the same arguments writes the narrower RBAC.")
		if i := slices.IndexFunc(c.Subjects, func(s report.CheckedSubject) bool { return len(s.Members) > 0 }); i >= 0 {
			v.page.Line(0, "It narrows a group only if you name it, as in ", Name("--subject "+diag.ShellWord(c.Subjects[i].Subject.String())), ".")
		}
	}
	return v.page
}

func (v checkView) totals(checked report.CheckedSubject, missing []report.Missing, unused, unknown int) {
	certain := 0
	for _, m := range missing {
		if m.When == "" {
			certain++
		}
	}
	conditional := len(missing) - certain
	var line Text
	switch {
	case len(missing) == 0:
		line = Good("nothing missing")
	case certain == 0:
		line = Join(conditional, " missing only under a condition")
	case conditional == 0:
		line = Bad(Join(certain, " missing"))
	default:
		line = Join(Bad(Join(certain, " missing")), ", and ", conditional, " more only under a condition")
	}
	v.page.Line(1, line, "; granted permissions: ", checked.Needed, " needed, ", unused, " unused, ", unknown, " unknown")
}

// shown returns how many of a section's items to show.
func (v checkView) shown(count, most int) int {
	if v.all || count <= most+1 {
		return count
	}
	return most
}

func (v checkView) more(depth, count int, noun string) {
	if count > 0 {
		v.page.Line(depth, Hidden("and "+words.Count(count, "more "+noun)))
	}
}

// missingTarget is what one entry among the missing is about; only its verbs vary.
type missingTarget struct{ object, where string }

func byMissingTarget(missing []report.Missing) lists.Groups[missingTarget, report.Missing] {
	return lists.GroupBy(missing, func(m report.Missing) missingTarget {
		return missingTarget{objectOf(m.Permission()), m.Permission().Where()}
	})
}

func (l missingTarget) title(group []report.Missing) Text {
	verbs := verbList(group, report.Missing.Permission, ", ")
	if verbs == everyVerb {
		verbs += " on"
	}
	return Join(Strong(verbs), " ", Name(l.object), " ", l.where)
}

func (v checkView) missing(missing []report.Missing) {
	byWhen := lists.GroupBy(missing, func(m report.Missing) string { return m.When })
	if certain := byMissingTarget(byWhen.Items[""]); len(certain.Keys) > 0 {
		title := "Missing: these requests will get a 403"
		if slices.ContainsFunc(byWhen.Items[""], func(m report.Missing) bool { return slices.ContainsFunc(m.Evidence, isManifest) }) {
			title = "Missing: the API server will refuse the install, an upgrade or the removal"
		}
		v.page.Heading(Bad(title))
		shown := v.shown(len(certain.Keys), 25)
		for _, l := range certain.Keys[:shown] {
			v.page.Item(1, l.title(certain.Items[l]))
			v.why(certain.Items[l])
		}
		v.more(1, len(certain.Keys)-shown, "resource")
	}
	conditions := slices.DeleteFunc(byWhen.Keys, func(when string) bool { return when == "" })
	if len(conditions) > 0 {
		v.page.Heading(Warn("Missing, but required only under a condition"))
	}
	shown := v.shown(len(conditions), 8)
	for _, when := range conditions[:shown] {
		v.page.Line(1, "when ", when)
		conditional := byMissingTarget(byWhen.Items[when])
		shown := v.shown(len(conditional.Keys), 3)
		for _, l := range conditional.Keys[:shown] {
			group := conditional.Items[l]
			v.page.Item(2, l.title(group), " ", briefEvidence(group[0].Evidence, v.all))
		}
		v.more(2, len(conditional.Keys)-shown, "resource")
	}
	v.more(1, len(conditions)-shown, "condition")
}

func (v checkView) why(group []report.Missing) {
	var evidence []needs.Evidence
	var reasons []string
	unlock, logged := "", "the log has "
	for _, m := range group {
		evidence, unlock = append(evidence, m.Evidence...), cmp.Or(unlock, m.Unlock)
		if !slices.Contains(reasons, m.Reason) {
			reasons = append(reasons, m.Reason)
		}
		if m.Denied {
			logged = "denied in the log: "
		}
	}
	evidence = needs.MergeEvidence(evidence)
	sites := slices.DeleteFunc(slices.Clone(evidence), func(e needs.Evidence) bool { return e.Kind == needs.FromAuditLog })
	shown := v.shown(len(sites), 3)
	for _, site := range sites[:shown] {
		v.page.Line(2, "at ", Name(site.Position), ": ", cmp.Or(site.Reason, "a call"))
		if v.all && len(site.Path) > 1 {
			v.page.Line(3, Dim(strings.Join(lists.Map(site.Path, func(f needs.Frame) string { return f.Function }), " → ")))
		}
	}
	if slices.ContainsFunc(sites, isManifest) {
		v.more(2, len(sites)-shown, "place")
	} else {
		v.more(2, len(sites)-shown, "call")
	}
	for _, e := range evidence[len(sites):] {
		v.page.Line(2, logged, requestsOf(e))
	}
	v.page.Line(2, strings.Join(reasons, "; "))
	if unlock != "" {
		v.page.Line(2, Good("or change the code: "), unlock)
	}
}

func isManifest(e needs.Evidence) bool { return e.Kind == needs.FromManifest }

func requestsOf(e needs.Evidence) Text {
	text := Join(words.Count(e.Count, "request"))
	if !e.Time.IsZero() {
		text = Join(text, ", first at ", e.Time.Format(time.DateTime), " UTC")
	}
	if len(e.Names) > 0 {
		text = Join(text, ", for ", Names(e.Names, 3))
	}
	return text
}

func nowGranted(denied []needs.Record, missing []report.Missing) []needs.Record {
	stillMissing := lists.SetOf(lists.Map(missing, report.Missing.Permission))
	return lists.Filter(denied, func(r needs.Record) bool { return !stillMissing[r.Permission()] })
}

func (v checkView) unused(unused []report.CheckedPermission, at places) {
	if len(unused) == 0 {
		return
	}
	v.page.Heading(Warn("Unused: " + unused[0].Reason))
	byBinding := lists.GroupBy(unused, func(j report.CheckedPermission) string { return j.Grants[0].BindingTitle() })
	for _, binding := range byBinding.Keys {
		first := byBinding.Items[binding][0]
		v.page.Line(1, Binding(first.Grants[0]), Via(first.Grants[0], first.Subject), At(first.Grants[0].BindingAt), at.otherBindings(first.Grants[0]))
		v.verbTable(byBinding.Items[binding], at, 40)
	}
}

func (v checkView) unknown(unknown []report.CheckedPermission, at places) {
	type cause struct {
		reason string
		at     diag.Position
	}
	causes := lists.GroupBy(unknown, func(j report.CheckedPermission) cause { return cause{j.Reason, j.At} })
	if len(unknown) > 0 {
		v.page.Heading("Unknown: these permissions might be required, so fix keeps them")
	}
	shown := v.shown(len(causes.Keys), 6)
	for _, c := range causes.Keys[:shown] {
		v.page.Line(1, c.reason, At(c.at))
		v.verbTable(causes.Items[c], at, 4)
	}
	v.more(1, len(causes.Keys)-shown, "reason")
}

// verbTable gives a row to the resources of one API group and scope that have the same verbs.
// Unless all is set, the subresources that a wildcard implies are left out.
func (v checkView) verbTable(permissions []report.CheckedPermission, at places, most int) {
	minor := func(j report.CheckedPermission) bool { return j.Implied && j.Permission().Subresource() != "" }
	if major := slices.DeleteFunc(slices.Clone(permissions), minor); !v.all && len(major) > 0 {
		permissions = major
	}
	type row struct {
		verbs, group string
		scope        rbac.Scope
	}
	rows := lists.GroupBy(rbac.Fold(lists.Map(permissions, report.CheckedPermission.Permission), nil), func(r rbac.Row) row {
		return row{rowVerbs(r), r.Target.Group, r.Target.Scope}
	})
	var table Table
	shown := v.shown(len(rows.Keys), most)
	for _, r := range rows.Keys[:shown] {
		what := Names(lists.Map(rows.Items[r], rowObject), 0)
		if r.scope != rbac.ClusterWide {
			what = Join(what, " ", at.where(rbac.Permission{Scope: r.scope}))
		}
		table.Rows = append(table.Rows, []Text{Join(r.verbs), what})
	}
	v.page.Table(2, table)
	v.more(2, len(rows.Keys)-shown, "row")
}

func (v checkView) tooWide(tooWide []report.CheckedPermission, at places) {
	type key struct{ object, where, limit string }
	groups := lists.GroupBy(tooWide, func(j report.CheckedPermission) key {
		return key{objectOf(j.Permission()), at.where(j.Permission()), limitOf(j)}
	})
	if len(tooWide) > 0 {
		v.page.Heading(Warn("Wider than needed"))
	}
	shown := v.shown(len(groups.Keys), 12)
	for _, k := range groups.Keys[:shown] {
		group := groups.Items[k]
		v.page.Item(1, verbList(group, report.CheckedPermission.Permission, ", "), " on ", Name(k.object), strings.TrimSuffix(" "+k.where, " "), ": ", k.limit, At(group[0].Grants[0].Position))
	}
	v.more(1, len(groups.Keys)-shown, "grant")
}

// limitOf says how a grant could be narrowed.
func limitOf(j report.CheckedPermission) string {
	whole := j.Permission()
	if !slices.ContainsFunc(j.Keep, func(p rbac.Permission) bool { p.Verb = whole.Verb; return p != whole }) {
		return "keep only " + verbList(j.Keep, func(p rbac.Permission) rbac.Permission { return p }, ", ")
	}
	if whole.HasWildcard() {
		return "replace the wildcard with " + words.Count(len(j.Keep), "narrower permission")
	}
	limits := lists.Map(j.Keep, func(p rbac.Permission) string {
		if p.Name == whole.Name {
			return p.Where()
		}
		return strings.TrimSuffix("for "+p.PlainName()+" "+p.Where(), " "+whole.Where())
	})
	return "required only " + words.Few(limits, 4)
}

func (v checkView) markers(problems []report.MarkerProblem) {
	if len(problems) == 0 {
		return
	}
	v.page.Heading("Kubebuilder markers")
	kinds := lists.GroupBy(problems, func(m report.MarkerProblem) string { return m.Kind })
	for _, kind := range kinds.Keys {
		same := lists.GroupBy(kinds.Items[kind], func(m report.MarkerProblem) string { return m.Message })
		shown := v.shown(len(same.Keys), 5)
		for _, message := range same.Keys[:shown] {
			places := lists.Map(same.Items[message], func(m report.MarkerProblem) string { return m.Position.String() })
			v.page.Item(1, message, " ", Dim("("+words.Few(places, v.shown(len(places), 1))+")"))
		}
		v.more(1, len(same.Keys)-shown, "problem")
	}
}
