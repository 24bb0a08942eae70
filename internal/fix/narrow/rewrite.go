package narrow

import (
	"cmp"
	"slices"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
)

// rewrite returns rules that grant exactly kept, which is part of what the rule grants. They keep
// the rule's order of verbs and resources, and the one that has most in common with it is first.
func rewrite(rule rbac.Rule, kept []rbac.Permission) []rbac.Rule {
	if len(kept) == 0 && len(rule.Permissions(rbac.ClusterWide)) > 0 {
		return nil
	}
	if rbac.NewSet(kept...).Equal(rbac.NewSet(rule.Permissions(rbac.ClusterWide)...)) {
		return []rbac.Rule{rule}
	}
	// An API group that is listed beside "*" stays, since it says which resource is meant.
	explicit := rbac.NewSet(slices.DeleteFunc(slices.Clone(kept), func(p rbac.Permission) bool { return p.Group == rbac.Wildcard })...)
	rules := joinGroups(append(explicit.Rules(), rbac.NewSet(kept...).Difference(explicit).Rules()...))
	for i := range rules {
		for field, original := range fields(&rule) {
			orderLike(*fields(&rules[i])[field], *original)
		}
	}
	slices.SortStableFunc(rules, func(a, b rbac.Rule) int { return cmp.Compare(similarity(b, rule), similarity(a, rule)) })
	return rules
}

func fields(rule *rbac.Rule) [5]*[]string {
	return [...]*[]string{&rule.APIGroups, &rule.Resources, &rule.ResourceNames, &rule.NonResourceURLs, &rule.Verbs}
}

// joinGroups joins rules that differ only in their API group, as "apps" and "extensions" often do.
func joinGroups(rules []rbac.Rule) []rbac.Rule {
	var joined []rbac.Rule
	for _, rule := range rules {
		i := slices.IndexFunc(joined, func(other rbac.Rule) bool {
			other.APIGroups = rule.APIGroups
			return other.Equal(&rule)
		})
		if i < 0 {
			joined = append(joined, rule)
		} else {
			joined[i].APIGroups = append(joined[i].APIGroups, rule.APIGroups...)
		}
	}
	return joined
}

// orderLike sorts values as the model has them, with those that it lacks last.
func orderLike(values, model []string) {
	fromEnd := make(map[string]int, len(model))
	for i, value := range slices.Backward(model) {
		fromEnd[value] = len(model) - i
	}
	slices.SortStableFunc(values, func(a, b string) int { return cmp.Compare(fromEnd[b], fromEnd[a]) })
}

func similarity(rule, model rbac.Rule) int {
	shared := 0
	for field, values := range fields(&rule) {
		inModel := lists.SetOf(*fields(&model)[field])
		for _, value := range *values {
			if inModel[value] {
				shared++
			}
		}
	}
	return shared
}
