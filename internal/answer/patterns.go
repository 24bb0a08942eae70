package answer

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/report"
	"leastwise/internal/risk"
)

// matching returns the subjects that fit one of the patterns, or all for none, and for each pattern an error if it fits
// nobody. An empty list would pass for "no access".
func (in *Input) matching(patterns ...string) (subjects []rbac.Subject, unmatched []error) {
	if len(patterns) == 0 {
		return in.Subjects(), nil
	}
	chosen, unmatched := map[rbac.Subject]bool{}, make([]error, len(patterns))
	for i, text := range patterns {
		pattern := risk.SubjectPattern(text)
		if subject, err := in.parseSubject(text); err == nil {
			pattern = risk.SubjectPattern(subject.String())
		} else if text == Me {
			unmatched[i] = err
			continue
		}
		matches := lists.Filter(in.Subjects(), func(s rbac.Subject) bool {
			return pattern.Matches(s) || strings.HasPrefix(text, "system:") && rbac.NewGlob(text).Matches(cmp.Or(s.Username(), s.Name))
		})
		if matches = append(matches, in.principalsNamed(pattern)...); len(matches) == 0 {
			err := diag.Usagef("%q matches no subject in the input", text).WithRemedy("write a pattern such as 'user:*', 'group:dev*' or 'sa:shop/*'")
			if near := nearSubject(in.Authorizer, text, text[strings.LastIndexAny(text, ":/")+1:]); near != "" {
				err = err.WithRemedy("did you mean %s?", near)
			}
			unmatched[i] = err
		}
		maps.Copy(chosen, lists.SetOf(matches))
	}
	return slices.SortedFunc(maps.Keys(chosen), rbac.Subject.Compare), unmatched
}

// principalsNamed returns the AWS identities behind a pattern that is one user name.
func (in *Input) principalsNamed(pattern risk.SubjectPattern) []rbac.Subject {
	subject, err := rbac.ParseSubject(string(pattern))
	if err != nil || strings.Contains(subject.Name, rbac.Wildcard) {
		return nil
	}
	return in.Snapshot.PrincipalsBehind(subject.Username())
}

// IsPattern reports whether the text stands for several subjects. A name may have a star in it, and is then that name.
func (in *Input) IsPattern(text string) bool {
	subject, err := rbac.ParseSubject(text)
	if !strings.Contains(text, rbac.Wildcard) || err == nil && in.Knows(subject) {
		return false
	}
	_, unmatched := in.matching(text)
	return err != nil || unmatched[0] == nil
}

// ShowMany is Show for each subject that the question's pattern matches.
func ShowMany(ctx context.Context, in *Input, q ShowQuestion) (*report.ShowMany, error) {
	subjects, unmatched := in.matching(q.Subject)
	if unmatched[0] != nil {
		return nil, unmatched[0]
	}
	many, appliers := &report.ShowMany{Header: newHeader(in.Snapshot)}, reach.FindAppliers(in.Authorizer, in.Operators)
	for _, subject := range subjects {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		user := in.Snapshot.User(subject, q.Groups...)
		show := newShow(in.Authorizer, subject, user, q.Namespace)
		in.finishShow(show, q, user, appliers)
		many.Gaps, many.Outcome.Incomplete = append(many.Gaps, show.Gaps...), many.Outcome.Incomplete || show.Outcome.Incomplete
		show.Warnings, many.Subjects = []diag.Warning{}, append(many.Subjects, show)
	}
	many.Gaps = diag.SortGaps(many.Gaps)
	return many, nil
}
