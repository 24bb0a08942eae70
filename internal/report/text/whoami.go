package text

import (
	"strings"
	"time"

	"leastwise/internal/report"
)

// WhoAmI is the view of an identity and the credentials behind it.
func WhoAmI(who *report.WhoAmI) *Page {
	page := &Page{}
	if who.Subject.IsZero() {
		page.Line(0, "The kubeconfig alone does not show who you are")
	} else {
		page.Line(0, "You are ", Strong(who.Subject))
	}
	var facts Table
	fact := func(name string, value ...any) { facts.Rows = append(facts.Rows, []Text{Dim(name), Join(value...)}) }
	if len(who.Groups) > 0 {
		fact("groups", Names(who.Groups, 0))
	}
	if who.ImpersonatedBy == "" {
		fact("credential", who.Credential.Description)
	} else {
		fact("impersonated", "by ", who.ImpersonatedBy)
		fact("credential", who.Credential.Description, whose(who.Credential))
	}
	if !who.Credential.Expires.IsZero() {
		fact("expires", who.Credential.Expires.Format(time.RFC3339))
	}
	fact("server", who.Server)
	if who.Context != "" {
		fact("context", Name(who.Context))
	}
	fact("known from", who.Method)
	page.Table(1, facts)
	ignoredCredentials(page, who)
	for _, note := range who.Notes {
		page.Break()
		page.Line(0, Warn("Note:"), " ", note, ".")
	}
	return page
}

func whose(credential report.Credential) Text {
	if credential.Subject.IsZero() {
		return nil
	}
	return Join(", which is for ", Name(credential.Subject))
}

func ignoredCredentials(page *Page, who *report.WhoAmI) {
	if len(who.Ignored) > 0 {
		page.Heading("Ignored")
	}
	for _, ignored := range who.Ignored {
		emphasis := Strong
		if ignored.ByFlag {
			emphasis = Bad
		}
		page.Item(1, emphasis(ignored.Description), whose(ignored.Credential))
		page.Line(2, "because ", ignored.Reason, ".")
		switch {
		case ignored.Command == "":
			continue
		case strings.Contains(ignored.Command, "$TOKEN"):
			page.Line(2, "To use it, put the token in ", Name("TOKEN"), " and run:")
		default:
			page.Line(2, "To use it, run:")
		}
		page.Code(3, "sh", ignored.Command)
	}
}
