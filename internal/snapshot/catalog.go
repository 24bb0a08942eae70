package snapshot

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// APIResource is a resource or a subresource that the API server knows.
type APIResource struct {
	Group string `json:"group"`
	// Name is the plural, with "/subresource" for a subresource.
	Name       string   `json:"name"`
	Singular   string   `json:"singular,omitempty"`
	Kind       string   `json:"kind,omitempty"`
	Namespaced bool     `json:"namespaced"`
	ShortNames []string `json:"shortNames,omitempty"`
	Verbs      []string `json:"verbs,omitempty"`
	// Unserved marks a resource that rules may name although discovery does not list it: one
	// that exists only for authorization, or belongs to an API that is off or gone.
	Unserved bool `json:"unserved,omitempty"`
}

// Target writes the resource as resource[.group][/subresource].
func (r APIResource) Target() string {
	return rbac.Permission{Group: r.Group, Resource: r.Name}.Target()
}

type groupResource struct{ group, resource string }

// Catalog knows which resources exist, what they are called and which are namespaced.
type Catalog struct {
	resources map[groupResource]APIResource
	// byAlias holds resources, never subresources, under each lower-case name that they go by.
	byAlias map[string][]APIResource
	// groups tells whether each known group is one of Kubernetes' own.
	groups map[string]bool
}

// newCatalog lets later records replace earlier ones.
func newCatalog(builtIn, extra []APIResource) *Catalog {
	c := &Catalog{resources: map[groupResource]APIResource{}, byAlias: map[string][]APIResource{}, groups: map[string]bool{}}
	for i, resource := range slices.Concat(builtIn, extra) {
		c.resources[groupResource{resource.Group, resource.Name}] = resource
		c.groups[resource.Group] = c.groups[resource.Group] || i < len(builtIn)
	}
	for _, resource := range c.All() {
		if strings.Contains(resource.Name, "/") {
			continue
		}
		aliases := append([]string{resource.Name, resource.Singular, strings.ToLower(resource.Kind)}, resource.ShortNames...)
		slices.Sort(aliases)
		for _, alias := range slices.Compact(aliases) {
			if alias != "" {
				c.byAlias[alias] = append(c.byAlias[alias], resource)
			}
		}
	}
	return c
}

// All returns every resource and subresource, sorted by group and name.
func (c *Catalog) All() []APIResource {
	return slices.SortedFunc(maps.Values(c.resources), func(a, b APIResource) int {
		return cmp.Or(strings.Compare(a.Group, b.Group), strings.Compare(a.Name, b.Name))
	})
}

// Lookup finds a resource or subresource by its exact name.
func (c *Catalog) Lookup(group, resource string) (APIResource, bool) {
	found, ok := c.resources[groupResource{group, resource}]
	return found, ok
}

// ForKind finds the resource that serves a kind.
func (c *Catalog) ForKind(group, kind string) (APIResource, bool) {
	for _, resource := range c.byAlias[strings.ToLower(kind)] {
		if resource.Group == group && resource.Kind == kind {
			return resource, true
		}
	}
	return APIResource{}, false
}

// Called returns the resources that go by a plural, singular, short name or Kind, in any case.
func (c *Catalog) Called(name string) []APIResource { return c.byAlias[strings.ToLower(name)] }

// HasGroup reports whether any resource of the group is known.
func (c *Catalog) HasGroup(group string) bool {
	_, ok := c.groups[group]
	return ok
}

// IsBuiltInGroup reports whether the group is one of Kubernetes' own, all of whose resources are known.
func (c *Catalog) IsBuiltInGroup(group string) bool { return c.groups[group] }

// ClusterScoped reports whether the resource, or the subresource's parent, is known to have no
// namespace. For the group "*" that must hold in every group that has such a resource.
func (c *Catalog) ClusterScoped(group, resource string) bool {
	base, _ := rbac.SplitResource(resource)
	if group != rbac.Wildcard {
		found, ok := c.Lookup(group, base)
		return ok && !found.Namespaced
	}
	named := c.byAlias[base]
	return len(named) > 0 && !slices.ContainsFunc(named, func(r APIResource) bool { return r.Namespaced || r.Name != base })
}

