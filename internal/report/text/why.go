package text

import (
	"io"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// mostOfEach is how many requests, or other parts of the answer of "why", are shown without --all.
const mostOfEach = 10

// Why is the view of the denials in a text, of the grant and of its risks.
func Why(why *report.Why, all bool) *Page {
	page := &Page{}
	type kind struct {
		subject rbac.Subject
		request rbac.Permission
		allowed bool
		named   bool
	}
	requests := lists.GroupBy(lists.Filter(why.Requests, func(r report.DeniedRequest) bool { return r.Writes == "" }), func(r report.DeniedRequest) kind {
		p := r.Permission()
		p.Name = ""
		return kind{r.Subject, p, r.Allowed, r.Name != nil}
	})
	denied, allowed := lists.Filter(requests.Keys, func(k kind) bool { return !k.allowed }), lists.Filter(requests.Keys, func(k kind) bool { return k.allowed })
	passing := len(lists.Filter(why.Escalations, func(e report.Escalation) bool { return e.Allowed }))
	whySummary(page, why, len(denied)+len(why.Escalations)-passing, len(allowed)+passing)
	firstOf(page, denied, "denied request", all, func(k kind) { deniedRequest(page, requests.Items[k], all) })
	firstOf(page, why.Escalations, "role or binding", all, func(e report.Escalation) { escalation(page, e, all) })
	firstOf(page, allowed, "allowed request", all, func(k kind) { deniedRequest(page, requests.Items[k], all) })
	firstOf(page, why.Refusals, "refusal", all, func(r report.Refusal) { refusal(page, r) })
	smallestGrant(page, why, all)
	nextRequests(page, why.Next, all)
	return page
}

// firstOf shows the first few of a list, and counts the rest.
func firstOf[T any](page *Page, list []T, noun string, all bool, show func(T)) {
	for i, element := range list {
		if i == mostOfEach && !all {
			page.Break()
			page.Line(0, Hidden("and "+words.Count(len(list)-i, "more "+noun, "more like these")))
			return
		}
		show(element)
	}
}

func whySummary(page *Page, why *report.Why, denied, allowed int) {
	var parts []Text
	if denied > 0 {
		parts = append(parts, Bad(words.Count(denied, "request is", "requests are")+" still denied."))
	}
	if allowed > 0 {
		parts = append(parts, Good(words.Count(allowed, "request is", "requests are")+" allowed now."))
	}
	if len(why.Refusals) > 0 {
		parts = append(parts, Warn(words.Count(len(why.Refusals), "other check")+" refused a request."))
	}
	line := parts[0]
	for _, part := range parts[1:] {
		line = Join(line, " ", part)
	}
	page.Line(0, line)
	if opened := len(why.PathsOpened); opened > 0 {
		page.Line(0, Bad("With the grant below, "+words.Count(opened, "more subject")+" can become cluster-admin."))
	}
	if denied == 0 && allowed > 0 {
		page.Line(0, Dim("If the message still appears, the cluster's RBAC differs from this input, or another authorizer denies it."))
	}
	if why.Outcome.Incomplete {
		Incomplete(page, "The result might change.")
	}
}

// seen reads as " (app.log:12, 3 times)".
func seen(position diag.Position, count int) Text {
	if count == 1 {
		return At(position)
	}
	return Join(" ", Dim("("+position.String()+", "+words.Count(count, "time")+")"))
}

func notes(page *Page, notes []string) {
	for _, note := range notes {
		page.Line(1, Warn("Note:"), " ", note, ".")
	}
}

// deniedRequest shows requests that differ only in the name of the object.
func deniedRequest(page *Page, alike []report.DeniedRequest, all bool) {
	r, count := alike[0], 0
	for _, other := range alike {
		count += other.Count
	}
	verdict := Bad("cannot")
	if r.Allowed {
		verdict = Good("can now")
	}
	page.Heading(Name(r.Subject), " ", verdict, " ", question(r.Permission(), false), seen(r.Position, count))
	if len(alike) > 1 {
		page.Line(1, "The same for ", Names(lists.Map(alike[1:], func(r report.DeniedRequest) string { return *r.Name }), atMost(3, all)), ".")
	}
	for _, grant := range r.Grants {
		page.Item(1, Grant(grant), Via(grant, r.Subject))
	}
	if r.Reason != "" {
		page.Line(1, "Why: ", r.Reason, ".")
	}
	if len(r.SimilarGrants) > 0 {
		page.Line(1, "These grants almost allow it. Correcting one may be better than a new grant:")
	}
	similarGrants(page, r.SimilarGrants, r.Subject, atMost(3, all))
	notes(page, r.Notes)
	for _, limit := range r.Limits {
		page.Line(1, Warn(limit.Admission), " still limits the request: ", limit.Message, ".")
	}
}

func escalation(page *Page, e report.Escalation, all bool) {
	if e.Allowed {
		page.Heading(Name(e.Subject), " ", Good("can now"), " grant what is in ", Name(e.Writes), seen(e.Position, e.Count))
		return
	}
	page.Heading(Name(e.Subject), " ", Bad("cannot"), " write ", Name(e.Writes), seen(e.Position, e.Count))
	page.Line(1, "Why: a subject may grant only the permissions that it has itself. It lacks ", permissionsInBrief(e.Missing, atMost(4, all)), ".")
	notes(page, e.Notes)
}

func refusal(page *Page, r report.Refusal) {
	by := Join(r.By)
	if r.Name != "" {
		by = Join(by, " (", Name(r.Name), ")")
	}
	page.Heading(Warn("Refused"), " by ", by, seen(r.Position, r.Count))
	if r.GrantHelps {
		page.Line(1, r.Advice)
	} else {
		page.Line(1, "This is not RBAC, so no grant helps. ", r.Advice)
	}
}

func smallestGrant(page *Page, why *report.Why, all bool) {
	if len(why.Roles) == 0 {
		return
	}
	page.Heading("The smallest grant ", Dim("(-o yaml prints only this)"))
	firstOf(page, why.Roles, "role", all, func(role report.NewRole) { page.Code(1, "yaml", rolesAsYAML(role)) })
	if slices.ContainsFunc(why.Requests, isForOneObject) {
		page.Break()
		page.Line(1, Dim("Rules with resourceNames are only for the objects in the messages. If their names change, add --any-name."))
	}
	if len(why.Findings)+len(why.PathsOpened) == 0 {
		page.Break()
		page.Line(0, "With this grant, an audit of the input has no new finding and no new path to cluster-admin.")
		return
	}
	// A path is shown below, with its steps.
	findings := lists.Filter(why.Findings, func(f report.Finding) bool {
		return f.Path == nil || !slices.ContainsFunc(why.PathsOpened, func(path report.Path) bool { return path.From == f.Subject })
	})
	if len(findings) > 0 {
		page.Heading(Warn("What the grant would open"))
	}
	firstOf(page, findings, "finding", all, func(f report.Finding) { page.Item(1, newRisk(f)) })
	pathChanges(page, report.PathChanges{PathsOpened: why.PathsOpened}, all)
}

func isForOneObject(r report.DeniedRequest) bool {
	return !r.Allowed && r.Name != nil && r.Writes == "" && r.Resource != "namespaces" && slices.Contains(rbac.StandardVerbs, r.Verb)
}

// newRisk reads as "high secret-read for sa:shop/web: list secrets cluster-wide".
func newRisk(f report.Finding) Text {
	text := Join(severityText(f.Severity), " ", Name(f.Rule))
	if !f.Subject.IsZero() {
		text = Join(text, " for ", Name(f.Subject))
	}
	return Join(text, ": ", f.Message)
}

func nextRequests(page *Page, next []report.NextRequest, all bool) {
	next = lists.Filter(next, func(n report.NextRequest) bool { return !n.Granted })
	if len(next) > 0 {
		page.Heading("Likely to be denied next ", Dim("(--with-next adds these to the grant)"))
	}
	firstOf(page, next, "request", all, func(n report.NextRequest) { page.Item(1, nextRequest(n)) })
}

func nextRequest(n report.NextRequest) Text {
	return Join(Name(n.Subject), " cannot ", question(n.Permission(), false), ": ", n.Reason)
}

// WhyWarnings are the lines that go with the roles alone: whatever someone should know before applying them.
func WhyWarnings(why *report.Why) []string {
	var lines []string
	add := func(parts ...any) { lines = append(lines, Join(parts...).String()) }
	for _, path := range why.PathsOpened {
		add("with this grant, ", path.From, " is or can become cluster-admin")
	}
	for _, f := range why.Findings {
		add("the grant adds a finding: ", newRisk(f))
	}
	for _, n := range lists.Filter(why.Next, func(n report.NextRequest) bool { return !n.Granted }) {
		add("likely to be denied next: ", nextRequest(n))
	}
	if len(why.Roles) == 0 && why.Outcome.Act {
		add("no grant is printed; run without -o yaml to see why")
	}
	for _, r := range why.Refusals {
		add("the grant does not help with a refusal by ", r.By, At(r.Position))
	}
	return lines
}

// WriteNewRoles writes each role and its binding as YAML.
func WriteNewRoles(w io.Writer, roles []report.NewRole) error {
	_, err := io.WriteString(w, strings.Join(lists.Map(roles, rolesAsYAML), ""))
	return err
}

func rolesAsYAML(role report.NewRole) string {
	var out strings.Builder
	rules := lists.Map(role.Rules, func(rule rbac.Rule) neededRule { return neededRule{Rule: rule} })
	writeRole(&out, role.Name, rbac.InNamespace(role.Namespace), rules, role.Subject)
	return out.String()
}
