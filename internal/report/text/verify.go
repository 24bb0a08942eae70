package text

import (
	"slices"

	"leastwise/internal/diag/words"
	"leastwise/internal/report"
)

// Verify is the view of a comparison with a live server. Unless all is set, it shows only the first
// few subjects, and the first few requests of each.
func Verify(verify *report.Verify, all bool) *Page {
	page := &Page{}
	page.Line(0, "Asked the server about ", words.Count(verify.Checked, "request"), " by ", words.Count(verify.Subjects, "subject"),
		"; it allows ", verify.Allowed, " of them.")
	page.Break()
	if len(verify.Mismatches) == 0 {
		page.Line(0, Good("No mismatch"), " with the model. ", Dim("This is a sample: --subject adds users that no binding names."))
		return page
	}
	page.Line(0, Bad(words.Count(len(verify.Mismatches), "mismatch", "mismatches")), " with the model.")
	for _, section := range []struct {
		allows      bool
		title, hint string
	}{
		{true, "The server allows more than the model shows",
			"Another authorizer, such as a cloud provider's webhook, grants these. Other commands cannot see them, so their \"no\" is not final here."},
		{false, "The server refuses what the model allows",
			"An authorizer ahead of RBAC denies these, or the Node authorizer is off (see --authorization-mode)."},
	} {
		part := slices.DeleteFunc(slices.Clone(verify.Mismatches), func(m report.Mismatch) bool { return m.ServerAllows != section.allows })
		if len(part) > 0 {
			page.Heading(section.title)
			mismatches(page, part, all)
			page.Line(1, Dim(section.hint))
		}
	}
	page.Break()
	page.Line(0, Dim("A change to the cluster during the check also shows as a mismatch; a second run tells."))
	return page
}

// mismatches takes them sorted by subject.
func mismatches(page *Page, list []report.Mismatch, all bool) {
	const mostSubjects, mostEach = 10, 5
	subjects, shown, hidden := 0, 0, 0
	for i, mismatch := range list {
		if i == 0 || list[i-1].Subject != mismatch.Subject {
			subjects++
			shown = 0
			if all || subjects <= mostSubjects {
				page.Line(1, Name(mismatch.Subject))
			}
		}
		shown++
		if !all && (subjects > mostSubjects || shown > mostEach) {
			hidden++
			continue
		}
		page.Item(2, question(mismatch.Permission(), false), serverReason(mismatch.Reason))
	}
	if hidden > 0 {
		page.Line(1, Dim(words.Count(hidden, "more mismatch", "more mismatches")+"; --all lists them"))
	}
}

func serverReason(reason string) Text {
	if reason == "" {
		return nil
	}
	return Join(" ", Dim("("+reason+")"))
}

// verdict says what the server made of the question that "can" answers.
func verdict(page *Page, verdict *report.Verdict) {
	if verdict == nil {
		return
	}
	page.Break()
	switch {
	case verdict.ModelAllows == nil && !verdict.ServerAllows:
		page.Line(0, "This is the server's own answer.", serverReason(verdict.Reason))
	case verdict.ModelAllows == nil:
		page.Line(0, "This is the server's own answer.")
	case !verdict.Disagrees():
		page.Line(0, "The server agrees.")
	case verdict.ServerAllows:
		page.Line(0, Bad("Mismatch:"), " the server allows this, but nothing that Leastwise could read does.")
	default:
		page.Line(0, Bad("Mismatch:"), " the model allows this, but the server refuses it.", serverReason(verdict.Reason))
	}
}
