package text

import (
	"slices"
	"strings"

	"leastwise/internal/diag/words"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// Can is the view of one decision. Unless all is set, it shows only the most similar grants.
func Can(can *report.Can, all bool) *Page {
	page := &Page{}
	page.Line(0, "Can ", Name(can.Subject), " ", question(can.Request, false), "?")
	page.Line(1, Dim("groups: "+strings.Join(can.Groups, ", ")))
	memberships(page, can.Memberships)
	page.Break()
	switch {
	case can.Allowed:
		page.Line(0, Good("yes"))
	case len(can.AllowedAs) > 0:
		page.Line(0, Warn("maybe"), ": yes if it is ", Names(can.AllowedAs, atMost(5, all)))
	default:
		page.Line(0, Bad("no"))
	}
	for _, grant := range can.Grants {
		page.Item(1, Grant(grant), Via(grant, can.Subject))
	}
	if len(can.Limits) > 0 {
		page.Heading("Admission control still limits this request")
	}
	for _, limit := range can.Limits {
		page.Item(1, Warn(limit.Admission), ": ", limit.Message)
	}
	if !can.Allowed && can.Server == nil {
		otherGrants(page, can.Gaps)
	}
	serverAnswer(page, can.Server)
	if len(can.SimilarGrants) > 0 {
		page.Heading("Grants that almost allow this request")
	}
	similarGrants(page, can.SimilarGrants, can.Subject, atMost(6, all))
	for _, note := range can.Notes {
		page.Break()
		page.Line(0, Warn("Note:"), " ", note, ".")
	}
	if slices.Contains(can.Groups, rbac.GroupNodes) && can.Model.KubeVersion != "" {
		page.Break()
		page.Line(0, assumedModel(can.Model))
	}
	return page
}

// similarGrants shows all of them for a limit of 0.
func similarGrants(page *Page, grants []report.SimilarGrant, subject rbac.Subject, limit int) {
	for i, similar := range grants {
		if i == limit && limit > 0 {
			page.Line(1, Hidden(words.Count(len(grants)-i, "more grant")))
			break
		}
		page.Item(1, similar.Message)
		page.Line(2, Grant(similar.Grant), Via(similar.Grant, subject))
	}
}

// question reads as "delete deployments.apps named web in namespace shop".
func question(request rbac.Permission, anyScope bool) Text {
	text := Join(Strong(request.Verb), " ", Name(request.Target()))
	if request.Name != "" {
		text = Join(text, " named ", Name(request.PlainName()))
	}
	switch {
	case request.URL != "":
		return text
	case anyScope:
		return Join(text, " in any scope")
	case request.Scope == rbac.ClusterWide:
		return Join(text, " cluster-wide")
	default:
		return Join(text, " in namespace ", Name(request.Scope.Namespace()))
	}
}
