package risk

import (
	"cmp"
	"fmt"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/reach/route"
)

const applierRemedy = "Make the controller apply these objects as a service account that has only the permissions of their authors, or remove the permission to write these objects."

// checkPath reports a binding that starts a path to cluster-admin. grantReach is that of
// the whole binding, and others are the binding's other findings.
func (a *auditor) checkPath(attachment access.Attachment, grantReach reach.GrantReach, others []*Finding) *Finding {
	if !grantReach.Admin {
		return nil
	}
	if standing, _ := a.graph.Standing(attachment.Bound.Subject, reach.ClusterAdmin); a.isSurelyAdmin(standing) {
		return nil
	}
	path, found := pathStartedBy(a.graph, attachment, grantReach)
	if !found {
		return nil
	}
	finding := aboutBinding(ruleFor(PathToClusterAdmin), attachment)
	finding.addPath(path)
	graph := a.graph
	finding.Path = func() reach.Path {
		again, _ := pathStartedBy(graph, attachment, graph.GrantReach(attachment.Bound.Subject, attachment.Grant(nil)))
		return again
	}
	finding.Remedy = pathRemedy(path.Steps[0], others)
	return finding
}

// pathStartedBy finds a path whose main permission the binding grants. If the binding grants only an
// additional one, the path is reported for the binding with the main one, unless that binds a group.
func pathStartedBy(graph *reach.Graph, attachment access.Attachment, whole reach.GrantReach) (reach.Path, bool) {
	subject := attachment.Bound.Subject
	starts := func(grantReach reach.GrantReach) bool {
		if !grantReach.Admin || len(grantReach.Path.Steps) == 0 || len(grantReach.Path.Steps[0].Uses) == 0 {
			return false
		}
		decisive := grantReach.Path.Steps[0].Uses[0].Grant
		return decisive.Binding == attachment.Binding || decisive.Bound == nil || decisive.Bound.Subject != subject
	}
	if starts(whole) {
		return whole.Path, true
	}
	for i := range attachment.Role.Rules {
		if byRule := graph.GrantReach(subject, attachment.Grant(&attachment.Role.Rules[i])); starts(byRule) {
			return byRule.Path, true
		}
	}
	return reach.Path{}, false
}

// pathRemedy is that of the finding about the step's main permission, if there is one.
func pathRemedy(step reach.Step, others []*Finding) string {
	if step.Route == route.Applier {
		return applierRemedy
	}
	for _, f := range others {
		if f.Severity >= diag.Medium && f.Permissions.Overlaps(step.Uses[0].Permission) {
			return cmp.Or(f.Remedy, f.Rule.Remedy)
		}
	}
	return ""
}

// addPath makes the path the finding's evidence, with the grants of its first step.
func (f *Finding) addPath(path reach.Path) {
	f.Message = describePath(path)
	if path.Assumed() {
		f.Severity = max(f.Severity-1, diag.Info)
	}
	var own, others []access.Grant
	for _, use := range path.Steps[0].Uses {
		switch grant := use.Grant; {
		case grant.Authorizer == route.ByGain, slices.Contains(own, grant), slices.Contains(others, grant):
		case len(f.Grants) > 0 && grant.Binding == f.Grants[0].Binding:
			own = append(own, grant)
		default:
			others = append(others, grant)
		}
	}
	if len(own) > 0 {
		f.Grants = own
		f.pointAt(own[0].Rule)
	}
	f.Grants = append(f.Grants, others...)
}

// describePath reads as "create deployments.apps in shop → sa:shop/backup → cluster-admin".
func describePath(path reach.Path) string {
	text := path.Steps[0].Text
	if uses := path.Steps[0].Uses; len(uses) > 0 {
		text = words.Permissions([]rbac.Permission{uses[0].Permission})
	}
	last := ""
	for _, step := range path.Steps {
		if step.To != last {
			text, last = text+" → "+step.To, step.To
		}
	}
	if last != path.To.String() {
		text += " → " + path.To.String()
	}
	for _, step := range path.Steps {
		if step.Assumption != "" {
			return text + ", assuming that " + step.Assumption
		}
	}
	return text
}

