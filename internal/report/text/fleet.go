package text

import (
	"cmp"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/report"
)

// fleetRows is how many rows a list about several clusters has without --all.
const fleetRows = 15

// whereText says which of the clusters that were read have something: "all 3", "all but staging", "only prod".
func whereText(spread report.Spread, header *report.Header, all bool) Text {
	most := atMost(3, all)
	lacking := lists.Filter(header.Clusters, func(name string) bool {
		return !slices.Contains(spread.Clusters, name) && !slices.Contains(header.Unread, name)
	})
	var text Text
	switch {
	case len(lacking) == 0 && len(spread.Clusters) > 1:
		text = Join("in all ", len(spread.Clusters))
	case len(lacking) == 0:
		text = Join("in ", Names(spread.Clusters, most))
	case len(lacking) < len(spread.Clusters):
		text = Join("in all ", Warn("but "), Names(lacking, most))
	default:
		text = Join(Warn("only"), " in ", Names(spread.Clusters, most))
	}
	odd := lists.Filter(spread.Differs, func(name string) bool { return slices.Contains(spread.Clusters, name) })
	switch {
	case !spread.Varies:
		return text
	case len(odd) > 0 && len(odd) < len(spread.Clusters):
		return Join(text, ", and ", Warn("different"), " in ", Names(odd, most))
	default:
		return Join(text, ", and ", Warn("not the same"), " in each")
	}
}

// fleetTable ends with a count of the rows that it leaves out.
func fleetTable[Row any](page *Page, rows []Row, noun string, all bool, cells func(Row) []Text) {
	shown := rows
	if !all && len(rows) > fleetRows+1 {
		shown = rows[:fleetRows]
	}
	page.Table(1, Table{Rows: lists.Map(shown, cells)})
	if hidden := len(rows) - len(shown); hidden > 0 {
		page.Line(1, Hidden("and "+words.Count(hidden, "more "+noun)))
	}
}

func fleetAudit(audit *report.Audit, all bool) *Page {
	page, fleet := &Page{}, audit.Fleet
	page.Line(0, Strong(words.Count(len(fleet.Problems), "problem")), " in ", clustersRead(&audit.Header), ". A problem that several clusters have counts once.")
	otherGrants(page, audit.Gaps)
	auditVerdict(page, audit.Summary)
	page.Break()
	page.Table(0, Table{Header: []string{"CLUSTER", "VERSION", "CRITICAL", "HIGH", "OTHER", "ADMINS", "CAN BECOME", "DIFFERENCES"}, Rows: lists.Map(fleet.Clusters, clusterRow)})
	byDifferences := slices.SortedStableFunc(slices.Values(fleet.Clusters), func(a, b report.AuditedCluster) int { return cmp.Compare(b.Differences, a.Differences) })
	if odd := byDifferences[0]; len(byDifferences) > 1 && odd.Differences > byDifferences[1].Differences {
		page.Line(0, Name(odd.Name), " ", Warn("differs most"), " from the other clusters, in ", words.Count(odd.Differences, "problem"), ".")
	}
	if len(fleet.ClusterAdmins) > 0 {
		page.Heading("Is cluster-admin")
	}
	fleetTable(page, fleet.ClusterAdmins, "subject", all, func(admin report.FleetAdmin) []Text {
		return []Text{Name(admin.Subject), whereText(admin.Spread, &audit.Header, all)}
	})
	isOwn := func(p report.FleetProblem) bool { return p.Origin == diag.Own || !audit.FoldsAddOns || all }
	if own := lists.Filter(fleet.Problems, isOwn); len(own) > 0 {
		page.Heading("Problems")
		fleetTable(page, own, "problem", all, func(p report.FleetProblem) []Text {
			text := causeText(p.Cause)
			if len(p.Subjects) > 0 {
				text = Join(text, Dim(" for "), Names(p.Subjects, atMost(1, all)))
			}
			return []Text{severityText(p.Severity), Join(text, ": ", Names(p.Rules, atMost(2, all)), "; ", whereText(p.Spread, &audit.Header, all))}
		})
	}
	fleetAdvice(page, audit, all)
	fleetAddOns(page, audit, lists.Filter(fleet.Problems, func(p report.FleetProblem) bool { return !isOwn(p) }))
	staleAcceptances(page, audit)
	page.Break()
	page.Line(0, Hint("--all shows every problem. For the evidence and the commands, audit one cluster, or use -o json."))
	return page
}

func clustersRead(header *report.Header) string {
	if len(header.Unread) == 0 {
		return words.Count(len(header.Clusters), "cluster")
	}
	return Join(len(header.Clusters)-len(header.Unread), " of ", words.Count(len(header.Clusters), "cluster")).String()
}

func clusterRow(c report.AuditedCluster) []Text {
	if !c.Read {
		return []Text{Name(c.Name), Bad("not read")}
	}
	name, other := Name(c.Name), 0
	if c.Incomplete {
		name = Join(name, Warn(" (incomplete)"))
	}
	for _, severity := range []diag.Severity{diag.Medium, diag.Low, diag.Info} {
		other += c.Problems[severity.String()]
	}
	return []Text{name, Join(c.KubeVersion), Join(c.Problems[diag.Critical.String()]), Join(c.Problems[diag.High.String()]), Join(other),
		Join(c.ClusterAdmins), Join(c.CanBecomeAdmin), Join(c.Differences)}
}

// fleetAdvice puts first the advice that most clusters get.
func fleetAdvice(page *Page, audit *report.Audit, all bool) {
	alike := lists.GroupBy(lists.Filter(audit.Advice, func(a report.Advice) bool { return a.Disruption == diag.LittleDisruption }), func(a report.Advice) string { return a.Text })
	slices.SortStableFunc(alike.Keys, func(a, b string) int { return cmp.Compare(len(alike.Items[b]), len(alike.Items[a])) })
	for i, text := range alike.Keys {
		if i == 0 {
			page.Heading("Advice")
		} else if i == adviceShown && !all {
			page.Line(1, Hidden("and "+words.Count(len(alike.Keys)-i, "more item")))
			break
		}
		page.Item(1, text, " In ", Names(lists.Map(alike.Items[text], func(a report.Advice) string { return a.Cluster }), atMost(3, all)), ".")
	}
}

func fleetAddOns(page *Page, audit *report.Audit, problems []report.FleetProblem) {
	installs := lists.GroupBy(problems, func(p report.FleetProblem) string { return p.Install })
	if len(installs.Keys) > 0 {
		page.Heading("Add-ons and providers")
	}
	page.Table(1, Table{Rows: lists.Map(installs.Keys, func(name string) []Text {
		var spread report.Spread
		own := installs.Items[name]
		for _, p := range own {
			spread.Clusters, spread.Differs = lists.Distinct(slices.Concat(spread.Clusters, p.Clusters)), lists.Distinct(slices.Concat(spread.Differs, p.Differs))
			spread.Varies = spread.Varies || p.Varies || !slices.Equal(p.Clusters, own[0].Clusters)
		}
		return []Text{severityText(own[0].Severity), Name(name), Join(words.Count(len(own), "problem"), "; ", whereText(spread, &audit.Header, false))}
	})})
}
