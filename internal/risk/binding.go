package risk

import (
	"cmp"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// checkRoleOf returns the findings about the permissions that one binding gives one subject.
func (a *auditor) checkRoleOf(attachment access.Attachment) []*Finding {
	if admin, ok := a.clusterAdmin(attachment); ok {
		return []*Finding{admin}
	}
	findings := a.dangerous(attachment)
	for _, finding := range findings {
		finding.Cause = findings[0].Cause // They share one copy of the text.
	}
	return findings
}

// checkAttachment adds to checkRoleOf's findings where the binding leads, and whom it is for.
func (a *auditor) checkAttachment(attachment access.Attachment, findings []*Finding) []*Finding {
	grantReach := a.graph.GrantReach(attachment.Bound.Subject, attachment.Grant(nil))
	if leavesNamespace(grantReach) {
		a.raiseIfLeavingNamespace(findings)
	}
	var worst diag.Severity
	for _, finding := range findings {
		worst = max(worst, finding.Severity)
	}
	findings = appendFound(findings, a.checkPath(attachment, grantReach, findings))
	broadSubject := a.checkBroadSubject(attachment, worst)
	if broadSubject != nil && broadSubject.Rule.ID != defaultAccount {
		// Narrowing the role is beside the point where it is bound to the wrong people.
		for _, finding := range findings {
			finding.Remedy = broadSubject.Rule.Remedy
		}
	}
	return withCloudRemedy(appendFound(findings, broadSubject), attachment.Binding)
}

func (a *auditor) clusterAdmin(attachment access.Attachment) (*Finding, bool) {
	if attachment.Binding.Namespace != "" {
		return nil, false
	}
	for i := range attachment.Role.Rules {
		if grant := attachment.Grant(&attachment.Role.Rules[i]); grant.Rule.Allows(rbac.AllResources.Request()) && !grant.IsDefault() {
			d := draft{rule: ruleFor(ClusterAdmin), severity: diag.Critical, own: []grantedPermission{{rbac.AllResources, grant}}}
			return d.sketch(attachment).finding(attachment), true
		}
	}
	return nil, false
}

func (a *auditor) draftWildcardResources(attachment access.Attachment, hits []hit) draft {
	d := draft{rule: ruleFor(wildcardResources)}
	for _, h := range hits {
		if h.written.BaseResource() != rbac.Wildcard {
			continue
		}
		severity, held, _ := a.rankHit(attachment, h)
		if severity == 0 {
			continue
		}
		held.permission = h.written
		held.permission.Scope = attachment.Binding.Scope()
		d.severity, d.own, d.includes = max(d.severity, severity), append(d.own, held), append(d.includes, h.rule)
	}
	d.includes = slices.Compact(d.includes)
	return d
}

// draftRule takes the hits of one rule, and the permissions of the finding about wildcard resources.
func (a *auditor) draftRule(attachment access.Attachment, hits []hit, wildcards rbac.Set) draft {
	d := draft{rule: hits[0].rule}
	for i, h := range hits {
		if h.written.BaseResource() == rbac.Wildcard {
			continue
		}
		if severity, held, combined := a.rankHit(attachment, h); severity > 0 && !wildcards.Contains(held.permission) {
			d.severity, d.own, d.combined = max(d.severity, severity), append(slices.Grow(d.own, len(hits)-i), held), append(d.combined, combined...)
		}
	}
	return d
}

// rankHit ranks a hit in the binding's scope. A combination is only as wide as its narrowest part.
func (a *auditor) rankHit(attachment access.Attachment, h hit) (severity diag.Severity, held grantedPermission, combined []grantedPermission) {
	subject, namespace := attachment.Bound.Subject, attachment.Binding.Namespace
	held = grantedPermission{h.dangerous, attachment.Grant(&attachment.Role.Rules[h.source])}
	held.permission.Scope = rbac.InNamespace(namespace)
	if !a.reachesObject(h, namespace) || held.grant.IsDefault() || !a.takesEffect(subject, held.permission) {
		return 0, held, nil
	}
	severity = a.rank(subject, h, namespace)
	for i := range h.pattern.With {
		with := &h.pattern.With[i]
		var best diag.Severity
		for _, other := range a.combinedWith(subject, held.permission, with) {
			scope := cmp.Or(namespace, other.permission.Scope.Namespace())
			if with.AnyScope {
				scope = namespace
			}
			best, combined = max(best, a.rank(subject, h, scope)), append(combined, other)
		}
		severity = min(severity, best)
	}
	return severity, held, combined
}

// reachesObject reports whether a grant in the namespace reaches the objects that the pattern names.
func (a *auditor) reachesObject(h hit, namespace string) bool {
	if namespace != "" && h.pattern.Namespace != "" && namespace != h.pattern.Namespace {
		return false
	}
	return !h.pattern.IfPresent || h.written.Name != "" || a.snapshot.ConfigMap(h.dangerous.Scope.Namespace(), h.dangerous.Name) != nil
}

// draftOtherWildcards gathers the wildcards that include no dangerous resource.
func (a *auditor) draftOtherWildcards(attachment access.Attachment, wildcards rbac.Set) draft {
	rule := ruleFor(anyWildcard)
	d := draft{rule: rule, severity: rule.Severity}
	for i := range attachment.Role.Rules {
		grant := attachment.Grant(&attachment.Role.Rules[i])
		if !mayHaveWildcard(grant.Rule) || grant.IsDefault() {
			continue
		}
		for _, p := range a.authorizer.Effective(grant) {
			if p.HasWildcard() && !isParticularURL(p) && !wildcards.Contains(p) {
				d.own = append(d.own, grantedPermission{p, grant})
			}
		}
	}
	return d
}

// isParticularURL also accepts a prefix such as /healthz/*, which is how URLs are meant to be granted.
func isParticularURL(p rbac.Permission) bool {
	return p.URL != "" && p.URL != rbac.Wildcard && p.URL != "/*"
}

func mayHaveWildcard(rule *snapshot.Rule) bool {
	for _, values := range [...][]string{rule.Verbs, rule.APIGroups, rule.Resources, rule.NonResourceURLs} {
		for _, word := range values {
			if word != "" && (word[0] == '*' || word == "/*") {
				return true
			}
		}
	}
	return false
}
