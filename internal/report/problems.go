package report

import (
	"cmp"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
)

// Problem is the findings that share a cause and an origin, which one change fixes.
type Problem struct {
	Cause   string
	Origin  diag.Origin
	Install string
	// Severity is the worst among Findings, which keep the audit's order.
	Severity diag.Severity
	Findings []*ListedFinding
}

// Problems groups the findings of one status by cause, in the order of each cause's first finding.
// Among problems of equal rank, choke points come first, and then the causes of most findings.
func (a *Audit) Problems(status diag.Status) []*Problem {
	var problems []*Problem
	type key struct {
		cause  string
		origin diag.Origin
	}
	byCause := map[key]*Problem{}
	for i := range a.Findings {
		f := &a.Findings[i]
		if f.Status != status {
			continue
		}
		problem := byCause[key{f.Cause, f.Origin}]
		if problem == nil {
			problem = &Problem{Cause: f.Cause, Origin: f.Origin, Install: f.Install}
			byCause[key{f.Cause, f.Origin}], problems = problem, append(problems, problem)
		}
		problem.Severity, problem.Findings = max(problem.Severity, f.Severity), append(problem.Findings, f)
	}
	closes := map[string]int{}
	for _, point := range a.ChokePoints {
		closes[point.Grant.BindingTitle()] = len(point.Closes)
	}
	for rest := problems; len(rest) > 0; {
		first, alike := rest[0].Findings[0], 1
		for alike < len(rest) && first.ranksWith(rest[alike].Findings[0]) {
			alike++
		}
		slices.SortStableFunc(rest[:alike], func(x, y *Problem) int {
			return cmp.Or(cmp.Compare(closes[y.Cause], closes[x.Cause]), cmp.Compare(len(y.Findings), len(x.Findings)))
		})
		rest = rest[alike:]
	}
	return problems
}

func (f *ListedFinding) ranksWith(other *ListedFinding) bool {
	return f.Rule == other.Rule && f.Severity == other.Severity && (f.Usage == needs.Unused) == (other.Usage == needs.Unused)
}

// Subjects returns the subjects of the problem's findings, sorted.
func (p *Problem) Subjects() []rbac.Subject {
	subjects := lists.Map(p.Findings, func(f *ListedFinding) rbac.Subject { return f.Subject })
	slices.SortFunc(subjects, rbac.Subject.Compare)
	return slices.DeleteFunc(slices.Compact(subjects), rbac.Subject.IsZero)
}

// ByOrigin returns the owner's problems, and the others by install. All keep their order.
func ByOrigin(problems []*Problem) (own []*Problem, addOns, providers lists.Groups[string, *Problem]) {
	byOrigin := lists.GroupBy(problems, func(p *Problem) diag.Origin { return p.Origin }).Items
	install := func(p *Problem) string { return p.Install }
	return byOrigin[diag.Own], lists.GroupBy(byOrigin[diag.AddOn], install), lists.GroupBy(byOrigin[diag.Provider], install)
}

// InReadingOrder puts the owner's problems first, and then those of each add-on and provider, if the audit has more than one install.
func (a *Audit) InReadingOrder(problems []*Problem) []*Problem {
	if !a.FoldsAddOns {
		return problems
	}
	ordered, addOns, providers := ByOrigin(problems)
	for _, others := range []lists.Groups[string, *Problem]{addOns, providers} {
		for _, name := range others.Keys {
			ordered = append(ordered, others.Items[name]...)
		}
	}
	return ordered
}