func leavesNamespace(grantReach reach.GrantReach) bool {
	return grantReach.Beyond && !grantReach.BeyondAssumed
}

// raiseIfLeavingNamespace raises a medium finding to high if it certainly lets the subject act as a
// node or a subject outside its namespace, unless the binding already has a high finding.
func (a *auditor) raiseIfLeavingNamespace(findings []*Finding) {
	if slices.ContainsFunc(findings, func(f *Finding) bool { return f.Severity >= diag.High }) {
		return
	}
	for _, f := range findings {
		if f.Severity == diag.Medium && leavesNamespace(a.graph.GrantReachWith(f.Subject, f.Grants[0].Grant(nil), f.Permissions)) {
			f.Severity = diag.High
			f.Message += ", with which it can act as a node or as a subject outside the namespace"
		}
	}
}

// checkAppliers reports controllers whose permissions anyone who writes their objects can use.
func (a *auditor) checkAppliers() []*Finding {
	var findings []*Finding
	seen := map[string]bool{}
	for _, applier := range a.graph.Appliers() {
		findings = appendFound(findings, a.checkLockdown(applier))
		for _, applied := range applier.Objects {
			if title := applied.Object.Title(); applied.ClusterAdmin && !seen[title] {
				seen[title] = true
				findings = append(findings, a.appliedAsAdmin(applier, applied))
			}
		}
	}
	return findings
}

// IsAppliedAsAdmin reports whether the finding's Cause is an object that a controller applies as cluster-admin.
func (f *Finding) IsAppliedAsAdmin() bool { return f.Rule.ID == appliedAsClusterAdmin }

func (a *auditor) appliedAsAdmin(applier reach.Applier, applied reach.Applied) *Finding {
	rule := ruleFor(appliedAsClusterAdmin)
	finding := &Finding{Rule: rule, Severity: rule.Severity, Subject: applied.As, Cause: applied.Object.Title(), Position: applied.Object.Position,
		Message: fmt.Sprintf("%s applies it as %s, which is cluster-admin (%s)", applier.Operator.Name, applied.As, applied.Why),
		Grants:  a.authorizer.Authorize(applied.As.User(), rbac.AllResources.Request()).Grants}
	if applied.Suspended {
		finding.Message += "; the object is currently suspended"
	}
	return finding
}

func (a *auditor) checkLockdown(applier reach.Applier) *Finding {
	partly := applier.DefaultAccount != "" && applier.Namespace == "" && len(applier.Lockdown) > 0
	if !applier.Open && !partly {
		return nil
	}
	rule := ruleFor(tenantLockdown)
	finding := &Finding{Rule: rule, Severity: diag.Medium, Subject: applier.Subject, Cause: applier.Workload.Title(), Position: applier.Workload.Position,
		Message: "if an object in another namespace names no service account, it is applied with this controller's own permissions"}
	switch {
	case partly:
		finding.Severity, finding.Message = diag.Low, "it applies each object as a service account of the object's namespace, but the lockdown is not complete"
	case applier.ClusterAdmin:
		finding.Severity, finding.Grants = rule.Severity, a.authorizer.Authorize(applier.Subject.User(), rbac.AllResources.Request()).Grants
		finding.Message = "if an object in another namespace names no service account, it is applied as cluster-admin"
	}
	var flags []string
	for _, setting := range applier.Lockdown {
		flags = append(flags, "`"+setting.Flag+"`")
	}
	if len(flags) > 0 {
		finding.Remedy = fmt.Sprintf("Set %s, so that %s.", flags[0], applier.Lockdown[0].Effect)
	}
	if len(flags) > 1 {
		finding.Remedy += " Also set " + words.Join(flags[1:], "and") + "."
	}
	return finding
}
