package risk

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/snapshot"
)

// broadSubjectRule returns the rule for a subject that includes many unnamed identities, or "".
func broadSubjectRule(subject rbac.Subject) string {
	switch {
	case subject == rbac.Group(rbac.GroupUnauthenticated), subject.Kind == rbac.KindUser && subject.Name == rbac.UserAnonymous:
		return anonymousAccess
	case subject == rbac.Group(rbac.GroupAuthenticated):
		return allAuthenticated
	case subject == rbac.Group(rbac.GroupServiceAccounts), subject.Kind == rbac.KindGroup && namespaceOf(subject) != "":
		return allServiceAccounts
	case subject.Kind == rbac.KindServiceAccount && subject.Name == snapshot.DefaultAccount:
		return defaultAccount
	case subject.IsKubelet():
		return nodeWidened
	default:
		return ""
	}
}

// checkBroadSubject reports a grant because of who gets it. worst is the highest severity of its other findings.
func (a *auditor) checkBroadSubject(attachment access.Attachment, worst diag.Severity) *Finding {
	subject := attachment.Bound.Subject
	id := broadSubjectRule(subject)
	if id == "" || id == nodeWidened && a.authorizer.Options.NoNodeAuthorizer {
		return nil
	}
	given := a.defaultPermissions(subject)
	d := draft{rule: ruleFor(id)}
	cancelled := false
	for i := range attachment.Role.Rules {
		grant := attachment.Grant(&attachment.Role.Rules[i])
		for _, p := range a.authorizer.Effective(grant) {
			switch {
			case grant.IsDefault(), given.Contains(p):
			case a.takesEffect(subject, p):
				d.own = append(d.own, grantedPermission{p, grant})
			default:
				cancelled = true
			}
		}
	}
	if len(d.own) == 0 {
		return nil
	}
	if id == nodeWidened {
		worst = max(worst, a.rankAudiences(d.own))
	}
	d.severity = rankBroadSubject(d.rule, subject, worst, !slices.ContainsFunc(d.own, func(held grantedPermission) bool { return !readsOneObject(held.permission) }))
	finding := d.finding(attachment)
	if cancelled {
		finding.Message += " (not counting what NodeRestriction blocks)"
	}
	return finding
}

// rankAudiences ranks the permissions with which a kubelet gets a token for the API server, although
// a pod has none. It returns zero if there are none.
func (a *auditor) rankAudiences(held []grantedPermission) (worst diag.Severity) {
	if !a.snapshot.Version.LimitsNodeTokenAudience() || a.authorizer.Options.NoNodeRestriction {
		return 0
	}
	for _, h := range held {
		p := h.permission
		if p.Verb != rbac.VerbTokenAudience || p.Group != "" && p.Group != rbac.Wildcard || p.Resource != rbac.Wildcard && !a.snapshot.IsAPIAudience(p.Resource) {
			continue
		}
		worst = diag.Medium
		for _, w := range a.snapshot.Workloads {
			covered := p.Scope.Covers(rbac.InNamespace(w.Namespace)) && (p.Name == "" || p.Name == w.Subject().Name)
			if !covered || w.Pod.Mirror || a.snapshot.MountsToken(w) {
				continue
			}
			if _, powerful := a.graph.Standing(w.Subject(), reach.ClusterAdmin); powerful {
				return diag.High
			}
		}
	}
	return worst
}

func rankBroadSubject(rule *Rule, subject rbac.Subject, worst diag.Severity, onlyNamedReads bool) diag.Severity {
	onlyNamedReads = onlyNamedReads && worst == 0
	switch {
	case rule.ID == nodeWidened:
		return max(worst, diag.Low)
	case rule.ID == defaultAccount && worst < diag.Medium, rule.ID == anonymousAccess && onlyNamedReads:
		return diag.Low
	case onlyNamedReads:
		return diag.Info
	case rule.ID == allServiceAccounts && namespaceOf(subject) != "":
		return diag.Low
	case rule.ID != defaultAccount && worst >= diag.Medium:
		return diag.High
	default:
		return rule.Severity
	}
}

// readsOneObject reports whether p reads one named object or URL, which is how a program
// publishes its version or its keys.
func readsOneObject(p rbac.Permission) bool {
	reads := p.Verb == "get" || p.Verb == "list" || p.Verb == "watch"
	return reads && (isNamed(p) || isParticularURL(p))
}

// defaultPermissions returns what the subject has on any cluster. For kubelets that is the Node
// authorizer's part, and the renewal of their own certificates, which only RBAC can give.
func (a *auditor) defaultPermissions(subject rbac.Subject) rbac.Set {
	var given []rbac.Permission
	for _, grant := range a.authorizer.Grants(subject.User()) {
		if grant.IsDefault() {
			given = append(given, a.authorizer.Effective(grant)...)
		}
	}
	if subject.IsKubelet() {
		given = append(given, rbac.Permission{Verb: "create", Group: "certificates.k8s.io", Resource: "certificatesigningrequests/selfnodeclient"})
		if subject.Kind == rbac.KindGroup {
			subject = rbac.Node("(any)") // No real node has this name, so no pod is linked to it.
		}
		for _, held := range a.authorizer.NodeHoldings(subject.User()) {
			// NodeRestriction limits these writes, so they do not count as defaults.
			if !a.authorizer.CancelledForNodes(held.Permission) {
				given = append(given, held.Permission)
			}
		}
	}
	return rbac.NewSet(given...)
}
