package sidecheck

import (
	_ "embed"
	"slices"
	"sync"

	"leastwise/internal/embedded"
	"leastwise/internal/rbac"
)

//go:embed checks.yaml
var table []byte

// check is one record. The table explains the fields.
type check struct {
	ID            string `yaml:"id"`
	Reason        string `yaml:"reason"`
	After         []rule `yaml:"after"`
	Except        []rule `yaml:"except"`
	NoSubresource bool   `yaml:"noSubresource"`
	When          Fact   `yaml:"when"`
	Keeps         []rule `yaml:"keeps"`
	Unless        []rule `yaml:"unless"`
	Special       bool   `yaml:"special"`
}

type rule struct {
	rbac.Rule `yaml:",inline"`
	Cluster   bool `yaml:"cluster"`
	// triggers are the permissions of a rule in After.
	triggers []rbac.Permission
}

var checks = sync.OnceValue(func() []check {
	all := embedded.Table[check]("checks.yaml", table)
	for _, c := range all {
		for i := range c.After {
			c.After[i].triggers = c.After[i].Permissions(rbac.ClusterWide)
		}
	}
	return all
})

// causes returns the parts of the request that cause the check, as the server sees them.
func (c check) causes(request rbac.Permission) []rbac.Permission {
	var causes []rbac.Permission
	for _, after := range c.After {
		// A request of unknown kind in a named namespace is not for a cluster-scoped resource.
		if after.Cluster && request.BaseResource() == rbac.Wildcard && request.Scope.Namespace() != "" {
			continue
		}
		for _, trigger := range after.triggers {
			cause, overlap := trigger.Intersect(request)
			if !overlap || c.excepts(cause) || request.Verb == rbac.Wildcard && !slices.Contains(rbac.StandardVerbs, cause.Verb) {
				continue
			}
			if after.Cluster {
				cause.Scope = rbac.ClusterWide
			}
			if cause.Naming().NeedsAnyName() {
				cause.Name = ""
			}
			causes = append(causes, cause)
		}
	}
	return causes
}

func (c check) excepts(request rbac.Permission) bool {
	return c.NoSubresource && request.Subresource() != "" ||
		slices.ContainsFunc(c.Except, func(r rule) bool { return r.Allows(request.Request()) })
}

func (c check) kept(causes []rbac.Permission) Kept {
	return Kept{ID: c.ID, Reason: c.Reason, Permissions: expand(c.Keeps, causes), Unless: expand(c.Unless, causes)}
}

// widest returns what the check keeps for all the requests that can cause it.
func (c check) widest() Kept {
	if len(c.After) == 0 {
		return c.kept([]rbac.Permission{rbac.AllResources})
	}
	var causes []rbac.Permission
	for _, after := range c.After {
		causes = append(causes, after.triggers...)
	}
	return c.kept(causes)
}

func expand(rules []rule, causes []rbac.Permission) []rbac.Permission {
	var permissions []rbac.Permission
	for _, r := range rules {
		for _, cause := range causes {
			if r.Cluster {
				cause.Scope = rbac.ClusterWide
			}
			if !r.onRequest() {
				permissions = append(permissions, r.Permissions(cause.Scope)...)
				continue
			}
			for _, verb := range r.Verbs {
				permissions = append(permissions, cause.WithVerb(verb))
			}
		}
	}
	slices.SortFunc(permissions, rbac.Permission.Compare)
	return slices.Compact(permissions)
}

// onRequest reports whether the rule takes its resource and name from the request.
func (r rule) onRequest() bool { return len(r.Resources) == 0 && len(r.NonResourceURLs) == 0 }
