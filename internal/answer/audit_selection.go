package answer

import (
	"cmp"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/risk"
)

// chosen keeps the findings that --subject and --only ask for. Asking for something that does not
// exist is an error, since an empty result would pass for clean. The findings are those of the other choices even then.
func (q AuditQuestion) chosen(in *Input, findings []*risk.Finding) ([]*risk.Finding, error) {
	var only []string
	var unmatched error
	for _, word := range q.Only {
		if rule, err := risk.Lookup(word); err == nil {
			word = rule.ID
		} else if !slices.ContainsFunc(findings, func(f *risk.Finding) bool { return f.Origin.Install == word }) &&
			!slices.ContainsFunc(findings, func(f *risk.Finding) bool { return f.Fingerprint() == word }) || word == "" {
			unmatched = diag.Usagef("--only: no finding has that fingerprint or install, and %w", err)
		}
		only = append(only, word)
	}
	subjects, err := q.selectedSubjects(in)
	return slices.DeleteFunc(findings, func(f *risk.Finding) bool {
		return len(q.Evidence.Subjects) > 0 && !subjects[f.Subject] ||
			len(only) > 0 && !slices.Contains(only, f.Rule.ID) && !slices.Contains(only, f.Origin.Install) && !slices.Contains(only, f.Fingerprint())
	}), cmp.Or(unmatched, err)
}

// selectedSubjects returns the subjects of --subject, which may be patterns, with the groups that they are in.
func (q AuditQuestion) selectedSubjects(in *Input) (map[rbac.Subject]bool, error) {
	asked, err := q.Evidence.subjects(in)
	if err != nil {
		return nil, err
	}
	selected := map[rbac.Subject]bool{}
	var unmatched error
	for _, pattern := range asked {
		matches := slices.DeleteFunc(slices.Clone(in.Authorizer.Subjects()), func(s rbac.Subject) bool {
			return !risk.SubjectPattern(pattern.String()).Matches(s)
		})
		if matches = append(matches, in.principalsNamed(risk.SubjectPattern(pattern.String()))...); len(matches) == 0 {
			err := diag.Usagef("--subject %s matches no subject in the input", pattern)
			if near := diag.Closest(pattern.String(), slices.Values(lists.Map(in.Authorizer.Subjects(), rbac.Subject.String))); near != "" {
				err = err.WithRemedy("did you mean %s?", near)
			}
			unmatched = err
		}
		for _, subject := range matches {
			selected[subject] = true
			for _, group := range in.Snapshot.User(subject).Groups {
				selected[rbac.Group(group)] = true
			}
		}
	}
	return selected, unmatched
}
