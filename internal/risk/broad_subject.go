package risk

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/lists"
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
	given := a.defaults.Get(subject, func() rbac.Set { return a.defaultPermissions(subject) }).Intersect(a.authorizer.Granted(attachment))
	key := broadKey{Likeness: a.authorizer.Likeness(attachment), rule: id, given: given.KeyFor(attachment.Binding.Scope())}
	if id == nodeWidened {
		key.namespace = attachment.Binding.Namespace
	}
	found := a.broadGrants.Get(key, func() broadGrant { return a.findBroadGrant(attachment, id, given) })
	finding := found.finding(attachment)
	if finding != nil {
		finding.Severity = rankBroadSubject(finding.Rule, subject, max(worst, found.audiences), found.onlyNamedReads)
	}
	return finding
}

// broadKey holds all that a broadGrant depends on.
type broadKey struct {
	access.Likeness
	rule, namespace string
	given           lists.Key
}

// broadGrant is what a binding gives a broad subject beyond its defaults.
type broadGrant struct {
	*sketch
	audiences      diag.Severity
	onlyNamedReads bool
}

func (a *auditor) findBroadGrant(attachment access.Attachment, id string, given rbac.Set) broadGrant {
	d := draft{rule: ruleFor(id)}
	cancelled := false
	for i := range attachment.Role.Rules {
		grant := attachment.Grant(&attachment.Role.Rules[i])
		for _, p := range a.authorizer.Effective(grant) {
			switch {
			case grant.IsDefault(), given.Contains(p):
			case a.takesEffect(attachment.Bound.Subject, p):
				d.own = append(d.own, grantedPermission{p, grant})
			default:
				cancelled = true
			}
		}
	}
	found := broadGrant{sketch: d.sketch(attachment)}
	found.onlyNamedReads = !slices.ContainsFunc(d.own, func(held grantedPermission) bool { return !readsOneObject(held.permission) })
	if id == nodeWidened {
		found.audiences = a.rankAudiences(d.own)
	}
	if cancelled && found.sketch != nil {
		found.message += " (not counting what NodeRestriction blocks)"
	}
	return found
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
	bound := rbac.Union(lists.Map(a.authorizer.Attachments(subject.User()), a.authorizer.GrantedByDefault)...)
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
	return bound.Union(rbac.NewSet(given...))
}
