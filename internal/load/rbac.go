package load

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leastwise/internal/diag"
	"leastwise/internal/load/limit"
	"leastwise/internal/load/tree"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// rbacKind returns the RBAC kind that an object is, or was plainly meant to be, or else "".
// Skipping a binding because of a typo in its type would hide a grant that is one edit from real.
func (d *decoder) rbacKind(o object) string {
	group, version, _ := strings.Cut(o.apiVersion, "/")
	known := snapshot.IsRBACKind(o.kind)
	if known && group == rbac.APIGroup && slices.Contains([]string{"v1", "v1beta1", "v1alpha1"}, version) {
		return o.kind
	}
	hasContent := o.Get("rules").Kind() != tree.Null || o.Get("roleRef").Kind() != tree.Null
	if known && hasContent && o.metadata.Kind() == tree.Map && resemblesRBACGroup(group) {
		d.warnf(cmp.Or(o.Get("apiVersion"), o.Value), "%s %s has apiVersion %q, which the API server refuses; it is read as %s/v1",
			o.kind, o.name(), o.apiVersion, rbac.APIGroup)
		return o.kind
	}
	if group != rbac.APIGroup || strings.HasSuffix(o.kind, "List") || o.metadata.Kind() != tree.Map {
		return ""
	}
	meant := diag.Closest(o.kind, slices.Values(snapshot.RBACKinds))
	if meant == "" {
		d.Gaps = append(d.Gaps, diag.GapUnknownRBACKind.New(d.at(o.Value), "an RBAC object with a missing or unknown kind was not read").
			WithRemedy("write one of "+strings.Join(snapshot.RBACKinds, ", ")))
		return ""
	}
	d.warnf(o.Get("kind"), "%s has kind %q, which the API server refuses; it is read as %s", o.name(), o.kind, meant)
	return meant
}

// resemblesRBACGroup tells a typo from another API's Role, such as a cloud provider's.
func resemblesRBACGroup(group string) bool {
	return slices.Contains([]string{"", "v1", "rbac", "apps", "authorization.k8s.io"}, group) ||
		diag.Closest(group, slices.Values([]string{rbac.APIGroup})) != ""
}

func (d *decoder) rbac(o object, kind string) {
	o.kind = kind
	isRole := kind == snapshot.KindRole || kind == snapshot.KindClusterRole
	d.checkRBAC(o, isRole)
	d.checkResolved(o)
	switch {
	case o.name() == "":
		d.Gaps = append(d.Gaps, diag.GapNamelessObject.New(d.at(o.Value), "a %s with no name was not read", kind))
	case isRole:
		role := &snapshot.Role{}
		d.meta(o, &role.Meta)
		d.addRole(role, o.Value)
	default:
		d.binding(o)
	}
}

// addRole gives a role the rules and the aggregation rule that stand in o.
func (d *decoder) addRole(role *snapshot.Role, o tree.Value) {
	rules := o.Get("rules")
	role.Rules = slices.Grow(role.Rules, rules.Len())
	permissions := 0.0
	for rule := range elements(rules) {
		read := rbac.Rule{
			APIGroups:       rule.Get("apiGroups").Strings(),
			Resources:       rule.Get("resources").Strings(),
			ResourceNames:   rule.Get("resourceNames").Strings(),
			NonResourceURLs: rule.Get("nonResourceURLs").Strings(),
			Verbs:           rule.Get("verbs").Strings(),
		}
		role.Rules = append(role.Rules, snapshot.Rule{Position: d.at(rule), Rule: read})
		permissions += combinations(&read)
		if permissions > limit.RolePermissions && d.err == nil {
			d.err = limit.RoleSize(rule.Line(), role.Title())
		}
	}
	if role.Kind == snapshot.KindClusterRole {
		for selector := range elements(o.Get("aggregationRule", "clusterRoleSelectors")) {
			role.Aggregation = append(role.Aggregation, labelSelector(selector))
		}
	}
	d.Roles = append(d.Roles, role)
}

// combinations counts what a rule grants, as a float because the product can overflow an int.
func combinations(r *rbac.Rule) float64 {
	targets := float64(len(r.APIGroups)) * float64(len(r.Resources)) * float64(max(len(r.ResourceNames), 1))
	return float64(len(r.Verbs)) * (targets + float64(len(r.NonResourceURLs)))
}

func labelSelector(v tree.Value) metav1.LabelSelector {
	selector := metav1.LabelSelector{MatchLabels: v.Get("matchLabels").StringMap()}
	for expression := range elements(v.Get("matchExpressions")) {
		selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{
			Key:      expression.Get("key").Text(),
			Operator: metav1.LabelSelectorOperator(expression.Get("operator").Text()),
			Values:   expression.Get("values").Strings(),
		})
	}
	return selector
}

func (d *decoder) binding(o object) {
	roleRef := o.Get("roleRef")
	d.hasExportedBinding = d.hasExportedBinding || d.isExported(o)
	binding := &snapshot.Binding{RoleRef: snapshot.RoleRef{Kind: roleRef.Get("kind").Text(), Name: roleRef.Get("name").Text()}}
	d.meta(o, &binding.Meta)
	d.refusePlaceholder(o, roleRef.Get("name"))
	for v := range elements(o.Get("subjects")) {
		d.refusePlaceholder(o, v.Get("name"))
		d.refusePlaceholder(o, v.Get("namespace"))
		if subject := boundSubject(v.Get("kind").Text(), v); subject.Name != "" {
			bound := snapshot.BoundSubject{Subject: subject, Position: d.at(v)}
			if subject.Kind != rbac.KindServiceAccount {
				bound.IgnoredNamespace = v.Get("namespace").Text()
			} else {
				bound.AsUser = v.Get("kind").Text() == "User"
			}
			binding.Subjects = append(binding.Subjects, bound)
		}
	}
	d.Bindings = append(d.Bindings, binding)
}

func boundSubject(kind string, v tree.Value) rbac.Subject {
	name := v.Get("name").Text()
	switch kind {
	case "ServiceAccount":
		return rbac.ServiceAccount(v.Get("namespace").Text(), name)
	case "User":
		return rbac.FromUsername(name)
	case "Group":
		return rbac.Group(name)
	default:
		return rbac.Subject{}
	}
}
