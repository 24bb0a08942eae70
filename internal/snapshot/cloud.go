package snapshot

import (
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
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

// AddCloud takes the grants of a stored snapshot, which may be nil. A cluster has one Cloud, so a second is a gap.
func (o *Objects) AddCloud(cloud *Cloud) {
	if cloud == nil {
		return
	}
	if o.Cloud != nil && !reflect.DeepEqual(o.Cloud, cloud) {
		o.Gaps = append(o.Gaps, diag.GapCloudPartial.New(diag.Position{}, "two snapshots have different grants of a cloud, and only those of the last are counted").
			WithRemedy("give only one of the snapshots"))
	}
	o.Cloud = cloud
}

// CloudGrant gives one of a Cloud's roles to subjects.
type CloudGrant struct {
	Name string `json:"name"`
	Role string `json:"role"`
	// Namespaces may be patterns. With none, the grant is cluster-wide.
	Namespaces []string       `json:"namespaces,omitempty"`
	Subjects   []CloudSubject `json:"subjects"`
	// Conditional is set if it holds only under a condition, which Leastwise does not evaluate.
	Conditional bool `json:"conditional,omitempty"`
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

// patternedGrant is a CloudBinding without its namespace.
type patternedGrant struct {
	CloudBinding
	namespaces []string
}

func (b CloudBinding) in(namespace string) CloudBinding {
	binding := new(*b.Binding)
	binding.Namespace, binding.Subjects = namespace, slices.Clone(binding.Subjects)
	return CloudBinding{binding, b.Role}
}

func isPattern(namespace string) bool { return strings.Contains(namespace, rbac.Wildcard) }

// matches leaves out a namespace that the grant also names, where it is bound already.
func (g patternedGrant) matches(namespace string) bool {
	return namespace != "" && !slices.Contains(g.namespaces, namespace) &&
		slices.ContainsFunc(g.namespaces, func(pattern string) bool { return rbac.NewGlob(pattern).Matches(namespace) })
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
		binding := &Binding{
			Meta:    Meta{Kind: cloud.bindingKind, Name: grant.Name, Position: grant.Position, Derived: true},
			RoleRef: RoleRef{cloud.roleKind, grant.Role}, Cloud: s.Cloud.Authorizer, Conditional: grant.Conditional,
		}
		for _, bound := range grant.Subjects {
			binding.Subjects = append(binding.Subjects, BoundSubject{Subject: bound.Subject, Position: bound.Position})
		}
		s.bindGrant(grant, CloudBinding{binding, roles[grant.Role]})
	}
}

func (s *Snapshot) bindGrant(grant CloudGrant, model CloudBinding) {
	if len(grant.Namespaces) == 0 {
		s.CloudBindings = append(s.CloudBindings, model)
		return
	}
	names := slices.DeleteFunc(slices.Clone(grant.Namespaces), isPattern)
	if patterns := lists.Filter(grant.Namespaces, isPattern); len(patterns) > 0 {
		patterned := patternedGrant{model, grant.Namespaces}
		s.patterned = append(s.patterned, patterned)
		names = append(names, lists.Filter(s.NamespaceNames(), patterned.matches)...)
		for _, pattern := range patterns {
			if s.Cluster == nil || s.Unlisted("namespaces", "") {
				s.Gaps = append(s.Gaps, diag.GapCloudScope.New(grant.Position,
					"%s grants %s in every namespace that matches %q; only the namespaces in the input or in the question are counted", s.Cloud.Authorizer, grant.Role, pattern))
			}
		}
	}
	slices.Sort(names)
	s.CloudBindings = append(s.CloudBindings, lists.Map(slices.Compact(names), model.in)...)
}

// NamespaceNames returns the names of the Namespaces.
func (s *Snapshot) NamespaceNames() []string {
	return lists.Map(s.Namespaces, func(namespace *Namespace) string { return namespace.Name })
}

// UnboundNamespaces returns those of the names that a pattern of a cloud's grant matches, and that no CloudBinding is in for it.
func (s *Snapshot) UnboundNamespaces(names ...string) []string {
	if len(s.patterned) == 0 {
		return nil
	}
	return lists.Distinct(lists.Filter(names, func(name string) bool {
		return s.Namespace(name) == nil && !slices.Contains(s.moreNamespaces, name) &&
			slices.ContainsFunc(s.patterned, func(grant patternedGrant) bool { return grant.matches(name) })
	}))
}

// WithNamespaces returns a Snapshot in which the cloud's patterns also cover these namespaces. It shares its objects with s.
func (s *Snapshot) WithNamespaces(names ...string) *Snapshot {
	with, names := *s, s.UnboundNamespaces(names...)
	with.moreNamespaces, with.CloudBindings = slices.Concat(s.moreNamespaces, names), slices.Clip(s.CloudBindings)
	for _, grant := range s.patterned {
		with.CloudBindings = append(with.CloudBindings, lists.Map(lists.Filter(names, grant.matches), grant.in)...)
	}
	return &with
}

// HasAllGrantsOf reports whether the authorizer's grants were supplied, and with no gap.
func (s *Snapshot) HasAllGrantsOf(authorizer string) bool {
	return s.Cloud != nil && s.Cloud.Authorizer == authorizer && len(s.Cloud.Gaps) == 0 &&
		!slices.ContainsFunc(s.Gaps, func(gap diag.Gap) bool { return gap.Kind == diag.GapCloudScope || gap.Kind == diag.GapCloudPartial })
}

// MayStandFor reports whether a subject of a cloud's grant may be, or have as a member, whoever has the user name.
func (s *Snapshot) MayStandFor(subject rbac.Subject, username string) bool {
	return subject.Kind == rbac.KindGroup || strings.EqualFold(subject.Name, username) ||
		slices.ContainsFunc(s.Principals, func(p Principal) bool { return p.Subject() == subject && (p.Username == "" || p.canBe(username)) })
}

// workloadSet finds the namespace, if there is one, in Google Cloud's names for many service accounts of clusters.
var workloadSet = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^principalSet://.*\.svc\.id\.goog/(?:namespace/([^/]+)|kubernetes\.cluster/.*|\*)$`)
})

// WorkloadSet reports whether a group of a cloud stands for the service accounts of a namespace or, with "", of all.
func WorkloadSet(group string) (namespace string, isSet bool) {
	if match := workloadSet().FindStringSubmatch(group); match != nil {
		return match[1], true
	}
	return "", false
}
