package risk

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/snapshot"
)

// What a group's binding gives is reported once, for the group. This file finds what a member has only because it has
// that binding together with another group's, or with its own.

// halfDanger is the hits of one rule in a group's binding, which more permissions would make worse.
type halfDanger struct {
	attachment access.Attachment
	hits       []hit
	severity   diag.Severity
}

// checkMembers takes the findings so far.
func (a *auditor) checkMembers(others []*Finding) []*Finding {
	hasPath := map[rbac.Subject]bool{}
	for _, f := range others {
		hasPath[f.Subject] = hasPath[f.Subject] || f.Rule.ID == PathToClusterAdmin
	}
	var findings []*Finding
	var halves lists.Memo[string, []halfDanger]
	for rest := a.snapshot.Members; len(rest) > 0; {
		member := rest[0].Subject
		memberships := a.snapshot.Memberships(member)
		rest = rest[len(memberships):]
		if standing, _ := a.graph.Standing(member, reach.ClusterAdmin); a.isSurelyAdmin(standing) {
			continue
		} else if standing.Together && !hasPath[member] {
			findings = appendFound(findings, a.pathTogether(member))
		}
		for _, membership := range memberships {
			for _, half := range halves.Get(membership.Group, func() []halfDanger { return a.halvesOf(rbac.Group(membership.Group)) }) {
				findings = appendFound(findings, a.completedFor(member, half))
			}
		}
	}
	return findings
}

// isSurelyAdmin reports whether lesser findings about the subject are beside the point. An unsure group hides none.
func (a *auditor) isSurelyAdmin(standing reach.Standing) bool {
	memberships := a.snapshot.Memberships(standing.Subject)
	if !standing.Direct || len(memberships) == 0 {
		return standing.Direct
	}
	return a.authorizer.Allowed(a.snapshot.SureUser(standing.Subject), rbac.AllResources.Request())
}

func (a *auditor) pathTogether(member rbac.Subject) *Finding {
	graph := a.graph
	search := func() reach.Path {
		path, _ := graph.Path(member, reach.ClusterAdmin)
		return path
	}
	path := search()
	var bound []access.Attachment
	for _, step := range path.Steps {
		for _, use := range step.Uses {
			if use.By == member && use.Grant.Bound != nil {
				bound = append(bound, use.Grant.Attachment)
			}
		}
	}
	if len(bound) == 0 {
		return nil
	}
	finding := aboutBinding(ruleFor(PathToClusterAdmin), bound[0])
	finding.addPath(path)
	finding.Subject, finding.Path = member, search
	finding.blameGroups(bound)
	return finding
}

func (a *auditor) halvesOf(group rbac.Subject) []halfDanger {
	var halves []halfDanger
	for _, attachment := range lists.Filter(a.authorizer.AttachedTo(group), isAudited) {
		hits := lists.Filter(a.matcher.hitsIn(attachment.Role), func(h hit) bool { return len(h.pattern.With) > 0 && h.written.BaseResource() != rbac.Wildcard })
		byRule := lists.GroupBy(hits, func(h hit) *Rule { return h.rule })
		for _, rule := range byRule.Keys {
			all := lists.Filter(a.matcher.hitsIn(attachment.Role), func(h hit) bool { return h.rule == rule })
			half := halfDanger{attachment: attachment}
			for _, h := range all {
				severity, _, _ := a.rankHit(attachment, h)
				half.severity = max(half.severity, severity)
			}
			half.hits = lists.Filter(byRule.Items[rule], func(h hit) bool { return a.rank(group, h, attachment.Binding.Namespace) > half.severity })
			if len(half.hits) > 0 {
				halves = append(halves, half)
			}
		}
	}
	return halves
}

func (a *auditor) completedFor(member rbac.Subject, half halfDanger) *Finding {
	asMember := half.attachment
	asMember.Bound = &snapshot.BoundSubject{Subject: member, Position: half.attachment.Bound.Position}
	d := a.draftRule(asMember, half.hits, rbac.Set{})
	if d.severity <= half.severity {
		return nil
	}
	for i := range d.own {
		d.own[i].grant.Attachment = half.attachment
	}
	finding := d.sketch(half.attachment).finding(half.attachment)
	finding.Subject = member
	finding.blameGroups(lists.Map(finding.Grants, func(grant access.Grant) access.Attachment { return grant.Attachment }))
	return finding
}

// blameGroups names the groups whose bindings the member combines.
func (f *Finding) blameGroups(bound []access.Attachment) {
	groups := lists.Filter(lists.Map(bound, func(t access.Attachment) rbac.Subject { return t.Bound.Subject }), func(s rbac.Subject) bool { return s.Kind == rbac.KindGroup })
	if names := lists.Distinct(lists.Map(groups, rbac.Subject.String)); len(names) > 0 {
		f.Message += ", as a member of " + words.Join(names, "and")
		f.Remedy = "No group gives this alone. Take the user out of a group, or remove one of the permissions that it combines."
	}
}

// namingMembers says which members break an invariant by what their group has.
func namingMembers(members []rbac.Subject) string {
	if len(members) == 0 {
		return ""
	}
	return "; the invariant forbids this to its " + words.Count(len(members), "member") + " " + words.Few(lists.Map(members, rbac.Subject.String), 5)
}

// isListedIn reports whether the subject is in the group by a membership, and not by Kubernetes' own rules.
func (a *auditor) isListedIn(subject rbac.Subject, group string) bool {
	return slices.ContainsFunc(a.snapshot.Memberships(subject), func(m snapshot.Member) bool { return m.Group == group }) && !subject.User().InGroup(group)
}
