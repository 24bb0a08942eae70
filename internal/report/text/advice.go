package text

import (
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// How much advice is shown without --all.
const (
	adviceShown     = 3
	changesShown    = 4
	longestCommands = 900
)

// adviceList leaves out what would break an add-on, unless all is set.
func adviceList(page *Page, audit *report.Audit, all bool) {
	shown := audit.Advice
	if !all {
		shown = lists.Filter(shown, func(advice report.Advice) bool { return advice.Disruption != diag.BreaksAddOn })
		shown = shown[:min(len(shown), adviceShown)]
	}
	if len(shown) == 0 {
		return
	}
	page.Heading("Advice", Dim(": each item was checked alone, and what might break least comes first"))
	view := adviceView{page: page, all: all, closed: map[rbac.Subject]bool{}, warned: map[string]bool{}}
	for _, advice := range shown {
		page.Item(1, Strong(advice.Text))
		view.closes(advice, audit.Summary.Incomplete)
		view.changes(advice.Changes)
	}
	if hidden := len(audit.Advice) - len(shown); hidden > 0 {
		page.Line(1, Hidden("and "+words.Count(hidden, "more item")))
	}
}

// adviceView remembers what the earlier items said, since later ones may repeat their changes.
type adviceView struct {
	page   *Page
	all    bool
	closed map[rbac.Subject]bool
	warned map[string]bool
}

func (v *adviceView) closes(advice report.Advice, incomplete bool) {
	var fresh, again []rbac.Subject
	for _, subject := range advice.Closes {
		if v.closed[subject] {
			again = append(again, subject)
		} else {
			fresh, v.closed[subject] = append(fresh, subject), true
		}
	}
	text := Join(Good("Closes every known path of "+words.Count(len(advice.Closes), "subject")), ": ", subjectList(append(fresh, again...), v.all), ".")
	if advice.Together {
		text = Join(text, " These changes work only together.")
	}
	if incomplete {
		text = Join(text, " ", Warn("The input that was not read may have other paths."))
	}
	v.page.Line(2, text)
}

func (v *adviceView) changes(changes []report.AdvisedChange) {
	shown := changes
	if !v.all && len(changes) > changesShown+1 {
		shown = changes[:changesShown]
	}
	var risks, commands []string
	for _, change := range shown {
		risks, commands = append(risks, change.MightBreak...), append(commands, change.Commands...)
	}
	risks = slices.DeleteFunc(lists.Distinct(risks), func(risk string) bool { return v.warned[risk] && !v.all })
	if len(risks) > 0 {
		v.page.Line(2, Warn("Might break:"), " ", prose(strings.Join(risks, " ")))
	}
	for _, risk := range risks {
		v.warned[risk] = true
	}
	for _, change := range shown {
		if by := change.InstalledBy; by != nil {
			v.page.Line(2, causeText(by.Title()), " would undo the command. Make the change in the repository", At(change.Position), ".")
		} else if change.File != "" && v.all {
			v.page.Line(2, Dim("at "+change.Position.String()))
		}
	}
	switch code := strings.Join(commands, "\n"); {
	case code == "":
	case v.all || len(code) <= longestCommands && len(commands) <= len(shown):
		v.page.Code(2, "sh", code)
	default:
		v.page.Line(2, Hidden("It takes "+words.Count(len(commands), "command")))
	}
	if hidden := len(changes) - len(shown); hidden > 0 {
		v.page.Line(2, Hidden("and "+words.Count(hidden, "more change")))
	}
}
