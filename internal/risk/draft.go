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
	// namespaceAt are the places where the message has the namespace of origin.
	namespaceAt []int

	origin access.Attachment
	// partners are the attachments that can give the permissions that origin's are combined with.
	partners []access.Attachment
	grants   []access.Grant
	// sources say where the grants come from, once another attachment needs that.
	sources []grantSource
}

// grantSource has the index of a rule, in the role of a partner or, for -1, of the attachment itself.
type grantSource struct{ partner, rule int }

func (d draft) sketch(attachment access.Attachment, partners ...access.Attachment) *sketch {
	if len(d.own) == 0 {
		return nil
	}
	s := &sketch{rule: d.rule, severity: d.severity, includes: d.includes, permissions: permissionsOf(d.own), origin: attachment, partners: partners}
	s.describe("", s.permissions)
	if additional := permissionsOf(d.combined).Difference(s.permissions); !additional.IsEmpty() {
		s.describe(", together with ", additional)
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

func (s *sketch) describe(lead string, permissions rbac.Set) {
	s.message += lead + words.Permissions(permissions.Slice())
	s.namespaceAt = append(s.namespaceAt, strings.LastIndex(s.message, " in "+s.origin.Binding.Namespace)+len(" in "))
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

func (s *sketch) finding(attachment access.Attachment, partners ...access.Attachment) *Finding {
	if s == nil {
		return nil
	}
	finding := aboutGrants(s.rule, attachment, s.grantsOf(attachment, partners))
	finding.Severity, finding.Includes, finding.Permissions = s.severity, s.includes, s.covered(attachment)
	finding.Message, finding.Remedy = s.message, s.remedy
	if was, now := s.origin.Binding.Namespace, attachment.Binding.Namespace; was != now {
		for _, at := range slices.Backward(s.namespaceAt) {
			finding.Message = finding.Message[:at] + now + finding.Message[at+len(was):]
		}
	}
	if s.rule.isAboutRules() {
		finding.pointAt(finding.Grants[0].Rule)
	}
	return finding
}

func (s *sketch) grantsOf(attachment access.Attachment, partners []access.Attachment) []access.Grant {
	if attachment == s.origin {
		return s.grants
	}
	if s.sources == nil {
		indexes := map[*snapshot.Rule]int{}
		for _, t := range append([]access.Attachment{s.origin}, s.partners...) {
			for i := range t.Role.Rules {
				indexes[&t.Role.Rules[i]] = i
			}
		}
		s.sources = lists.Map(s.grants, func(grant access.Grant) grantSource {
			return grantSource{slices.Index(s.partners, grant.Attachment), indexes[grant.Rule]}
		})
	}
	return lists.Map(s.sources, func(source grantSource) access.Grant {
		t := attachment
		if source.partner >= 0 {
			t = partners[source.partner]
		}
		return t.Grant(&t.Role.Rules[source.rule])
	})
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
	return aboutGrants(rule, attachment, []access.Grant{attachment.Grant(nil)})
}

func aboutGrants(rule *Rule, attachment access.Attachment, grants []access.Grant) *Finding {
	finding := &Finding{Rule: rule, Severity: rule.Severity, Cause: attachment.Binding.Title(), Position: attachment.Binding.Position, Grants: grants}
	if attachment.Bound != nil {
		finding.Subject = attachment.Bound.Subject
		finding.Position = cmp.Or(attachment.Bound.Position, finding.Position)
	}
	return finding
}
