package snapshot

import (
	"errors"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// Cloud is what a cloud's own authorizer grants in one cluster. A stored snapshot holds it in this form.
type Cloud struct {
	// Authorizer is EKS, GKE or AKS.
	Authorizer string `json:"authorizer"`
	// Roles hold the rules of each role that a grant names.
	Roles      map[string][]rbac.Rule `json:"roles,omitempty"`
	Grants     []CloudGrant           `json:"grants,omitempty"`
	Principals []Principal            `json:"principals,omitempty"`
	// IgnoresAWSAuth is set for an EKS cluster that uses only access entries.
	IgnoresAWSAuth bool       `json:"ignoresAWSAuth,omitempty"`
	Gaps           []diag.Gap `json:"gaps,omitempty"`
}

// Check reports what no export could have given.
func (c *Cloud) Check() error {
	if !IsCloud(c.Authorizer) {
		return errors.New("its cloud is none of EKS, GKE and AKS")
	}
	for _, grant := range c.Grants {
		lacksSubject := slices.ContainsFunc(grant.Subjects, func(bound CloudSubject) bool { return bound.Subject.IsZero() })
		if len(c.Roles[grant.Role]) == 0 || grant.Name == "" || lacksSubject || slices.Contains(grant.Namespaces, "") {
			return errors.New("a grant of its cloud lacks a name, a role, a subject or a namespace")
		}
	}
	return nil
}

// CloudGrant gives one of a Cloud's roles to subjects.
type CloudGrant struct {
	Name string `json:"name"`
	Role string `json:"role"`
	// Namespaces may be patterns. With none, the grant is cluster-wide.
	Namespaces []string       `json:"namespaces,omitempty"`
	Subjects   []CloudSubject `json:"subjects"`
	diag.Position
}

// CloudSubject is a subject of a CloudGrant.
type CloudSubject struct {
	Subject rbac.Subject `json:"subject"`
	diag.Position
}

// CloudBinding is a grant that no RBAC object states. It is not among a Snapshot's Bindings and Roles, so nothing can
// bind, write, aggregate or edit it.
type CloudBinding struct {
	Binding *Binding
	Role    *Role
}

// bindCloud needs the namespaces, and the roles after aggregation.
func (s *Snapshot) bindCloud() {
	s.bindUsernames()
	if s.Cloud == nil {
		return
	}
	s.Gaps = append(s.Gaps, s.Cloud.Gaps...)
	cloud, roles := managedCloudNamed(s.Cloud.Authorizer), map[string]*Role{}
	for name, rules := range s.Cloud.Roles {
		role := &Role{Meta: Meta{Kind: cloud.roleKind, Name: name, Derived: true}}
		for _, rule := range rules {
			role.Rules = append(role.Rules, Rule{Rule: rule, From: role})
		}
		role.Written, roles[name] = role.Rules, role
	}
	for _, grant := range s.Cloud.Grants {
		model := Binding{
			Meta:    Meta{Kind: cloud.bindingKind, Name: grant.Name, Position: grant.Position, Derived: true},
			RoleRef: RoleRef{cloud.roleKind, grant.Role}, Cloud: s.Cloud.Authorizer,
		}
		for _, bound := range grant.Subjects {
			model.Subjects = append(model.Subjects, BoundSubject{Subject: bound.Subject, Position: bound.Position})
		}
		for _, namespace := range s.namespacesOfGrant(grant) {
			binding := new(model)
			binding.Namespace, binding.Subjects = namespace, slices.Clone(model.Subjects)
			s.CloudBindings = append(s.CloudBindings, CloudBinding{binding, roles[grant.Role]})
		}
	}
}

// namespacesOfGrant returns "" for a cluster-wide grant.
func (s *Snapshot) namespacesOfGrant(grant CloudGrant) []string {
	if len(grant.Namespaces) == 0 {
		return []string{""}
	}
	var names []string
	for _, pattern := range grant.Namespaces {
		if !strings.Contains(pattern, "*") {
			names = append(names, pattern)
			continue
		}
		if s.Cluster == nil || s.Unlisted("namespaces", "") {
			s.Gaps = append(s.Gaps, diag.GapCloudScope.New(grant.Position,
				"%s grants %s in every namespace that matches %q; only the namespaces in the input are counted", s.Cloud.Authorizer, grant.Role, pattern))
		}
		glob := rbac.NewGlob(pattern)
		for _, namespace := range s.Namespaces {
			if glob.Matches(namespace.Name) {
				names = append(names, namespace.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
