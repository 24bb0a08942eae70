package text

import (
	"slices"
	"strings"

	"leastwise/internal/diag/words"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// Show is the view of a subject's permissions. Unless all is set, those that everyone has get one line.
func Show(show *report.Show, all bool) *Page {
	page := &Page{}
	title := Join("Permissions of ", Name(show.Subject))
	if show.Namespace != "" {
		title = Join(title, ", cluster-wide and in namespace ", Name(show.Namespace))
	}
	page.Line(0, title)
	page.Line(1, Dim("groups: "+strings.Join(show.Groups, ", ")))
	memberships(page, show.Memberships)
	workloads(page, show, all)
	for _, note := range show.Notes {
		page.Break()
		page.Line(0, note, ".")
	}

	permissions, at := foldNamespaces(show.Permissions, all)
	total := len(permissions)
	// An anonymous user has only a part of what the one line describes.
	if !all && show.Subject.Kind != rbac.KindGroup && !slices.Contains(show.Groups, rbac.GroupUnauthenticated) {
		permissions = slices.DeleteFunc(slices.Clone(permissions), everyoneHas)
	}
	sources := &legend{at: at}
	if slices.ContainsFunc(permissions, func(h report.GrantedPermission) bool { return h.NodeEffect != "" }) {
		nodeSections(page, permissions, sources)
	} else {
		matrices(page, permissions, sources, func(scope string) { page.Heading(scope) })
	}
	sources.write(page, show.Subject)
	appliers(page, show.Appliers, all)
	if len(show.MissingRoles) > 0 {
		page.Heading("Bound to roles that were not found")
	}
	for _, grant := range show.MissingRoles {
		page.Item(1, Grant(grant), Via(grant, show.Subject))
	}
	page.Break()
	switch common := total - len(permissions); {
	case total == 0:
		page.Line(0, "No permissions.")
	case len(permissions) == 0:
		page.Line(0, "Only the permissions that everyone has: API discovery and self-review. ", Hint("--all lists them."))
	case common > 0:
		page.Line(0, Dim("Not shown: the permissions that everyone has (API discovery and self-review)"), Hint("; --all lists them."))
	}
	if slices.Contains(show.Groups, rbac.GroupNodes) && show.Model.KubeVersion != "" {
		page.Line(0, assumedModel(show.Model))
	}
	return page
}

func everyoneHas(granted report.GrantedPermission) bool {
	return len(granted.Grants) > 0 && !slices.ContainsFunc(granted.Grants, func(g report.Grant) bool {
		return !g.Default || !g.Via.IsEveryone()
	})
}

func workloads(page *Page, show *report.Show, all bool) {
	const most = 5
	relation := "used by "
	if show.Subject.Kind == rbac.KindNode {
		relation = "runs "
	}
	for i, w := range show.Workloads {
		if i == most && !all {
			page.Line(1, Dim("and "+words.Count(len(show.Workloads)-i, "more workload")))
			break
		}
		line := Join(relation, w.Kind, " ", Name(w.Namespace+"/"+w.Name), At(w.Position))
		if !w.Token {
			line = Join(line, ", which mounts no token")
		}
		page.Line(1, line)
	}
}

func nodeSections(page *Page, permissions []report.GrantedPermission, sources *legend) {
	for _, section := range []struct{ effect, title string }{
		{report.AddedByRBAC, "Permissions that RBAC adds, and that the node can use"},
		{report.CancelledByAdmission, "Permissions that RBAC adds, but that admission control blocks"},
		{report.FromNodeAuthorizer, "Permissions from the Node authorizer"},
	} {
		part := slices.DeleteFunc(slices.Clone(permissions), func(h report.GrantedPermission) bool {
			byNode := section.effect == report.FromNodeAuthorizer && h.Grants[0].Authorizer == rbac.ByNode
			return h.NodeEffect != section.effect && !byNode
		})
		page.Heading(section.title)
		if len(part) == 0 {
			page.Line(1, "None.")
		}
		matrices(page, part, sources, func(scope string) { page.Line(1, Strong(scope+":")) })
		var limits []string
		for _, h := range part {
			for _, limit := range h.Limits {
				if line := h.Permission().Target() + ": " + limit.Message; !slices.Contains(limits, line) {
					limits = append(limits, line)
				}
			}
		}
		if len(limits) > 0 {
			page.Line(1, Warn("Limited by NodeRestriction"))
		}
		for _, limit := range limits {
			page.Item(2, limit)
		}
	}
}

// legend numbers the bindings that a matrix refers to.
type legend struct {
	grants  []report.Grant
	numbers map[string]int
	at      places
}

func (l *legend) number(grant report.Grant) int {
	key := grant.Authorizer + "\x00" + grant.BindingTitle() + "\x00" + grant.Via.String()
	if l.numbers == nil {
		l.numbers = map[string]int{}
	}
	if l.numbers[key] == 0 {
		l.grants = append(l.grants, grant)
		l.numbers[key] = len(l.grants)
	}
	return l.numbers[key]
}

func (l *legend) write(page *Page, subject rbac.Subject) {
	var table Table
	for i, grant := range l.grants {
		source := Join(Binding(grant), At(grant.BindingAt), Via(grant, subject), l.at.otherBindings(grant))
		switch {
		case grant.Authorizer == rbac.ByNode:
			source = Join("the Node authorizer")
		case grant.Binding == "":
			source = Grant(grant)
		}
		table.Rows = append(table.Rows, []Text{Join("[", i+1, "]"), source})
	}
	if len(table.Rows) > 0 {
		page.Heading("Granted by")
		page.Table(1, table)
	}
}
