package answer

import (
	"slices"
	"strings"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report/inventory"
	"leastwise/internal/snapshot"
)

// newResources lists the catalogue's resources, each with its subresources.
func newResources(catalog *snapshot.Catalog) []inventory.Resource {
	all, subresources := catalog.All(), map[[2]string][]string{}
	for _, r := range all {
		if base, subresource := rbac.SplitResource(r.Name); subresource != "" {
			key := [2]string{r.Group, base}
			subresources[key] = append(subresources[key], subresource)
		}
	}
	all = lists.Filter(all, func(r snapshot.APIResource) bool { return !strings.Contains(r.Name, "/") })
	return lists.Map(all, func(r snapshot.APIResource) inventory.Resource {
		aliases := lists.Filter(append([]string{r.Singular, strings.ToLower(r.Kind)}, r.ShortNames...), func(alias string) bool { return alias != "" })
		resource := inventory.Resource{Group: r.Group, Name: r.Name, Aliases: slices.Compact(aliases),
			Subresources: subresources[[2]string{r.Group, r.Name}], Unserved: r.Unserved, ClusterScoped: !r.Namespaced}
		if resource.ClusterScoped {
			resource.VerbsInNamespace = lists.Filter(rbac.ResourceVerbs, func(verb string) bool {
				return !catalog.Inert(rbac.Permission{Verb: verb, Group: r.Group, Resource: r.Name, Scope: rbac.RunTimeNamespace})
			})
		}
		return resource
	})
}
