package cloud

import (
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// everything is what cluster-admin has.
var everything = []rbac.Rule{
	{APIGroups: []string{rbac.Wildcard}, Resources: []string{rbac.Wildcard}, Verbs: []string{rbac.Wildcard}},
	{NonResourceURLs: []string{rbac.Wildcard}, Verbs: []string{rbac.Wildcard}},
}

// operation is one request, with the name that a cloud's roles have for it.
type operation struct {
	name string
	rbac.Request
}

// selection holds patterns of the names of operations, in which case does not matter.
type selection struct{ allowed, except []rbac.Glob }

func newSelection(allowed, except []string) selection {
	glob := func(pattern string) rbac.Glob { return rbac.NewGlob(strings.ToLower(pattern)) }
	return selection{lists.Map(allowed, glob), lists.Map(except, glob)}
}

func (s selection) has(name string) bool {
	name = strings.ToLower(name)
	matches := func(glob rbac.Glob) bool { return glob.Matches(name) }
	return slices.ContainsFunc(s.allowed, matches) && !slices.ContainsFunc(s.except, matches)
}

// rulesFor returns rules that allow exactly the chosen operations: one for each API group and list of verbs.
func rulesFor(operations []operation, isChosen func(name string) bool) []rbac.Rule {
	var chosen lists.Memo[string, bool]
	byTarget := lists.GroupBy(
		lists.Filter(operations, func(o operation) bool { return chosen.Get(o.name, func() bool { return isChosen(o.name) }) }),
		func(o operation) rbac.Request { return rbac.Request{Group: o.Group, Resource: o.Resource, URL: o.URL} })
	var rules []rbac.Rule
	ruleAt := map[string]int{}
	for _, target := range byTarget.Keys {
		verbs := lists.SortedUnion(lists.Map(byTarget.Items[target], func(o operation) string { return o.Verb }))
		if target.URL != "" {
			rules = append(rules, rbac.Rule{NonResourceURLs: []string{target.URL}, Verbs: verbs})
			continue
		}
		i := lists.Intern(ruleAt, &rules, target.Group+" "+strings.Join(verbs, " "), func() rbac.Rule { return rbac.Rule{APIGroups: []string{target.Group}, Verbs: verbs} })
		rules[i].Resources = append(rules[i].Resources, target.Resource)
	}
	return rules
}

// action is how a cloud names some verbs, for every resource or for those listed.
type action struct {
	Name  string   `yaml:"name"`
	Verbs []string `yaml:"verbs"`
	// Resources have no API group, and may have a subresource or be patterns.
	Resources []string `yaml:"resources"`
}

// appendTo adds the action's operations on a resource. For a subresource, it leaves out the verbs that the server does not serve.
func (a action) appendTo(operations []operation, name string, resource snapshot.APIResource) []operation {
	isSubresource := strings.Contains(resource.Name, "/")
	if !slices.ContainsFunc(a.Resources, func(pattern string) bool {
		return rbac.NewGlob(pattern).Matches(resource.Name) && strings.Contains(pattern, "/") == isSubresource
	}) {
		return operations
	}
	for _, verb := range a.Verbs {
		if len(resource.Verbs) == 0 || slices.Contains(resource.Verbs, verb) || !isSubresource && !resource.Unserved {
			operations = append(operations, operation{name, rbac.Request{Verb: verb, Group: resource.Group, Resource: resource.Name}})
		}
	}
	return operations
}

// noteCustomResources is for a role that allows operations on every custom resource. Only a cluster lists them all.
func (r *result) noteCustomResources(grant snapshot.CloudGrant, target Target) {
	isNoted := slices.ContainsFunc(r.Gaps, func(gap diag.Gap) bool { return gap.Kind == diag.GapCloudScope })
	if target.Snapshot.Cluster == nil && !isNoted {
		r.gap(diag.GapCloudScope.New(grant.Position, "roles such as %s cover every custom resource; only those whose CRDs are in the input are counted", grant.Role))
	}
}
