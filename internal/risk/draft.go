package risk

import (
	"cmp"
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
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

func permissionsOf(held []grantedPermission) rbac.Set {
	return rbac.NewSet(lists.Map(held, func(h grantedPermission) rbac.Permission { return h.permission })...)
}

// sketch is a finding about one attachment, from which that of each attachment like it is made. A nil sketch
// has no finding.
type sketch struct {
	rule        *Rule
	severity    diag.Severity
	includes    []*Rule
	remedy      string
	permissions rbac.Set
	message     string
	// namespaceAt is where the message has the namespace of origin.
	namespaceAt int

	origin access.Attachment
	grants []access.Grant
	// sources are the indexes of the grants' rules in the role, once another attachment needs them.
	sources []int
}

func (d draft) sketch(attachment access.Attachment) *sketch {
	if len(d.own) == 0 {
		return nil
	}
	s := &sketch{rule: d.rule, severity: d.severity, includes: d.includes, permissions: permissionsOf(d.own), origin: attachment}
	s.message = words.Permissions(s.permissions.Slice())
	s.namespaceAt = strings.LastIndex(s.message, " in "+attachment.Binding.Namespace) + len(" in ")
	if additional := permissionsOf(d.combined).Difference(s.permissions); !additional.IsEmpty() {
		s.message += ", together with " + words.Permissions(additional.Slice())
	}
	if len(d.includes) > 0 {
		s.message += ", which includes " + words.Few(lists.Map(d.includes, func(rule *Rule) string { return rule.ID }), 5)
	}
	s.grants = slices.Clone(lists.Distinct(slices.Compact(lists.Map(slices.Concat(d.own, d.combined), func(h grantedPermission) access.Grant { return h.grant }))))
	if d.rule.isAboutRules() {
		s.remedy = d.remedy(attachment)
	}
	return s
}

// covered returns the finding's permissions for an attachment.
func (s *sketch) covered(attachment access.Attachment) rbac.Set {
	switch {
	case s == nil:
		return rbac.Set{}
	case attachment.Binding.Namespace == s.origin.Binding.Namespace:
		return s.permissions
	default:
		return s.permissions.In(attachment.Binding.Scope())
	}
}

func (s *sketch) finding(attachment access.Attachment) *Finding {
	if s == nil {
		return nil
	}
	finding := aboutBinding(s.rule, attachment)
	finding.Severity, finding.Includes, finding.Permissions, finding.Remedy = s.severity, s.includes, s.covered(attachment), s.remedy
	finding.Message, finding.Grants = s.message, s.grantsOf(attachment)
	if was, now := s.origin.Binding.Namespace, attachment.Binding.Namespace; was != now {
		finding.Message = s.message[:s.namespaceAt] + now + s.message[s.namespaceAt+len(was):]
	}
	if s.rule.isAboutRules() {
		finding.pointAt(finding.Grants[0].Rule)
	}
	return finding
}

func (s *sketch) grantsOf(attachment access.Attachment) []access.Grant {
	if attachment == s.origin {
		return s.grants
	}
	if s.sources == nil {
		indexes := map[*snapshot.Rule]int{}
		for i := range s.origin.Role.Rules {
			indexes[&s.origin.Role.Rules[i]] = i
		}
		s.sources = lists.Map(s.grants, func(grant access.Grant) int { return indexes[grant.Rule] })
	}
	return lists.Map(s.sources, func(i int) access.Grant { return attachment.Grant(&attachment.Role.Rules[i]) })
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
