package reach

import (
	"slices"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// resourceIndex finds the resources that a rule names. It holds no subresources.
type resourceIndex struct {
	all []snapshot.APIResource
	// places lists each resource under its group and name, and under the wildcards for those.
	places map[[2]string][]int
}

func indexResources(all []snapshot.APIResource) resourceIndex {
	x := resourceIndex{all, map[[2]string][]int{}}
	for i, r := range all {
		for _, key := range [][2]string{{r.Group, r.Name}, {r.Group, rbac.Wildcard}, {rbac.Wildcard, r.Name}, {rbac.Wildcard, rbac.Wildcard}} {
			x.places[key] = append(x.places[key], i)
		}
	}
	return x
}

// namedBy keeps the order of all.
func (x resourceIndex) namedBy(rule *rbac.Rule) []snapshot.APIResource {
	var places []int
	for _, group := range rule.APIGroups {
		for _, name := range rule.Resources {
			places = append(places, x.places[[2]string{group, name}]...)
		}
	}
	slices.Sort(places)
	return lists.Map(slices.Compact(places), func(i int) snapshot.APIResource { return x.all[i] })
}
