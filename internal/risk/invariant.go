package risk

import (
	"cmp"
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/lists"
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

// forbids counts a subject as named where one of its groups is named. A membership that is unsure permits nothing.
// Never also forbids an AWS identity if it forbids one of its user names.
func (a *auditor) forbids(v *Invariant, subject rbac.Subject) bool {
	among := func(subject rbac.Subject, patterns []SubjectPattern, unsureToo bool) bool {
		return anyMatches(patterns, subject) || slices.ContainsFunc(subject.User().Groups, func(group string) bool {
			return slices.Contains(patterns, SubjectPattern(rbac.Group(group).String()))
		}) || slices.ContainsFunc(a.snapshot.Memberships(subject), func(m snapshot.Member) bool {
			return (unsureToo || !m.Unsure) && anyMatches(patterns, rbac.Group(m.Group))
		})
	}
	if len(v.Never) > 0 {
		return among(subject, v.Never, true) || slices.ContainsFunc(a.usernamesOf(v)[subject], func(name rbac.Subject) bool { return among(name, v.Never, true) })
	}
	return !among(subject, v.Only, false)
}

// usernamesOf returns, for each AWS identity, its user names that the input or the invariant has.
func (a *auditor) usernamesOf(v *Invariant) map[rbac.Subject][]rbac.Subject {
	if len(a.snapshot.Principals) == 0 {
		return nil
	}
	return a.usernames.Get(v, func() map[rbac.Subject][]rbac.Subject {
		names := map[rbac.Subject][]rbac.Subject{}
		for _, name := range slices.Concat(a.authorizer.Subjects(), v.literalSubjects()) {
			for _, principal := range a.snapshot.PrincipalsBehind(name.Username()) {
				names[principal] = append(names[principal], name)
			}
		}
		return names
	})
}

// affectedBy returns who breaks the invariant by a grant to the subject: itself, or else those of
// its members that the invariant names. The group stands for the folded ones, who may be thousands.
func (a *auditor) affectedBy(v *Invariant, bound rbac.Subject) (affected, folded []rbac.Subject) {
	if a.forbids(v, bound) {
		return []rbac.Subject{bound}, nil
	}
	if bound.Kind != rbac.KindGroup || len(v.Never) == 0 {
		return nil, nil
	}
	members := slices.Concat(a.authorizer.Members(bound.Name), v.literalSubjects())
	slices.SortFunc(members, rbac.Subject.Compare)
	for _, member := range slices.Compact(members) {
		switch {
		case !a.snapshot.User(member).InGroup(bound.Name) || !a.forbids(v, member):
		case len(a.snapshot.Memberships(member)) > 0 && member.Kind == rbac.KindUser && !v.spellsOut(member):
			folded = append(folded, member)
		default:
			affected = append(affected, member)
		}
	}
	if len(folded) > 0 {
		affected = append(affected, bound)
	}
	return affected, folded
}

func (v *Invariant) spellsOut(subject rbac.Subject) bool {
	return slices.Contains(v.Never, SubjectPattern(subject.String()))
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
		if subject, _ := rbac.ParseSubject(string(pattern)); broadSubjectRule(subject) == "" && !slices.ContainsFunc(a.authorizer.Subjects(), pattern.Matches) &&
			a.snapshot.PrincipalBehind(subject.Username()).IsZero() &&
			!slices.ContainsFunc(a.snapshot.Members, func(m snapshot.Member) bool { return pattern.Matches(rbac.Group(m.Group)) }) {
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
	add := func(held []grantedPermission, subjects []rbac.Subject) {
		for _, subject := range subjects {
			if bySubject[subject] == nil {
				rule := ruleFor(forbiddenAccess)
				bySubject[subject], order = &draft{rule: rule, severity: cmp.Or(v.Severity, rule.Severity)}, append(order, subject)
			}
			bySubject[subject].own = append(bySubject[subject].own, held...)
		}
	}
	folded := map[rbac.Subject][]rbac.Subject{}
	for _, bound := range a.authorizer.Subjects() {
		if held := a.overlap(bound, forbidden, false); len(held) > 0 {
			var affected []rbac.Subject
			affected, folded[bound] = a.affectedBy(v, bound)
			add(held, affected)
		}
		// A group such as system:masters has its permissions by default, but its people do not.
		if bound.Kind != rbac.KindGroup || bound.IsPeople() || bound.IsEveryone() || len(a.snapshot.Members) == 0 || len(v.Never) == 0 && !a.forbids(v, bound) {
			continue
		}
		if held := a.overlap(bound, forbidden, true); len(held) > 0 {
			add(held, lists.Filter(a.authorizer.Members(bound.Name), func(member rbac.Subject) bool {
				return member.IsPeople() && a.isListedIn(member, bound.Name) && a.forbids(v, member)
			}))
		}
	}
	for _, subject := range order {
		first := bySubject[subject].own[0].grant
		finding := bySubject[subject].sketch(first.Attachment).finding(first.Attachment)
		finding.Subject, finding.Cause = subject, v.title()
		finding.Message += ", through " + first.Binding.Title() + namingMembers(folded[subject])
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

// overlap returns what a subject's bindings give of the forbidden permissions: beyond Kubernetes' defaults, or by them.
func (a *auditor) overlap(bound rbac.Subject, forbidden []rbac.Permission, byDefault bool) []grantedPermission {
	var held []grantedPermission
	for _, attachment := range a.authorizer.AttachedTo(bound) {
		held = append(held, a.overlapOf(attachment, forbidden, byDefault)...)
	}
	return held
}

func (a *auditor) overlapOf(attachment access.Attachment, forbidden []rbac.Permission, byDefault bool) []grantedPermission {
	var rules []snapshot.Rule
	if attachment.Role != nil {
		rules = attachment.Role.Rules
	}
	var held []grantedPermission
	for i := range rules {
		grant := attachment.Grant(&rules[i])
		if grant.IsDefault() != byDefault {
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
	standings, folded := a.breaking(v)
	for _, standing := range standings {
		subject := standing.Subject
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
		finding.Message += namingMembers(folded[subject])
		findings = append(findings, finding)
	}
	return findings
}

// breaking returns who breaks an invariant about paths. A group stands for the members that have only its path.
func (a *auditor) breaking(v *Invariant) (standings []reach.Standing, folded map[rbac.Subject][]rbac.Subject) {
	folded = map[rbac.Subject][]rbac.Subject{}
	for _, standing := range a.graph.Standings(v.Reach) {
		if standing.BuiltIn || standing.Subject == v.Reach.Subject || !a.forbids(v, standing.Subject) {
			continue
		}
		switch ofGroup, _ := a.graph.Standing(standing.Via, v.Reach); {
		case standing.Via.IsZero(), v.spellsOut(standing.Subject), len(v.Never) == 0 && a.reachesByDefaultGroup(v, standing.Subject):
			standings = append(standings, standing)
		case len(v.Never) == 0 && (standing.Via == v.Reach.Subject || !a.forbids(v, standing.Via)):
			// The group may, so whoever is in it may.
		case ofGroup.BuiltIn:
			standings = append(standings, standing)
		case standing.Via == v.Reach.Subject, !a.forbids(v, standing.Via):
			if folded[standing.Via] = append(folded[standing.Via], standing.Subject); len(folded[standing.Via]) == 1 {
				standings = append(standings, ofGroup)
			}
		}
	}
	return standings, folded
}

// reachesByDefaultGroup reports whether a member reaches the target through a forbidden group such as system:masters,
// which has no finding of its own. A Standing names only one of a member's groups.
func (a *auditor) reachesByDefaultGroup(v *Invariant, member rbac.Subject) bool {
	return slices.ContainsFunc(a.snapshot.Memberships(member), func(m snapshot.Member) bool {
		group := rbac.Group(m.Group)
		standing, reaches := a.graph.Standing(group, v.Reach)
		return reaches && standing.BuiltIn && group != v.Reach.Subject && a.forbids(v, group)
	})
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
