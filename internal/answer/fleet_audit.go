package answer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/report"
	"leastwise/internal/report/inventory"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
)

// FleetDetail says what to keep of each cluster's audit. The rest is dropped at once, so that a large fleet fits in memory.
type FleetDetail uint8

// The details.
const (
	OnlyProblems FleetDetail = iota
	WithFindings
	WithAcceptances
)

// ClusterAudit is what is left of the audit of one cluster of a fleet.
type ClusterAudit struct {
	*report.Audit
	problems         []clusterProblem
	single, ofAddOns []*risk.Finding
	// unmatched is set if the cluster has nothing that --subject or --only asks for.
	unmatched error
}

type clusterProblem struct {
	report.FleetProblem
	state string
}

// AuditCluster is Audit for one cluster of a fleet.
func AuditCluster(ctx context.Context, in *Input, q AuditQuestion, name string, detail FleetDetail) (*ClusterAudit, error) {
	kept := &ClusterAudit{}
	q.unmatched = &kept.unmatched
	audited, err := Audit(ctx, in, q)
	if err != nil {
		return nil, err
	}
	kept.Audit, kept.problems = audited.Report, audited.clusterProblems()
	switch detail {
	case WithAcceptances:
		single, ofAddOns := audited.ToAccept()
		kept.single, kept.ofAddOns = lists.Map(single, apartFromGraph), lists.Map(ofAddOns, apartFromGraph)
		fallthrough
	case OnlyProblems:
		kept.Findings = nil
	case WithFindings:
		for i := range kept.Findings {
			finding := kept.Findings[i].Read()
			finding.Cluster, kept.Findings[i].Read = name, func() *report.Finding { return finding }
		}
	}
	for i := range kept.Advice {
		kept.Advice[i].Cluster = name
	}
	return kept, nil
}

func apartFromGraph(f *risk.Finding) *risk.Finding {
	if f.Path != nil {
		path := f.Path()
		f.Path = func() reach.Path { return path }
	}
	return f
}

// clusterProblems gives each problem a state that leaves out the steps of paths, which name nodes and pods.
func (a *Audited) clusterProblems() []clusterProblem {
	findings := make(map[*report.ListedFinding]*risk.Finding, len(a.findings))
	for i, f := range a.findings {
		findings[&a.Report.Findings[i]] = f
	}
	var state []byte
	return lists.Map(a.Report.Problems(diag.Open), func(p *report.Problem) clusterProblem {
		state = state[:0]
		for _, listed := range p.Findings {
			state = append(append(state, findings[listed].Fingerprint()...), byte(listed.Severity))
		}
		rules, digest := lists.Distinct(lists.Map(p.Findings, func(f *report.ListedFinding) string { return f.Rule })), sha256.Sum256(state)
		return clusterProblem{report.FleetProblem{Cause: p.Cause, Severity: p.Severity, Origin: p.Origin, Install: p.Install, Rules: rules, Subjects: p.Subjects()}, string(digest[:])}
	})
}

// AuditFleet joins the audits of several clusters. It also returns the findings to accept, as Audited.ToAccept does.
func AuditFleet(clusters []OfCluster[*ClusterAudit]) (audit *report.Audit, single, ofAddOns []*risk.Finding, err error) {
	header, read, err := fleetHeader(clusters)
	if err != nil {
		return nil, nil, nil, err
	}
	if !slices.ContainsFunc(read, func(c OfCluster[*ClusterAudit]) bool { return c.Answer.unmatched == nil }) {
		return nil, nil, nil, read[0].Answer.unmatched
	}
	first := read[0].Answer
	audit = &report.Audit{
		Header: header, Model: first.Model, Fleet: compareClusters(clusters, read), StaleAcceptances: staleEverywhere(read, len(clusters)),
		ProviderAdmins: providersEverywhere(read),
		Summary:        report.AuditSummary{Open: map[string]int{}, Baseline: first.Summary.Baseline, FailOn: first.Summary.FailOn, Only: first.Summary.Only},
		ClusterAdmins:  []rbac.Subject{}, CanBecomeAdmin: []report.PotentialAdmin{}, ChokePoints: []report.ChokePoint{}, Advice: []report.Advice{}, Findings: []report.ListedFinding{},
	}
	for _, c := range read {
		addCluster(audit, c.Name, c.Answer.Audit)
		single, ofAddOns = append(single, c.Answer.single...), append(ofAddOns, c.Answer.ofAddOns...)
	}
	slices.SortFunc(audit.ClusterAdmins, rbac.Subject.Compare)
	// Of one subject's entries, the certain one comes first and stays.
	slices.SortFunc(audit.CanBecomeAdmin, func(a, b report.PotentialAdmin) int {
		return cmp.Or(a.Subject.Compare(b.Subject), lists.FalseFirst(a.Assumed, b.Assumed))
	})
	audit.ClusterAdmins = slices.Compact(audit.ClusterAdmins)
	audit.CanBecomeAdmin = slices.CompactFunc(audit.CanBecomeAdmin, func(a, b report.PotentialAdmin) bool { return a.Subject == b.Subject })
	slices.SortStableFunc(audit.Findings, func(a, b report.ListedFinding) int {
		return cmp.Or(lists.FalseFirst(a.Status != diag.Open, b.Status != diag.Open), cmp.Compare(b.Severity, a.Severity))
	})
	audit.Summary.Incomplete, audit.Outcome.Act = diag.AnyUnreadable(audit.Gaps), audit.Summary.Failing > 0
	audit.Outcome.Incomplete = !audit.Outcome.Act && audit.Summary.Incomplete
	return audit, single, ofAddOns, nil
}

