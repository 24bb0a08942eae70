package risk

import (
	"cmp"
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/snapshot"
)

// Invariant is a user's own rule: who alone may, or who may never, do or become something.
// Kubernetes' own identities, with their default permissions, break none.
type Invariant struct {
	Name string
	// Severity overrides the rule's, if set.
	Severity diag.Severity
	// Never lists those who must not. If it is empty, all but Only must not.
	Only, Never []SubjectPattern
	// Can is the access, of which any part counts. If it is nil, the invariant is about Reach.
	Can      *Access
	Reach    reach.Target
	Position diag.Position
}

// Access is some verbs on some resources.
type Access struct {
	Verbs []string
	// Resources are written as on the command line, or are URL paths.
	Resources []string
	// Namespaces and Names are any if empty.
	Namespaces, Names []string
}

func (v *Invariant) title() string { return "Invariant " + v.Name }

// forbids counts a subject as named where a group that it is always in is named.
func (v *Invariant) forbids(subject rbac.Subject) bool {
	among := func(patterns []SubjectPattern) bool {
		return anyMatches(patterns, subject) || slices.ContainsFunc(subject.User().Groups, func(group string) bool {
			return slices.Contains(patterns, SubjectPattern(rbac.Group(group).String()))
		})
	}
	if len(v.Never) > 0 {
		return among(v.Never)
	}
	return !among(v.Only)
}

// affectedBy returns who breaks the invariant by a grant to the subject: itself, or else those of
// its members that the invariant names.
func (a *auditor) affectedBy(v *Invariant, bound rbac.Subject) []rbac.Subject {
	if v.forbids(bound) {
		return []rbac.Subject{bound}
	}
	if bound.Kind != rbac.KindGroup || len(v.Never) == 0 {
		return nil
	}
	members := slices.Concat(a.authorizer.Members(bound.Name), v.literalSubjects())
	slices.SortFunc(members, rbac.Subject.Compare)
	return slices.DeleteFunc(slices.Compact(members), func(member rbac.Subject) bool {
		return !member.User().InGroup(bound.Name) || !v.forbids(member)
	})
}

// literalSubjects returns those that Never names without a pattern. They need not be in the input.
func (v *Invariant) literalSubjects() []rbac.Subject {
	var subjects []rbac.Subject
	for _, pattern := range v.Never {
		if subject, err := rbac.ParseSubject(string(pattern)); err == nil && !strings.Contains(string(pattern), rbac.Wildcard) {
			subjects = append(subjects, subject)
		}
	}
	return subjects
}

func (a *auditor) checkInvariant(v *Invariant) []*Finding {
	// With a typo in Never, the invariant could never fail.
	for _, pattern := range v.Never {
		if subject, _ := rbac.ParseSubject(string(pattern)); broadSubjectRule(subject) == "" && !slices.ContainsFunc(a.authorizer.Subjects(), pattern.Matches) {
			a.warnings = append(a.warnings, diag.Warnf(v.Position, "the invariant %q names %s, which matches no subject in the input", v.Name, pattern))
		}
	}
	if v.Can == nil {
		return a.checkPathInvariant(v)
	}
	forbidden := a.resolve(v)
	var findings []*Finding
	bySubject := map[rbac.Subject]*draft{}
	var order []rbac.Subject
	for _, bound := range a.authorizer.Subjects() {
		var held []grantedPermission
		for _, attachment := range a.authorizer.AttachedTo(bound) {
			held = append(held, a.overlap(attachment, forbidden)...)
		}
		if len(held) == 0 {
			continue
		}
		for _, subject := range a.affectedBy(v, bound) {
			if bySubject[subject] == nil {
				rule := ruleFor(forbiddenAccess)
				bySubject[subject], order = &draft{rule: rule, severity: cmp.Or(v.Severity, rule.Severity)}, append(order, subject)
			}
			bySubject[subject].own = append(bySubject[subject].own, held...)
		}
	}
	for _, subject := range order {
		first := bySubject[subject].own[0].grant
		finding := bySubject[subject].sketch(first.Attachment).finding(first.Attachment)
		finding.Subject, finding.Cause = subject, v.title()
		finding.Message += ", through " + first.Binding.Title()
		findings = append(findings, finding)
	}
	return findings
}

