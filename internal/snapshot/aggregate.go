package snapshot

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"leastwise/internal/diag"
)

// aggregate gives each aggregating ClusterRole the rules that the controller would.
func (s *Snapshot) aggregate() {
	clusterRoles := InNamespace(s.Roles, "")
	selected := map[*Role][]*Role{}
	for _, role := range clusterRoles {
		if len(role.Aggregation) > 0 {
			selected[role] = s.selectedBy(role, clusterRoles)
		}
	}
	reached := make(map[*Role][]*Role, len(selected))
	for role := range selected {
		reached[role] = reach(role, selected)
		role.Sources = reached[role]
	}
	// The controller overwrites a role's own rules only once it has others to put there. In a
	// cycle it may first have copied them elsewhere, from where they come back; assume that it has.
	keepsOwn := map[*Role]bool{}
	for _, role := range clusterRoles {
		keepsOwn[role] = slices.Contains(reached[role], role) ||
			!slices.ContainsFunc(reached[role], func(source *Role) bool { return len(source.Written) > 0 })
	}
	settled := !slices.ContainsFunc(clusterRoles, func(role *Role) bool { return !role.Live })
	for role, sources := range reached {
		var rules []Rule
		for _, source := range append([]*Role{role}, sources...) {
			if keepsOwn[source] {
				rules = append(rules, source.Written...)
			}
		}
		rules = distinctRules(rules)
		if settled {
			role.Rules = attributed(role.Written, rules)
			continue
		}
		role.Rules = rules
		if slices.Contains(sources, role) && len(role.Written) > 0 {
			s.Gaps = append(s.Gaps, diag.GapAggregationCycle.New(role.Position,
				"%s is in an aggregation cycle, where timing decides which rules stay; Leastwise assumes that all of the rules stay", role.Title()))
		}
	}
}

func (s *Snapshot) selectedBy(role *Role, clusterRoles []*Role) []*Role {
	var selected []*Role
	for i := range role.Aggregation {
		selector, err := metav1.LabelSelectorAsSelector(&role.Aggregation[i])
		if err != nil {
			s.Warnings = append(s.Warnings, diag.Warnf(role.Position, "%s has a selector that the API server refuses: %v", role.Title(), err))
			continue
		}
		for _, other := range clusterRoles {
			if other != role && selector.Matches(labels.Set(other.Labels)) {
				selected = append(selected, other)
			}
		}
	}
	return selected
}

// reach returns the roles that start selects, directly or not. It holds start only in a cycle.
func reach(start *Role, selected map[*Role][]*Role) []*Role {
	seen := map[*Role]bool{}
	queue := []*Role{start}
	for i := 0; i < len(queue); i++ {
		for _, next := range selected[queue[i]] {
			if !seen[next] {
				seen[next] = true
				queue = append(queue, next)
			}
		}
	}
	return queue[1:]
}

func distinctRules(rules []Rule) []Rule {
	seen := map[string]bool{}
	return slices.DeleteFunc(rules, func(rule Rule) bool {
		key := rule.Key()
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// attributed keeps the rules that a cluster stores, which are what it enforces, and says where each came from.
func attributed(stored, computed []Rule) []Rule {
	origin := make(map[string]Rule, len(computed))
	for _, rule := range computed {
		origin[rule.Key()] = rule
	}
	rules := slices.Clone(stored)
	for i, rule := range rules {
		if source, ok := origin[rule.Key()]; ok {
			rules[i] = source
		}
	}
	return rules
}
