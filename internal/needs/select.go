package needs

import (
	"cmp"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
)

// Assign returns the part of p that is about one program, as run by the subject. That includes
// the gaps that p's analysis tied to no program.
func (p Profile) Assign(program Program, subject rbac.Subject) Profile {
	var part Profile
	for _, r := range p.RequestsOf(program) {
		r.Subject = subject
		part.Requests = append(part.Requests, r)
	}
	for _, n := range p.Needs {
		if program.Owns(n.Subject, n.Program) {
			n.Subject = subject
			part.Needs = append(part.Needs, n)
		}
	}
	for _, gap := range p.Gaps {
		if program.Owns(gap.Subject, gap.Program) || gap.Program == "" && gap.Subject.IsZero() && !IsLogGap(gap) {
			gap.Subject, gap.Program = subject, program.Path
			part.Gaps = append(part.Gaps, gap)
		}
	}
	program.Subject = subject
	part.Programs = []Program{program}
	return part
}

// RequestsOf returns one program's requests.
func (p Profile) RequestsOf(program Program) []Request {
	return lists.Filter(p.Requests, func(r Request) bool { return program.Owns(r.Subject, r.Program) })
}

// WithoutPrograms returns the part of p that no program accounts for.
func (p Profile) WithoutPrograms() Profile {
	return Profile{
		Needs:    lists.Filter(p.Needs, func(n Need) bool { return n.Program == "" }),
		Denied:   p.Denied,
		Gaps:     lists.Filter(p.Gaps, func(gap diag.Gap) bool { return IsLogGap(gap) || IsInstallGap(gap) }),
		Installs: p.Installs,
		Logs:     p.Logs,
	}
}

// Subjects returns everyone that p has evidence about, sorted.
func (p Profile) Subjects() []rbac.Subject {
	var subjects []rbac.Subject
	for _, program := range p.Programs {
		if !program.Subject.IsZero() {
			subjects = append(subjects, program.Subject)
		}
	}
	for _, install := range p.Installs {
		subjects = append(subjects, install.Subject)
	}
	for _, log := range p.Logs {
		for _, logged := range log.Subjects {
			subjects = append(subjects, logged.Subject)
		}
	}
	slices.SortFunc(subjects, rbac.Subject.Compare)
	return slices.Compact(subjects)
}

// Only returns the part of p that is about the subjects, or about no subject in particular.
// The logs keep their windows and totals.
func (p Profile) Only(subjects ...rbac.Subject) Profile {
	chosen := map[rbac.Subject]bool{{}: true}
	for _, subject := range subjects {
		chosen[subject] = true
	}
	part := Profile{
		Requests: lists.Filter(p.Requests, func(r Request) bool { return chosen[r.Subject] }),
		Needs:    lists.Filter(p.Needs, func(n Need) bool { return chosen[n.Subject] }),
		Denied:   lists.Filter(p.Denied, func(n Need) bool { return chosen[n.Subject] }),
		Gaps:     lists.Filter(p.Gaps, func(gap diag.Gap) bool { return chosen[gap.Subject] }),
		Programs: lists.Filter(p.Programs, func(program Program) bool { return chosen[program.Subject] }),
		Installs: lists.Filter(p.Installs, func(install Install) bool { return chosen[install.Subject] }),
	}
	for _, log := range p.Logs {
		if log.Subjects = lists.Filter(log.Subjects, func(s LoggedSubject) bool { return chosen[s.Subject] }); len(log.Subjects) > 0 {
			part.Logs = append(part.Logs, log)
		}
	}
	return part
}

// BySubject returns what Only would for each of the subjects, in one pass over the needs.
func (p Profile) BySubject(subjects []rbac.Subject) []Profile {
	index := func(needs []Need) map[rbac.Subject][]Need {
		bySubject := map[rbac.Subject][]Need{}
		for _, n := range needs {
			bySubject[n.Subject] = append(bySubject[n.Subject], n)
		}
		return bySubject
	}
	needs, denied, logs := index(p.Needs), index(p.Denied), map[rbac.Subject][]Log{}
	for _, log := range p.Logs {
		for subject, logged := range lists.GroupBy(log.Subjects, func(s LoggedSubject) rbac.Subject { return s.Subject }).Items {
			log.Subjects = logged
			logs[subject] = append(logs[subject], log)
		}
	}
	parts := make([]Profile, len(subjects))
	for i, subject := range subjects {
		p.Needs, p.Denied, p.Logs = needs[subject], denied[subject], logs[subject]
		parts[i] = p.Only(subject)
	}
	return parts
}

// Choose returns the part of p about the subjects, or all of it for none, where no manifests can
// say who runs what. If only one subject is in question, the programs without one are taken as its.
func (p Profile) Choose(subjects []rbac.Subject) (Profile, error) {
	inQuestion := subjects
	if len(subjects) == 0 {
		// Who applies a program's manifests is seldom who runs it.
		inQuestion = Profile{Programs: p.Programs, Logs: p.Logs}.Subjects()
	}
	unassigned := lists.Filter(p.Programs, func(program Program) bool { return program.Subject.IsZero() })
	// A log's only subject cannot be the one for each of several programs.
	if len(inQuestion) == 1 && (len(subjects) == 1 || len(p.Programs) == 1) && len(unassigned) > 0 {
		parts := []Profile{p.WithoutPrograms()}
		for _, program := range p.Programs {
			parts = append(parts, p.Assign(program, cmp.Or(program.Subject, inQuestion[0])))
		}
		p = Merge(parts...)
	}
	if len(subjects) == 0 {
		return p, nil
	}
	return p.Only(subjects...), p.RequireSubjects(subjects)
}

// RequireSubjects fails if p has no evidence about one of the subjects. Silence is not "needs nothing".
func (p Profile) RequireSubjects(subjects []rbac.Subject) error {
	known := p.Subjects()
	for _, subject := range subjects {
		if _, found := slices.BinarySearchFunc(known, subject, rbac.Subject.Compare); found {
			continue
		}
		what := "no event for %s in the audit log, so nothing can be said about its needs"
		if len(p.Logs) == 0 {
			what = "no evidence about %s, so nothing can be said about its needs"
		}
		return diag.Errorf(diag.Position{}, what, subject).WithRemedy("%s", suggestSubject(subject, known))
	}
	return nil
}

func suggestSubject(wanted rbac.Subject, known []rbac.Subject) string {
	names := make([]string, len(known))
	for i, subject := range known {
		names[i] = subject.String()
	}
	if near := diag.Closest(wanted.String(), slices.Values(names)); near != "" {
		return "did you mean " + near + "?"
	}
	if len(names) == 0 {
		return "give its source with --source " + wanted.String() + "=DIR, or its manifests with --applies " + wanted.String() + "=PATH"
	}
	return "the evidence is about " + words.Few(names, 6)
}