func addCluster(all *report.Audit, name string, one *report.Audit) {
	sum, own := &all.Summary, one.Summary
	sum.Bindings, sum.Accepted, sum.InBaseline = sum.Bindings+own.Bindings, sum.Accepted+own.Accepted, sum.InBaseline+own.InBaseline
	sum.Resolved, sum.Failing = sum.Resolved+own.Resolved, sum.Failing+own.Failing
	for severity, count := range own.Open {
		sum.Open[severity] += count
	}
	all.ClusterAdmins, all.CanBecomeAdmin = append(all.ClusterAdmins, one.ClusterAdmins...), append(all.CanBecomeAdmin, one.CanBecomeAdmin...)
	all.Advice, all.Findings, all.FoldsAddOns = append(all.Advice, one.Advice...), append(all.Findings, one.Findings...), all.FoldsAddOns || one.FoldsAddOns
	all.Controls = addControls(all.Controls, one.Controls)
	for _, point := range one.ChokePoints {
		point.Grant.Cluster = name
		all.ChokePoints = append(all.ChokePoints, point)
	}
}

// staleEverywhere calls an acceptance unused only if it matches no finding in any cluster.
func staleEverywhere(read []OfCluster[*ClusterAudit], clusters int) []report.StaleAcceptance {
	seen := rowsByKey(read, func(a *ClusterAudit) []report.StaleAcceptance { return a.StaleAcceptances },
		func(stale report.StaleAcceptance) (report.StaleAcceptance, string) { return stale, "" })
	return lists.NonNil(lists.Filter(seen.Keys, func(stale report.StaleAcceptance) bool {
		return stale.Kind != "unused" || len(seen.Items[stale]) >= clusters
	}))
}

// providersEverywhere leaves out a subject that the owner of any cluster has made admin.
func providersEverywhere(read []OfCluster[*ClusterAudit]) (admins []report.ProviderAdmin) {
	isOwn := map[rbac.Subject]bool{}
	for _, c := range read {
		ofProvider := lists.Map(c.Answer.ProviderAdmins, func(admin report.ProviderAdmin) rbac.Subject { return admin.Subject })
		for _, subject := range append(lists.Map(c.Answer.CanBecomeAdmin, func(admin report.PotentialAdmin) rbac.Subject { return admin.Subject }), c.Answer.ClusterAdmins...) {
			isOwn[subject] = isOwn[subject] || !slices.Contains(ofProvider, subject)
		}
		admins = union(admins, c.Answer.ProviderAdmins)
	}
	return lists.Filter(admins, func(admin report.ProviderAdmin) bool { return !isOwn[admin.Subject] })
}

func compareClusters(clusters, read []OfCluster[*ClusterAudit]) *report.Fleet {
	fleet, differences := &report.Fleet{}, map[string]int{}
	problems := rowsByKey(read, func(a *ClusterAudit) []clusterProblem { return a.problems },
		func(p clusterProblem) (string, string) { return fmt.Sprint(p.Origin, " ", p.Cause), p.state })
	fleet.Problems = lists.Map(problems.Keys, func(key string) report.FleetProblem {
		seen := problems.Items[key]
		problem := slices.MaxFunc(seen, func(a, b clusterRow[clusterProblem]) int { return cmp.Compare(a.row.Severity, b.row.Severity) }).row.FleetProblem
		problem.Spread = spreadOf(read, seen)
		for _, name := range problem.Differs {
			differences[name]++
		}
		return problem
	})
	// What only some clusters have is more likely a mistake.
	slices.SortStableFunc(fleet.Problems, func(a, b report.FleetProblem) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), lists.FalseFirst(a.IsUniform(len(read)), b.IsUniform(len(read))))
	})
	admins := rowsByKey(read, func(a *ClusterAudit) []rbac.Subject { return a.ClusterAdmins }, func(s rbac.Subject) (rbac.Subject, string) { return s, "" })
	fleet.ClusterAdmins = lists.Map(slices.SortedFunc(slices.Values(admins.Keys), rbac.Subject.Compare), func(subject rbac.Subject) report.FleetAdmin {
		return report.FleetAdmin{Subject: subject, Spread: spreadOf(read, admins.Items[subject])}
	})
	fleet.Clusters = lists.Map(clusters, func(c OfCluster[*ClusterAudit]) report.AuditedCluster {
		summed := report.AuditedCluster{Name: c.Name, Read: c.err == nil, Incomplete: true, Problems: map[string]int{}, Differences: differences[c.Name]}
		if own := c.Answer; c.err == nil {
			summed.KubeVersion, summed.Incomplete = own.Model.KubeVersion, own.Summary.Incomplete
			summed.ClusterAdmins, summed.CanBecomeAdmin = len(own.ClusterAdmins), len(own.CanBecomeAdmin)
			for _, problem := range own.problems {
				summed.Problems[problem.Severity.String()]++
			}
		}
		return summed
	})
	return fleet
}

// FleetInventory has no subjects, which would be too many. It has the words that the page's filters know.
func FleetInventory() inventory.Inventory {
	return newInventory(access.New(snapshot.New(&snapshot.Objects{Cluster: &snapshot.Cluster{}}, snapshot.Options{}), access.Options{}), nil)
}
