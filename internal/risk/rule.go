// Package risk finds what is dangerous in a Snapshot. Its rules are records in one table, and it
// ranks each finding by what the bound grant allows.
package risk

import (
	_ "embed" // for the table of rules
	"fmt"
	"slices"
	"strings"
	"sync"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/embedded"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

//go:embed rules.yaml
var rulesYAML []byte

// Rule is one record of the table.
type Rule struct {
	// ID never changes.
	ID    string `yaml:"id"`
	Title string `yaml:"title"`
	// Severity is the usual one, or the worst in Scopes and Named for a rule with Permissions.
	Severity diag.Severity `yaml:"severity"`
	// Ranking says when a finding departs from Severity, for a rule without Permissions.
	Ranking string `yaml:"ranking"`
	// Permissions are those that make the rule fire. A rule with none is about something else.
	Permissions []Pattern `yaml:"permissions"`
	// Scopes ranks a grant of every name, and Named one with resourceNames.
	Scopes Scale `yaml:"scopes"`
	Named  Scale `yaml:"named"`
	// Why and Remedy are plain text, with `code` in backticks.
	Why    string `yaml:"why"`
	Remedy string `yaml:"remedy"`
	// NamespacedRemedy and NamedRemedy replace Remedy for a grant that is that narrow already.
	NamespacedRemedy string `yaml:"namespacedRemedy"`
	NamedRemedy      string `yaml:"namedRemedy"`

	order int
}

// Pattern is any of some verbs on any of some resources.
type Pattern struct {
	Verbs []string `yaml:"verbs"`
	// Resources are written resource[.group][/subresource].
	Resources []string `yaml:"resources"`
	// Namespace and Names say which objects are dangerous. A grant that includes them is ranked
	// as one of every name.
	Namespace string   `yaml:"namespace"`
	Names     []string `yaml:"names"`
	// IfPresent asks for a sign that the named ConfigMap exists: it is in the input, or the role names it.
	IfPresent bool `yaml:"ifPresent"`
	// With must all be granted too: in a scope that overlaps unless they say AnyScope, and without
	// resourceNames unless they say AnyName.
	With     []Pattern `yaml:"with"`
	AnyScope bool      `yaml:"anyScope"`
	AnyName  bool      `yaml:"anyName"`
	// Since and Before bound the Kubernetes versions in which it is dangerous.
	Since  snapshot.Version `yaml:"since"`
	Before snapshot.Version `yaml:"before"`
}

var table = sync.OnceValue(func() []*Rule {
	rules := embedded.Table[*Rule]("rules.yaml", rulesYAML)
	for i, rule := range rules {
		rule.order = i
		rule.Severity = max(rule.Severity, rule.Scopes.worst(), rule.Named.worst())
	}
	return rules
})

// Rules returns the table, most important first. Nothing may change the records.
func Rules() []*Rule { return slices.Clip(table()) }

// Lookup finds a rule by its ID. The error suggests the nearest one.
func Lookup(id string) (*Rule, error) {
	var ids []string
	for _, rule := range table() {
		if strings.EqualFold(rule.ID, id) {
			return rule, nil
		}
		ids = append(ids, rule.ID)
	}
	if near := diag.Closest(id, slices.Values(ids)); near != "" {
		return nil, fmt.Errorf("there is no rule %q; did you mean %s?", id, near)
	}
	return nil, fmt.Errorf("there is no rule %q", id)
}

// The rules that code, not a pattern, makes fire.
const (
	ClusterAdmin          = "cluster-admin"
	PathToClusterAdmin    = "path-to-cluster-admin"
	appliedAsClusterAdmin = "applied-as-cluster-admin"
	tenantLockdown        = "tenant-lockdown"
	forbiddenAccess       = "forbidden-access"
	forbiddenPath         = "forbidden-path"
	wildcardResources     = "wildcard-resources"
	anonymousAccess       = "anonymous-access"
	allAuthenticated      = "all-authenticated"
	allServiceAccounts    = "all-service-accounts"
	defaultAccount        = "default-account"
	nodeWidened           = "node-widened"
	daemonSetToken        = "daemonset-token"
	awsAuthAdmin          = "aws-auth-admin"
	cloudIdentity         = "cloud-identity"
	sharedRole            = "shared-role"
	staticToken           = "static-token"
	widensBuiltInRole     = "widens-built-in-role"
	anyWildcard           = "wildcard"
	missingRole           = "missing-role"
	missingSubject        = "missing-subject"
	deadBinding           = "dead-binding"
	deadRule              = "dead-rule"
	crossedGroups         = "crossed-groups"
)

func ruleFor(id string) *Rule {
	rules := table()
	return rules[slices.IndexFunc(rules, func(rule *Rule) bool { return rule.ID == id })]
}

// Rank is a rule's severity in one scope.
type Rank struct {
	Scope string
	// Severity is for a grant of every name, and Named for one with resourceNames. Zero is no finding.
	Severity diag.Severity
	Named    diag.Severity
}

// Ranks returns the scopes in which a rule with Permissions fires, the widest first.
func (r *Rule) Ranks() []Rank {
	return slices.DeleteFunc([]Rank{
		{"cluster-wide", r.Scopes.Cluster, r.Named.Cluster},
		{"in kube-system", r.Scopes.System, r.Named.System},
		{"in another namespace", r.Scopes.Other, r.Named.Other},
		{"in its own namespace", r.Scopes.Own, r.Named.Own},
	}, func(rank Rank) bool { return rank.Severity == 0 && rank.Named == 0 })
}

// String reads as "get or list on secrets, together with create on pods".
func (p Pattern) String() string {
	text := words.Join(p.Verbs, "or") + " on " + words.Join(p.Resources, "or")
	if len(p.Names) > 0 {
		text += " named " + words.Join(p.Names, "or")
	}
	if p.Namespace != "" {
		text += " in " + p.Namespace
	}
	if p.IfPresent {
		text += ", if that object is in the input or the role names it"
	}
	if p.Since != 0 {
		text += ", from Kubernetes " + p.Since.String()
	}
	if p.Before != 0 {
		text += ", before Kubernetes " + p.Before.String()
	}
	for i, with := range p.With {
		if i == 0 {
			text += ", together with " + with.String()
		} else {
			text += ", and " + with.String()
		}
	}
	return text
}

func (p Pattern) appliesTo(version snapshot.Version) bool {
	return version >= p.Since && (p.Before == 0 || version < p.Before)
}

// permissions expands the pattern.
func (p Pattern) permissions() []rbac.Permission {
	var permissions []rbac.Permission
	for _, target := range p.Resources {
		group, resource := rbac.ParseTarget(target)
		rule := rbac.Rule{Verbs: p.Verbs, APIGroups: []string{group}, Resources: []string{resource}, ResourceNames: p.Names}
		permissions = append(permissions, rule.Permissions(rbac.InNamespace(p.Namespace))...)
	}
	return permissions
}

// Scale is a severity for each scope that a grant can have.
type Scale struct {
	Cluster diag.Severity `yaml:"cluster"`
	// System is for kube-system.
	System diag.Severity `yaml:"system"`
	// Other is for a namespace that is not the subject's own.
	Other diag.Severity `yaml:"other"`
	// Own is for an account's own namespace, and for any that a user or a group is bound in.
	Own diag.Severity `yaml:"own"`
}

func (s Scale) worst() diag.Severity { return max(s.Cluster, s.System, s.Other, s.Own) }
