package risk

import (
	"cmp"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// checkAttachment returns the findings about what one binding gives one subject.
func (a *auditor) checkAttachment(attachment access.Attachment) []*Finding {
	var findings []*Finding
	if admin, ok := a.clusterAdmin(attachment); ok {
		findings = []*Finding{admin}
	} else {
		findings = a.dangerous(attachment)
	}
	grantReach := a.graph.GrantReach(attachment.Bound.Subject, attachment.Grant(nil))
	if leavesNamespace(grantReach) {
		a.raiseIfLeavingNamespace(findings)
	}
	var worst diag.Severity
	for _, finding := range findings {
		// They share one copy of the text.
		worst, finding.Cause = max(worst, finding.Severity), findings[0].Cause
	}
	findings = appendFound(findings, a.checkPath(attachment, grantReach, findings))
	broadSubject := a.checkBroadSubject(attachment, worst)
	if broadSubject != nil && broadSubject.Rule.ID != defaultAccount {
		// Narrowing the role is beside the point where it is bound to the wrong people.
		for _, finding := range findings {
			finding.Remedy = broadSubject.Rule.Remedy
		}
	}
	return appendFound(findings, broadSubject)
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

// dangerKey holds all that the findings about a role's permissions depend on, unless a hit is personal.
type dangerKey struct {
	access.Likeness
	// namespace is set if a rule treats it specially.
	namespace                           string
	isOwn, isHomeless, isBroad, kubelet bool
}

// dangers are the findings about a role's permissions in one kind of binding.
type dangers struct {
	wildcards *sketch
	// byRule has one entry for each rule with hits.
	byRule []ruleDanger
	others *sketch
	// isPersonal is set if even wildcards depends on the subject, so that nothing here holds for another.
	isPersonal bool
}

// ruleDanger has its hits if they must be ranked for each subject, and else its result.
type ruleDanger struct {
	personal []hit
	result   *sketch
}

// dangerous applies the rules about a role's permissions. Everything that a wildcard resource
// includes is one finding, and is not reported again.
func (a *auditor) dangerous(attachment access.Attachment) []*Finding {
	found := a.dangersOf(attachment)
	findings := appendFound(nil, found.wildcards.finding(attachment))
	for _, danger := range found.byRule {
		if danger.personal != nil {
			danger.result = a.draftRule(attachment, danger.personal, found.wildcards.covered(attachment)).sketch(attachment)
		}
		findings = appendFound(findings, danger.result.finding(attachment))
	}
	return appendFound(findings, found.others.finding(attachment))
}

func (a *auditor) dangersOf(attachment access.Attachment) dangers {
	subject, namespace := attachment.Bound.Subject, attachment.Binding.Namespace
	key := dangerKey{Likeness: a.authorizer.Likeness(attachment), isOwn: namespace == namespaceOf(subject), isHomeless: namespaceOf(subject) == "",
		isBroad: broadSubjectRule(subject) != "", kubelet: subject.IsKubelet()}
	// Many roles are bound once, and what is found in those is not worth its memory.
	if !a.seenRules[key.Rules] {
		a.seenRules[key.Rules] = true
		return a.findDangers(attachment, a.matcher.findHits(attachment.Role))
	}
	if a.matcher.namespaces[namespace] {
		key.namespace = namespace
	}
	isNew := false
	found := a.dangers.Get(key, func() dangers {
		isNew = true
		return a.findDangers(attachment, a.matcher.hitsIn(attachment.Role))
	})
	if !isNew && found.isPersonal {
		return a.findDangers(attachment, a.matcher.hitsIn(attachment.Role))
	}
	return found
}

func (a *auditor) findDangers(attachment access.Attachment, hits []hit) dangers {
	found := dangers{wildcards: a.draftWildcardResources(attachment, hits).sketch(attachment)}
	covered := found.wildcards.covered(attachment)
	for len(hits) > 0 {
		end, isPersonal := 0, false
		for ; end < len(hits) && hits[end].rule == hits[0].rule; end++ {
			isPersonal = isPersonal || hits[end].isPersonal()
			found.isPersonal = found.isPersonal || hits[end].isPersonal() && hits[end].written.BaseResource() == rbac.Wildcard
		}
		if isPersonal {
			found.byRule = append(found.byRule, ruleDanger{personal: hits[:end]})
		} else {
			found.byRule = append(found.byRule, ruleDanger{result: a.draftRule(attachment, hits[:end], covered).sketch(attachment)})
		}
		hits = hits[end:]
	}
	found.others = a.draftOtherWildcards(attachment, covered).sketch(attachment)
	return found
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
