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
		page.Line(0, Good("No mismatch"), " between the server and Leastwise. ", Dim("This is only a sample. Use --subject to ask about users that are in no binding."))
		return page
	}
	page.Line(0, Bad(words.Count(len(verify.Mismatches), "mismatch", "mismatches")), " between the server and Leastwise.")
	for _, section := range []struct {
		allows      bool
		title, hint string
	}{
		{true, "The server allows more than Leastwise shows",
			"Another authorizer, such as a cloud provider's webhook, allows these requests. " +
				"Other Leastwise commands cannot see that authorizer, so their \"no\" might be wrong for this cluster."},
		{false, "The server denies requests that Leastwise shows as allowed",
			"An authorizer that runs before RBAC denies these requests, or the Node authorizer is off (see --authorization-mode)."},
	} {
		part := slices.DeleteFunc(slices.Clone(verify.Mismatches), func(m report.Mismatch) bool { return m.ServerAllows != section.allows })
		if len(part) > 0 {
			page.Heading(section.title)
			mismatches(page, part, all)
			page.Line(1, Dim(section.hint))
		}
	}
	page.Break()
	page.Line(0, Dim("A change to the cluster during the check can also cause a mismatch. Run verify again to be sure."))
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
		page.Line(1, Hidden(words.Count(hidden, "more mismatch", "more mismatches")))
	}
}

func serverReason(reason string) Text {
	if reason == "" {
		return nil
	}
	return Join(" ", Dim("("+reason+")"))
}

// serverAnswer shows the server's answer to the question of "can".
func serverAnswer(page *Page, answer *report.ServerAnswer) {
	if answer == nil {
		return
	}
	page.Break()
	switch {
	case answer.ModelAllows == nil && !answer.ServerAllows:
		page.Line(0, "This is the server's own answer.", serverReason(answer.Reason))
	case answer.ModelAllows == nil:
		page.Line(0, "This is the server's own answer.")
	case !answer.Disagrees():
		page.Line(0, "The server agrees.")
	case answer.ServerAllows:
		page.Line(0, Bad("Mismatch:"), " the server allows this request, but Leastwise found no grant for it.")
	default:
		page.Line(0, Bad("Mismatch:"), " Leastwise found a grant for this request, but the server denies it.", serverReason(answer.Reason))
	}
}