// Inert reports whether no real request can use p, because it confines a cluster-scoped resource
// to a namespace. A request for one Namespace object is the exception: it carries that namespace.
// So does the bind check for a RoleBinding to a ClusterRole.
func (c *Catalog) Inert(p rbac.Permission) bool {
	if p.Scope == rbac.ClusterWide || p.URL != "" || !c.ClusterScoped(p.Group, p.Resource) {
		return false
	}
	switch {
	case p.BaseResource() == "namespaces" && (p.Group == "" || p.Group == rbac.Wildcard):
		onOneObject := slices.Contains([]string{rbac.Wildcard, "get", "update", "patch", "delete"}, p.Verb)
		return !onOneObject || p.Name != "" && rbac.InNamespace(p.Name) != p.Scope
	case p.Resource == "clusterroles":
		return p.Verb != "bind" && p.Verb != rbac.Wildcard
	default:
		return true
	}
}

// Resolved is how a resource that a user typed was understood.
type Resolved struct {
	Group    string
	Resource string // with "/subresource"
	// Known is false if the Catalog does not have the resource. The name is then used as written.
	Known bool
	// Suggestion is a near name for one that is not Known.
	Suggestion string
	// Others are the targets in other groups that the same word could mean.
	Others []string
}

// Resolve reads resource[.version][.group][/subresource], by plural, singular, short name or Kind.
// Like kubectl, it prefers the core group, and then Kubernetes' own.
func (c *Catalog) Resolve(text string) Resolved {
	group, resource := rbac.ParseTarget(text)
	name, _ := rbac.SplitResource(resource)
	// subresource keeps its slash. "pods." names the core group.
	subresource, hasGroup := resource[len(name):], resource != text
	if version, rest, _ := strings.Cut(group, "."); isAPIVersion(version) && !c.HasGroup(group) {
		group = rest
	}
	if group == "core" {
		group = ""
	}
	if name == rbac.Wildcard {
		if !hasGroup {
			group = rbac.Wildcard
		}
		return Resolved{Group: group, Resource: name + subresource, Known: true}
	}
	matches := c.matches(name, group, hasGroup)
	if len(matches) == 0 {
		resolved := Resolved{Group: group, Resource: name + subresource}
		if near := c.Called(cmp.Or(diag.Closest(name, maps.Keys(c.byAlias)), name)); len(near) > 0 {
			resolved.Suggestion = near[0].Target() + subresource
		}
		return resolved
	}
	resolved := Resolved{Group: matches[0].Group, Resource: matches[0].Name + subresource, Known: true}
	for _, other := range matches[1:] {
		if !other.Unserved {
			resolved.Others = append(resolved.Others, other.Target()+subresource)
		}
	}
	if subresource != "" && subresource != "/finalizers" {
		_, resolved.Known = c.Lookup(resolved.Group, resolved.Resource)
		if !resolved.Known {
			resolved.Suggestion = c.nearSubresource(matches[0], subresource[1:])
		}
	}
	return resolved
}

func (c *Catalog) matches(name, group string, hasGroup bool) []APIResource {
	matches := slices.DeleteFunc(slices.Clone(c.Called(name)), func(r APIResource) bool { return hasGroup && r.Group != group })
	rank := func(r APIResource) int {
		switch {
		case r.Group == "":
			return 0
		case r.Unserved:
			return 3
		case c.IsBuiltInGroup(r.Group):
			return 1
		default:
			return 2
		}
	}
	slices.SortStableFunc(matches, func(a, b APIResource) int { return cmp.Compare(rank(a), rank(b)) })
	return matches
}

func (c *Catalog) nearSubresource(parent APIResource, subresource string) string {
	var known []string
	for key := range c.resources {
		if name, ok := strings.CutPrefix(key.resource, parent.Name+"/"); ok && key.group == parent.Group {
			known = append(known, name)
		}
	}
	if near := diag.Closest(subresource, slices.Values(known)); near != "" {
		return parent.Target() + "/" + near
	}
	return ""
}

func isAPIVersion(word string) bool {
	return len(word) > 1 && word[0] == 'v' && word[1] >= '0' && word[1] <= '9'
}
