package text

import (
	"fmt"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// rulesShown is how many of a problem's rules the first screen spells out.
const rulesShown = 3

// findingGroup is findings that differ only in their subject. The embedded Finding is the first of them.
type findingGroup struct {
	*report.Finding
	subjects     []rbac.Subject
	fingerprints []string
	usages       map[needs.Status]int
	// shares are those of the needed findings, each once.
	shares []report.Share
}

// neededWords is "needed" unless each needed finding uses only a small part.
func (g *findingGroup) neededWords() string {
	if slices.Contains(g.shares, report.Share{}) {
		return string(needs.Needed)
	}
	most := slices.MaxFunc(g.shares, func(a, b report.Share) int { return a.Used - b.Used })
	if len(g.shares) > 1 {
		return fmt.Sprintf("uses at most %d of %d", most.Used, most.Granted)
	}
	return most.String()
}

// groupAlike takes findings of one rule and rank as alike, keeping the unused ones apart. If
// exactly is set, they must have the same message and evidence too.
func groupAlike(findings []*report.ListedFinding, exactly bool) []*findingGroup {
	type key struct {
		rule, message, evidence string
		severity                diag.Severity
		unused                  bool
	}
	var groups []*findingGroup
	index := map[key]*findingGroup{}
	for _, f := range findings {
		k := key{rule: f.Rule, severity: f.Severity, unused: f.Usage == needs.Unused}
		var whole *report.Finding
		if exactly {
			whole = f.Read()
			k.message, k.evidence = whole.Message, whole.UsageWords()+whole.UsageReason+words.Permissions(whole.Enough)
		}
		if index[k] == nil {
			index[k] = &findingGroup{Finding: f.Read(), usages: map[needs.Status]int{}}
			groups = append(groups, index[k])
		}
		index[k].usages[f.Usage]++
		if f.Usage == needs.Needed && !slices.Contains(index[k].shares, f.Uses) {
			index[k].shares = append(index[k].shares, f.Uses)
		}
		if index[k].subjects = append(index[k].subjects, f.Subject); exactly {
			index[k].fingerprints = append(index[k].fingerprints, whole.Fingerprint)
		}
	}
	return groups
}

// problemInFull shows the findings of one cause, their subjects and the fix.
func problemInFull(page *Page, problem *report.Problem, all bool) {
	first := problem.Findings[0].Read()
	title := causeText(problem.Cause)
	if len(first.Grants) > 0 && first.Grants[0].BindingTitle() == problem.Cause && first.Grants[0].Role != first.Grants[0].Binding {
		title = Binding(first.Grants[0])
	}
	page.Heading(severityText(problem.Severity), " ", title)
	subjects := problem.Subjects()
	if len(subjects) > 0 {
		page.Line(1, Dim("for "), subjectList(subjects, all))
	}
	if problem.Origin == diag.Own && problem.Install != "" && all {
		page.Line(1, Dim("your own, in "), Name(problem.Install))
	} else if problem.Install != "" && all {
		page.Line(1, Dim("came with "), Name(problem.Install))
	}
	if by := first.InstalledBy; by != nil {
		page.Line(1, Dim("installed by "), causeText(by.Title()), At(by.Position))
	}
	if first.File != "" && (first.InstalledBy == nil || first.InstalledBy.Position != first.Position) {
		page.Line(1, Dim("at "+first.Position.String()))
	}
	groups := groupAlike(problem.Findings, all)
	if all {
		for _, group := range groups {
			findingInFull(page, group, len(subjects))
		}
		return
	}
	var rows [][]Text
	var more []string
	for i, group := range groups {
		switch {
		case i < rulesShown || len(groups) == rulesShown+1:
			rows = append(rows, []Text{Name(group.Rule), findingText(group, len(subjects))})
		case !slices.ContainsFunc(groups[:i], func(earlier *findingGroup) bool { return earlier.Rule == group.Rule }):
			more = append(more, group.Rule)
		}
	}
	if len(more) > 0 {
		rows = append(rows, []Text{Dim("also"), Names(more, 0)})
	}
	page.Table(1, Table{Rows: rows})
	remedy := remedyText(first)
	if i := slices.IndexFunc(problem.Findings, func(f *report.ListedFinding) bool { return f.Usage != "" && len(f.Read().Enough) > 0 }); i > 0 && first.Usage != needs.Unused {
		remedy = Join(remedy, " ", remedyText(problem.Findings[i].Read()))
	}
	page.Line(1, Strong("Fix:"), " ", remedy)
}

// findingText is the message with its usage, and with its subjects if they are not all of the problem's.
func findingText(group *findingGroup, subjects int) Text {
	text := Join(group.Message)
	if len(group.subjects) < subjects && !group.Subject.IsZero() {
		who := Name(group.Subject)
		if len(group.subjects) > 1 {
			who = Dim(Join(len(group.subjects), " of these subjects"))
		}
		text = Join(text, Dim(", for "), who)
	}
	switch {
	case group.Usage == "":
		return text
	case group.Usage == needs.Unused:
		return Join(Good(group.Usage), ": ", text)
	case group.usages[needs.Needed] == 0:
		return Join(Strong(group.Usage), ": ", text)
	case len(group.usages) == 1:
		return Join(Strong(group.neededWords()), ": ", text)
	}
	needed := Join(Strong(needs.Needed), " by ", group.usages[needs.Needed])
	if said := group.neededWords(); said != string(needs.Needed) {
		needed = Join(Strong(said), " for ", words.Count(group.usages[needs.Needed], "subject"))
	}
	return Join(needed, ", ", Strong(needs.Unknown), " for ", group.usages[needs.Unknown], ": ", text)
}

func remedyText(f *report.Finding) Text {
	switch {
	case f.Usage == needs.Unused && f.Subject.Kind == rbac.KindGroup:
		return Join("Remove the unused permissions. ", Name("leastwise fix --subject "+diag.ShellWord(f.Subject.String())), " with the same evidence writes the change.")
	case f.Usage == needs.Unused:
		return Join("Remove the unused permissions. ", Name("leastwise fix"), " with the same evidence writes the change.")
	case len(f.Enough) > 0:
		return Join("For ", Name(f.Rule), ", ", Name(f.Subject), " needs to keep only ", words.Permissions(f.Enough), ".")
	default:
		return prose(f.Remedy)
	}
}

func findingInFull(page *Page, group *findingGroup, subjects int) {
	page.Item(1, severityText(group.Severity), " ", Name(group.Rule), ": ", group.Title, " ", Dim(Join("[", Names(group.fingerprints, 3), "]")))
	if len(group.subjects) < subjects && !group.Subject.IsZero() {
		page.Line(2, Dim("for "), Names(group.subjects, 0))
	}
	switch {
	case group.Path != nil:
		Steps(page, 2, group.Path.Steps)
	case len(group.Details) > 0:
		for _, detail := range group.Details {
			page.Line(2, detail.Message, At(detail.Position))
		}
	default:
		page.Line(2, group.Message)
		var shown []string
		for _, grant := range group.Grants {
			if text := Grant(grant); !slices.Contains(shown, text.String()) {
				shown = append(shown, text.String())
				page.Line(2, Dim("granted by "), text)
			}
		}
	}
	if group.Usage != "" {
		page.Line(2, Strong(group.UsageWords()), ": ", group.UsageReason, At(group.UsageAt))
	}
	page.Line(2, Strong("Why:"), " ", prose(group.Why))
	page.Line(2, Strong("Fix:"), " ", remedyText(group.Finding))
}
