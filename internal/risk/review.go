package risk

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
)

// SubjectPattern is a subject as written, in which "*" matches any characters.
type SubjectPattern string

// Matches reports whether the subject fits the pattern.
func (p SubjectPattern) Matches(subject rbac.Subject) bool {
	return rbac.NewGlob(string(p)).Matches(subject.String())
}

func anyMatches(patterns []SubjectPattern, subject rbac.Subject) bool {
	return slices.ContainsFunc(patterns, func(p SubjectPattern) bool { return p.Matches(subject) })
}

// Acceptance records that a risk is intended.
type Acceptance struct {
	Rule *Rule
	// Subjects is empty for a finding that has none.
	Subjects []SubjectPattern
	// Cause may be a pattern, in which "*" matches any characters.
	Cause string
	// Literal makes "*" an ordinary character in Cause and Subjects.
	Literal bool
	// Grant must contain the finding's permissions.
	Grant rbac.Set
	// Severity, unless it is zero, is the worst that is accepted. Route, unless it is empty, must be the finding's.
	Severity diag.Severity
	Route    []string
	// Tokens, unless it is empty, must include the finding's.
	Tokens []string
	Reason string
	// Install is set if the acceptance is a part of one for that add-on. It is only a title, since labels can be forged.
	Install string
	// Expires is the last day on which it applies, in UTC, or zero.
	Expires  time.Time
	Position diag.Position
}

// StaleAcceptance says why an acceptance accepts nothing, or less than it names.
type StaleAcceptance struct {
	Acceptance *Acceptance
	// Kind is "expired", "outgrown" or "unused".
	Kind    string
	Message string
}

func (c *Acceptance) names(f *Finding) bool {
	if c.Literal && len(c.Subjects) > 0 {
		return slices.Contains(c.Subjects, SubjectPattern(f.Subject.String()))
	}
	return anyMatches(c.Subjects, f.Subject) || len(c.Subjects) == 0 && f.Subject.IsZero()
}

func (c *Acceptance) expired(now time.Time) bool {
	return !c.Expires.IsZero() && !now.Before(c.Expires.AddDate(0, 0, 1))
}

// exceededBy says how a finding is worse than what was accepted, apart from its permissions, or returns "".
func (c *Acceptance) exceededBy(f *Finding) string {
	if c.Severity != 0 && f.Severity > c.Severity {
		return fmt.Sprintf("is for the severity %s, but the finding is now %s", c.Severity, f.Severity)
	}
	if len(c.Route) > 0 && !slices.Equal(c.Route, f.Route()) {
		return "is for another route; the path is now " + strings.Join(f.Route(), ", ")
	}
	if added := addedTokens(c.Tokens, f); len(added) > 0 {
		return "does not cover Secret " + words.Few(added, 3)
	}
	return ""
}

// addedTokens returns none if no tokens were recorded, as in the files of the first release.
func addedTokens(recorded []string, f *Finding) []string {
	return lists.Filter(f.Tokens, func(name string) bool { return len(recorded) > 0 && !slices.Contains(recorded, name) })
}

// causes returns those among the findings' causes that the acceptance is for.
func (c *Acceptance) causes(all lists.Groups[string, *Finding]) []string {
	// A name such as "ci-*" is that of an object with a generated name. It is not a pattern if that object exists.
	if c.Literal || all.Items[c.Cause] != nil || !strings.Contains(c.Cause, rbac.Wildcard) {
		return []string{c.Cause}
	}
	return lists.Filter(all.Keys, rbac.NewGlob(c.Cause).Matches)
}

