package text

import (
	"fmt"
	"strings"
	"time"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// Grant reads as "ClusterRoleBinding ops → ClusterRole edit (rbac.yaml:12)". For a grant through a
// group, add Via.
func Grant(g report.Grant) Text {
	switch {
	case g.Binding != "":
	case g.Authorizer == rbac.ByNode:
		return Join("the Node authorizer: ", g.Reason)
	default:
		return Join(g.Reason)
	}
	text := Binding(g)
	if !g.SignsInAs.IsZero() {
		text = Join(text, ", signed in as ", Name(g.SignsInAs))
	}
	if g.AggregatedFrom != "" {
		text = Join(text, ", aggregated from ", Name(g.AggregatedFrom))
	}
	if g.Default && g.File == "" {
		return Join(text, " ", Dim("(default)"))
	}
	return Join(text, At(g.Position))
}

// Binding reads as "RoleBinding shop/ops → ClusterRole edit".
func Binding(g report.Grant) Text {
	binding := g.Binding
	if g.Namespace != "" {
		binding = g.Namespace + "/" + binding
	}
	return Join(g.BindingKind, " ", Name(binding), " → ", g.RoleKind, " ", Name(g.Role))
}

// Via reads as ", through group:ops" for a grant that reaches the subject through a group.
func Via(g report.Grant, subject rbac.Subject) Text {
	if g.Via.IsZero() || g.Via == subject {
		return nil
	}
	return Join(", through ", Name(g.Via))
}

// Incomplete stands in place of a verdict that unread input could change.
func Incomplete(page *Page, consequence ...any) {
	page.Line(0, Warn("Incomplete"), ": some input was not read; see the gaps below. ", Join(consequence...))
}

// Ending ends a view with its gaps, and with what it is about.
func Ending(page *Page, header *report.Header, all bool) {
	Gaps(page, header.Gaps, all)
	if about := aboutInput(header, all); about != nil {
		page.Break()
		page.Line(0, about)
	}
}

// aboutInput returns nil if nothing was read.
func aboutInput(header *report.Header, all bool) Text {
	const most = 5
	var parts []any
	if names := header.Input.Names(); len(names) > 0 {
		parts = append(parts, Dim("Input: "), Names(names, atMost(most, all)), Dim(". "))
	}
	if len(header.Input.Evidence) > 0 {
		parts = append(parts, Dim("Evidence: "), Names(header.Input.Evidence, atMost(most, all)), Dim(". "))
	}
	if sources := memberSources(header.Memberships, atMost(most, all)); sources != nil {
		parts = append(parts, Dim("Members of groups: "), sources, Dim(". "))
	}
	if !header.CreatedAt.IsZero() {
		parts = append(parts, Dim("Made at "+header.CreatedAt.Format(time.RFC3339)), Dim(". "))
	}
	if len(parts) == 0 {
		return nil
	}
	return Join(parts[:len(parts)-1]...)
}

// Gaps lists what could not be seen. Unless all is set, it shows only the first few
// of each kind.
func Gaps(page *Page, gaps []diag.Gap, all bool) {
	if len(gaps) == 0 {
		return
	}
	if diag.AnyUnreadable(gaps) {
		page.Heading(Warn("Gaps: some input could not be read, so this result is incomplete"))
	} else {
		page.Heading("Gaps")
	}
	const perKind = 5
	seen, hidden, remedy := map[diag.GapKind]int{}, 0, ""
	for _, gap := range gaps {
		seen[gap.Kind]++
		if !all && (seen[gap.Kind] > perKind || seen[gap.Kind] > 1 && gap.Kind.Description().Minor) {
			hidden++
			continue
		}
		page.Item(1, gap.Message, At(gap.Position))
		for i, detail := range gap.Details {
			if i == perKind && !all {
				page.Line(2, Hidden(fmt.Sprintf("and %d more", len(gap.Details)-i)))
				break
			}
			page.Line(2, detail.Message, At(detail.Position))
		}
		if gap.Accepted != "" {
			page.Line(2, Dim("accepted: "+strings.Join(strings.Fields(gap.Accepted), " ")))
			remedy = ""
			continue
		}
		if gap.Remedy != "" && (gap.Remedy != remedy || len(gap.Details) > 0) {
			page.Line(2, Dim(gap.Remedy))
		}
		remedy = gap.Remedy
	}
	if hidden > 0 {
		page.Line(1, Hidden(words.Count(hidden, "more gap")+" of these kinds"))
	}
}

// assumedModel says which authorizers and admission an answer about nodes assumes.
func assumedModel(model report.AssumedServer) Text {
	admission := map[bool]string{true: "on", false: "off"}[model.NodeRestriction]
	return Join(Dim("Assumes Kubernetes "+model.KubeVersion+", authorizers "+strings.Join(model.Authorizers, ",")), Hint(" (--authorization-mode)"),
		Dim(" and NodeRestriction "+admission), Hint(" (--node-restriction)"), Dim("."))
}
