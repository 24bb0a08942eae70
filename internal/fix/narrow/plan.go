// Package narrow plans the smallest RBAC that leaves some subjects what they must keep and
// everyone else what they have, and proves that a result does so.
//
// A role that only those subjects use is narrowed in place. From a role that is shared or
// built in, the subject is taken out and given a narrowed copy. What is needed in a few
// namespaces only moves from a ClusterRole to Roles. No binding's roleRef changes, because the
// API server refuses that.
package narrow

import (
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Goal is one subject to narrow.
type Goal struct {
	Subject rbac.Subject
	// Groups are any that it is known to be in beyond those of its kind.
	Groups []string
	// Keep is what it must not lose. Whatever of this it lacks today, it does not get.
	Keep rbac.Set
	// Members are what the members of a group must not lose, through whichever binding. Only Prove reads them.
	Members []Goal
	// Remove takes the subject out of its bindings, whatever they grant.
	Remove bool
}

// Options limit what a plan may touch.
type Options struct {
	// Only lists the resources or URLs whose permissions may change. Empty is all.
	Only Selection
	// FilesOnly leaves alone the objects that were read from a cluster.
	FilesOnly bool
}

// Selection is a list of permissions of which only the group, resource and URL count.
type Selection []rbac.Permission

// Covers reports whether p concerns nothing but selected resources.
func (s Selection) Covers(p rbac.Permission) bool {
	for _, selected := range s {
		selected.Verb = rbac.Wildcard
		// "secrets" in every API group is written to mean Secrets.
		if p.Group == rbac.Wildcard {
			selected.Group = rbac.Wildcard
		}
		if selected.Covers(p) {
			return true
		}
	}
	return len(s) == 0
}

// Touches reports whether p concerns some selected resource, if only through a wildcard.
func (s Selection) Touches(p rbac.Permission) bool {
	for _, selected := range s {
		selected.Verb = rbac.Wildcard
		if selected.Overlaps(p) {
			return true
		}
	}
	return len(s) == 0
}

// Plan is a change to a Snapshot's roles and bindings. Its lists are in a stable order.
type Plan struct {
	Roles    []RoleChange
	Bindings []BindingChange
	Added    []Addition
	// Left says where a subject keeps more than its goal, and why.
	Left []Leftover
	// Offers are built-in roles that could be bound in place of making a part of the plan.
	Offers []Offer
}

// IsEmpty reports whether the plan changes nothing.
func (p *Plan) IsEmpty() bool { return len(p.Roles)+len(p.Bindings)+len(p.Added) == 0 }

// Concerned returns the objects that the plan changes or deletes, or adds others beside.
func (p *Plan) Concerned() []*snapshot.Meta {
	var concerned []*snapshot.Meta
	for _, change := range p.Roles {
		concerned = append(concerned, &change.Role.Meta)
	}
	for _, change := range p.Bindings {
		concerned = append(concerned, &change.Binding.Meta)
	}
	for _, addition := range p.Added {
		concerned = append(concerned, &addition.Origin.Meta)
	}
	return concerned
}

// Deleted returns the objects that must be deleted, bindings first.
func (p *Plan) Deleted() []*snapshot.Meta {
	var deleted []*snapshot.Meta
	for _, change := range p.Bindings {
		if change.Delete {
			deleted = append(deleted, &change.Binding.Meta)
		}
	}
	for _, change := range p.Roles {
		if change.Delete {
			deleted = append(deleted, &change.Role.Meta)
		}
	}
	return deleted
}

// RoleChange rewrites or deletes a role.
type RoleChange struct {
	Role *snapshot.Role
	// Rules holds, for each of Role.Written, the rules that take its place, the most alike first.
	Rules  [][]rbac.Rule
	Delete bool
}

// Changes reports whether the written rule at index i is rewritten or removed.
func (c RoleChange) Changes(i int) bool {
	return len(c.Rules[i]) != 1 || !c.Rules[i][0].Equal(&c.Role.Written[i].Rule)
}

func (c RoleChange) changesAny() bool {
	for i := range c.Rules {
		if c.Changes(i) {
			return true
		}
	}
	return false
}

// BindingChange takes subjects out of a binding.
type BindingChange struct {
	Binding *snapshot.Binding
	Remove  []rbac.Subject
	// Delete is set when nobody is left in it.
	Delete bool
}

// Addition is a new role and its binding, which give a subject part of what another binding did.
type Addition struct {
	Subject rbac.Subject
	Role    *snapshot.Role
	Binding *snapshot.Binding
	// Origin is that other binding, and OriginRole its role.
	Origin     *snapshot.Binding
	OriginRole *snapshot.Role
}

// Leftover is access that a subject does not need but that the plan leaves.
type Leftover struct {
	Subject rbac.Subject
	Binding *snapshot.Binding
	Message string
	Remedy  string
}
