package answer

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/report"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
)

func (e *explainer) want(subject rbac.Subject, p rbac.Permission) {
	e.wanted[subject] = append(e.wanted[subject], e.toGrant(p))
}

// toGrant returns the permission to grant for a request.
func (e *explainer) toGrant(p rbac.Permission) rbac.Permission {
	switch {
	case isForOneNamespace(p.Request()):
		// A Role would do, but there can be none in a namespace that is yet to be created.
		p.Name, p.Scope = p.Scope.Namespace(), rbac.ClusterWide
	case e.AnyName && slices.Contains(rbac.StandardVerbs, p.Verb):
		p.Name = ""
	}
	return p
}

// newRoles returns one role for each subject and scope.
func (e *explainer) newRoles() []report.NewRole {
	// A role with the name that a binding refers to would give its rules to that binding's subjects too.
	taken := map[snapshot.Ref]bool{}
	for _, role := range e.in.Snapshot.Roles {
		taken[role.Ref()] = true
	}
	for _, binding := range e.in.Snapshot.Bindings {
		taken[binding.Ref()], taken[binding.RoleKey()] = true, true
	}
	roles := []report.NewRole{}
	for _, subject := range e.subjects {
		byScope := lists.GroupBy(rbac.NewSet(e.wanted[subject]...).Slice(), func(p rbac.Permission) rbac.Scope { return p.Scope })
		for _, scope := range byScope.Keys {
			name := grantName(subject, byScope.Items[scope])
			ref := snapshot.Ref{Namespace: scope.Namespace(), Name: name}
			for n := 2; taken[ref]; n++ {
				ref.Name = fmt.Sprintf("%s-%d", name, n)
			}
			taken[ref] = true
			roles = append(roles, report.NewRole{Subject: subject, Name: ref.Name, Namespace: ref.Namespace, Rules: rbac.NewSet(byScope.Items[scope]...).Rules()})
		}
	}
	return roles
}

var notInGrantNames = regexp.MustCompile(`[^a-z0-9]+`)

// grantName ends in a hash, so that a second grant does not replace a first that the input lacks.
func grantName(subject rbac.Subject, permissions []rbac.Permission) string {
	const longestStart = 50
	start := notInGrantNames.ReplaceAllString(strings.ToLower(subject.Name), "-")
	sum := sha256.Sum256([]byte(subject.String() + "\x00" + rbac.Key(permissions)))
	return strings.TrimLeft(fmt.Sprintf("%s-grant-%x", strings.Trim(start[:min(len(start), longestStart)], "-"), sum[:4]), "-")
}

// withRoles returns an authorizer for the input after the roles are applied.
func (in *Input) withRoles(roles []report.NewRole) *access.Authorizer {
	objects := &snapshot.Objects{}
	if in.Files != nil {
		objects.Append(in.Files.Objects)
	}
	for _, role := range roles {
		// A ClusterRole that is not live would have a cluster's roles aggregated anew.
		meta := snapshot.Meta{Kind: snapshot.KindRole, Namespace: role.Namespace, Name: role.Name, Live: in.Snapshot.Cluster != nil}
		if role.Namespace == "" {
			meta.Kind = snapshot.KindClusterRole
		}
		rules := lists.Map(role.Rules, func(rule rbac.Rule) snapshot.Rule { return snapshot.Rule{Rule: rule} })
		binding := &snapshot.Binding{Meta: meta, RoleRef: snapshot.RoleRef{Kind: meta.Kind, Name: role.Name}, Subjects: []snapshot.BoundSubject{{Subject: role.Subject}}}
		binding.Kind += "Binding"
		objects.Roles, objects.Bindings = append(objects.Roles, &snapshot.Role{Meta: meta, Rules: rules}), append(objects.Bindings, binding)
	}
	return in.With(objects)
}

// weighRoles audits the input without and with the new roles, and reports what is new or worse.
func (e *explainer) weighRoles(ctx context.Context) error {
	if len(e.why.Roles) == 0 {
		return nil
	}
	granted := e.in.withRoles(e.why.Roles)
	graphBefore, graphAfter := e.in.graph(e.in.Authorizer, e.groups), e.in.graph(granted, e.groups)
	before, err := risk.Audit(ctx, e.in.Authorizer, func() *reach.Graph { return graphBefore }, risk.Options{})
	if err != nil {
		return err
	}
	after, err := risk.Audit(ctx, granted, func() *reach.Graph { return graphAfter }, risk.Options{})
	if err != nil {
		return err
	}
	type key struct {
		rule    *risk.Rule
		subject rbac.Subject
		cause   string
	}
	had := map[key]diag.Severity{}
	for _, f := range before.Findings {
		k := key{f.Rule, f.Subject, f.Cause}
		had[k] = max(had[k], f.Severity)
	}
	for _, f := range after.Findings {
		if f.Severity > had[key{f.Rule, f.Subject, f.Cause}] && !f.IsDeadConfiguration() {
			e.why.Findings = append(e.why.Findings, *newFinding(f))
		}
	}
	e.why.PathsOpened = lists.Map(graphAfter.AdminPaths().NotIn(graphBefore.AdminPaths()), newPath)
	hadGap := lists.GroupBy(before.Gaps, func(gap diag.Gap) string { return gap.Message }).Items
	e.why.Gaps = diag.SortGaps(slices.Concat(e.why.Gaps, lists.Filter(after.Gaps, func(gap diag.Gap) bool { return hadGap[gap.Message] == nil })))
	return nil
}