// resolve expands the invariant's access into permissions.
func (a *auditor) resolve(v *Invariant) []rbac.Permission {
	var permissions []rbac.Permission
	for _, text := range v.Can.Resources {
		if strings.HasPrefix(text, "/") {
			rule := rbac.Rule{Verbs: v.Can.Verbs, NonResourceURLs: []string{text}}
			permissions = append(permissions, rule.Permissions(rbac.ClusterWide)...)
			continue
		}
		resolved := a.snapshot.Catalog.Resolve(text)
		if !resolved.Known {
			a.warnings = append(a.warnings, diag.Warnf(v.Position, "the invariant %q names the unknown resource %q, which is used exactly as written%s",
				v.Name, text, suggest(resolved.Suggestion)))
		}
		rule := rbac.Rule{Verbs: v.Can.Verbs, APIGroups: []string{resolved.Group}, Resources: []string{resolved.Resource}, ResourceNames: v.Can.Names}
		namespaces := v.Can.Namespaces
		if len(namespaces) == 0 || a.snapshot.Catalog.ClusterScoped(resolved.Group, resolved.Resource) {
			namespaces = []string{""}
		}
		for _, namespace := range namespaces {
			permissions = append(permissions, rule.Permissions(rbac.InNamespace(namespace))...)
		}
	}
	return permissions
}

// overlap returns what a binding gives of the forbidden permissions, beyond Kubernetes' defaults.
func (a *auditor) overlap(attachment access.Attachment, forbidden []rbac.Permission) []grantedPermission {
	var rules []snapshot.Rule
	if attachment.Role != nil {
		rules = attachment.Role.Rules
	}
	var held []grantedPermission
	for i := range rules {
		grant := attachment.Grant(&rules[i])
		if grant.IsDefault() {
			continue
		}
		for _, granted := range a.authorizer.Effective(grant) {
			for _, p := range forbidden {
				if both, ok := granted.Intersect(p); ok && a.takesEffect(attachment.Bound.Subject, both) {
					held = append(held, grantedPermission{both, grant})
				}
			}
		}
	}
	return held
}

func (a *auditor) checkPathInvariant(v *Invariant) []*Finding {
	if target := v.Reach.Subject; !target.IsZero() && !a.authorizer.Knows(target) {
		a.warnings = append(a.warnings, diag.Warnf(v.Position, "the invariant %q is about paths to %s, which is not a subject in the input", v.Name, target))
	}
	var findings []*Finding
	rule := ruleFor(forbiddenPath)
	for _, standing := range a.graph.Standings(v.Reach) {
		subject := standing.Subject
		if standing.BuiltIn || subject == v.Reach.Subject || !v.forbids(subject) {
			continue
		}
		finding := &Finding{Rule: rule, Severity: cmp.Or(v.Severity, rule.Severity), Subject: subject, Cause: v.title(), Position: v.Position}
		if standing.Direct {
			finding.Message = "it already has the permissions of " + v.Reach.String()
			finding.Grants = a.authorizer.Authorize(a.snapshot.User(subject), rbac.AllResources.Request()).Grants
		} else {
			path, _ := a.graph.Path(subject, v.Reach)
			finding.addPath(path)
			finding.Path = func() reach.Path { return path }
			// A severity that the user set applies even if the path has assumptions.
			finding.Severity = cmp.Or(v.Severity, finding.Severity)
		}
		findings = append(findings, finding)
	}
	return findings
}

// NamedSubjects returns the subjects that the graph must know for the invariants to be checked,
// in the form that reach.Options takes.
func NamedSubjects(invariants []Invariant) map[rbac.Subject][]string {
	subjects := map[rbac.Subject][]string{}
	for i := range invariants {
		for _, subject := range invariants[i].literalSubjects() {
			subjects[subject] = nil
		}
	}
	return subjects
}