// accept marks the findings that an acceptance covers, and returns the stale acceptances.
func accept(findings []*Finding, acceptances []Acceptance, now time.Time) []StaleAcceptance {
	if len(acceptances) == 0 {
		return nil
	}
	byCause := lists.GroupBy(findings, func(f *Finding) string { return f.Cause })
	var stale []StaleAcceptance
	for i := range acceptances {
		c := &acceptances[i]
		named, worse := false, ""
		var beyond []rbac.Permission
		for _, f := range slices.Concat(lists.Map(c.causes(byCause), func(cause string) []*Finding { return byCause.Items[cause] })...) {
			if f.Rule != c.Rule || !c.names(f) {
				continue
			}
			named = true
			if extra := f.Permissions.Difference(c.Grant); !extra.IsEmpty() {
				beyond = append(beyond, extra.Slice()...)
			} else if how := c.exceededBy(f); how != "" {
				worse = how
			} else if !c.expired(now) && f.Status == diag.Open {
				f.Status, f.Acceptance = diag.Accepted, c
			}
		}
		title := fmt.Sprintf("the acceptance of %s for %s", c.Rule.ID, c.Cause)
		switch {
		case !named:
			stale = append(stale, StaleAcceptance{c, "unused", title + " matches no finding"})
		case c.expired(now):
			stale = append(stale, StaleAcceptance{c, "expired", title + " expired on " + c.Expires.Format(time.DateOnly)})
		case len(beyond) > 0:
			stale = append(stale, StaleAcceptance{c, "outgrown", title + " does not cover " + words.Permissions(rbac.NewSet(beyond...).Slice())})
		case worse != "":
			stale = append(stale, StaleAcceptance{c, "outgrown", title + " " + worse})
		}
	}
	return stale
}

// BaselineFinding is a finding of a baseline.
type BaselineFinding struct {
	Rule        string
	Severity    diag.Severity
	Subject     rbac.Subject
	Cause       string
	Permissions []rbac.Permission
	Tokens      []string
}

// compareWithBaseline marks the open findings that are no worse than before, and counts the
// earlier ones that are gone.
func compareWithBaseline(findings []*Finding, baseline []BaselineFinding) (resolved int) {
	type place struct {
		subject rbac.Subject
		cause   string
	}
	rulesAt := map[place][]string{}
	for _, f := range findings {
		rulesAt[place{f.Subject, f.Cause}] = append(rulesAt[place{f.Subject, f.Cause}], f.Rule.ID)
	}
	// A finding whose cause has none any more may live on under another: a binding was renamed,
	// or replaced by a narrower one.
	stayed, moved := map[place][]*BaselineFinding{}, map[rbac.Subject][]*BaselineFinding{}
	for i := range baseline {
		old := &baseline[i]
		at := place{old.Subject, old.Cause}
		if rulesAt[at] != nil {
			stayed[at] = append(stayed[at], old)
		} else if !old.Subject.IsZero() {
			moved[old.Subject] = append(moved[old.Subject], old)
		}
		if !slices.Contains(rulesAt[at], old.Rule) {
			resolved++
		}
	}
	reached := map[rbac.Subject]diag.Severity{}
	for _, old := range baseline {
		if old.Rule == ClusterAdmin || old.Rule == PathToClusterAdmin {
			reached[old.Subject] = max(reached[old.Subject], old.Severity)
		}
	}
	for _, f := range findings {
		// Closing a subject's shortest path shows its next one, which is not a new finding.
		known := f.Rule.ID == PathToClusterAdmin && reached[f.Subject] >= f.Severity ||
			isNoWorse(f, slices.Concat(stayed[place{f.Subject, f.Cause}], moved[f.Subject]))
		if known && f.Status == diag.Open {
			f.Status = diag.InBaseline
		}
	}
	return resolved
}

// isNoWorse reports whether earlier findings, at least as severe, covered all of the finding.
// They must be of the same rule, or of a rule that includes it, such as wildcard-resources.
func isNoWorse(f *Finding, earlier []*BaselineFinding) bool {
	var had []rbac.Permission
	found := false
	for _, old := range earlier {
		included := (old.Rule == ClusterAdmin || old.Rule == wildcardResources) && f.Rule.isAboutRules()
		// The first release ranked every token low. The binding's other findings show how powerful it was.
		wasAsSevere := old.Severity >= f.Severity || old.Rule == staticToken && old.Severity == diag.Low &&
			slices.ContainsFunc(earlier, func(other *BaselineFinding) bool { return other.Severity >= f.Severity })
		if wasAsSevere && (old.Rule == f.Rule.ID || included) && len(addedTokens(old.Tokens, f)) == 0 {
			found, had = true, append(had, old.Permissions...)
		}
	}
	return found && rbac.NewSet(had...).ContainsAll(f.Permissions)
}
