package risk

import (
	"cmp"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/rbac"
)

// builtInRemedy replaces a remedy that would mean editing one of Kubernetes' roles.
const builtInRemedy = "The role is built in. If the subject should not have all of its permissions, bind `view`, or a role that lists only what the subject uses."

// draft gathers the evidence of one finding about a binding.
type draft struct {
	rule     *Rule
	severity diag.Severity
	// own come from the binding, and combined from wherever the subject has them.
	own, combined []grantedPermission
	includes      []*Rule
}

func (d draft) covers(p rbac.Permission) bool {
	return slices.ContainsFunc(d.own, func(held grantedPermission) bool { return held.permission.Covers(p) })
}

// permissionsOf returns the permissions in a Set's form. Most are plain ones of one scope, of which
// none can cover another, so that sorting is enough.
func permissionsOf(permissionGrants []grantedPermission) []rbac.Permission {
	permissions, plain := make([]rbac.Permission, len(permissionGrants)), true
	for i := range permissionGrants {
		p := permissionGrants[i].permission
		permissions[i] = p
		plain = plain && p.Name == "" && p.Scope == permissions[0].Scope && !p.HasWildcard()
	}
	if !plain {
		return rbac.NewSet(permissions...).Slice()
	}
	slices.SortFunc(permissions, rbac.Permission.Compare)
	return slices.Compact(permissions)
}

// finding returns nil for a draft without permissions.
func (d draft) finding(attachment access.Attachment) *Finding {
	if len(d.own) == 0 {
		return nil
	}
	finding := aboutBinding(d.rule, attachment)
	finding.Severity, finding.Includes, finding.Permissions = d.severity, d.includes, permissionsOf(d.own)
	finding.Message = words.Permissions(finding.Permissions)
	if additional := slices.DeleteFunc(permissionsOf(d.combined), d.covers); len(additional) > 0 {
		finding.Message += ", together with " + words.Permissions(additional)
	}
	if len(d.includes) > 0 {
		var ids []string
		for _, rule := range d.includes {
			ids = append(ids, rule.ID)
		}
		finding.Message += ", which includes " + words.Few(ids, 5)
	}
	finding.Grants = finding.Grants[:0]
	for _, permissionGrants := range [...][]grantedPermission{d.own, d.combined} {
		for i := range permissionGrants {
			finding.Grants = appendOnce(finding.Grants, permissionGrants[i].grant)
		}
	}
	if d.rule.isAboutRules() {
		finding.pointAt(finding.Grants[0].Rule)
		finding.Remedy = d.remedy(attachment)
	}
	return finding
}

// remedy returns the next step for a grant that the rule's usual remedy does not fit, or "".
func (d draft) remedy(attachment access.Attachment) string {
	namespaced := attachment.Binding.Namespace != ""
	named := !slices.ContainsFunc(d.own, func(held grantedPermission) bool { return !isNamed(held.permission) })
	switch {
	case d.own[0].grant.Rule.Default && d.rule.ID != ClusterAdmin:
		return builtInRemedy
	case named && d.rule.NamedRemedy != "" && (namespaced || d.rule.NamespacedRemedy == ""):
		return d.rule.NamedRemedy
	case namespaced:
		return d.rule.NamespacedRemedy
	default:
		return ""
	}
}

// isAboutRules reports whether the remedy is to change the role rather than the binding.
func (r *Rule) isAboutRules() bool {
	return len(r.Permissions) > 0 || r.ID == wildcardResources || r.ID == anyWildcard || r.ID == ClusterAdmin
}

// aboutBinding starts a finding about a binding as a whole, as it applies to one subject.
func aboutBinding(rule *Rule, attachment access.Attachment) *Finding {
	finding := &Finding{Rule: rule, Severity: rule.Severity, Cause: attachment.Binding.Title(), Position: attachment.Binding.Position,
		Grants: []access.Grant{attachment.Grant(nil)}}
	if attachment.Bound != nil {
		finding.Subject = attachment.Bound.Subject
		finding.Position = cmp.Or(attachment.Bound.Position, finding.Position)
	}
	return finding
}

func appendOnce[T comparable](list []T, value T) []T {
	if slices.Contains(list, value) {
		return list
	}
	return append(list, value)
}
