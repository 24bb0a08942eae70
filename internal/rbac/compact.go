package rbac

import "leastwise/internal/lists"

// Rules writes s as few rules that grant exactly s, leaving namespaces aside: call it on the
// permissions of one scope.
func (s Set) Rules() []Rule {
	var rules []Rule
	for p := range s.All() {
		rule := Rule{Verbs: []string{p.Verb}}
		if p.URL != "" {
			rule.NonResourceURLs = []string{p.URL}
		} else {
			rule.APIGroups, rule.Resources = []string{p.Group}, []string{p.Resource}
		}
		if p.Name != "" {
			rule.ResourceNames = []string{p.PlainName()}
		}
		rules = append(rules, rule)
	}
	rules = mergeOn(rules, func(r *Rule) *[]string { return &r.Verbs })
	rules = mergeOn(rules, func(r *Rule) *[]string { return &r.ResourceNames })
	rules = mergeOn(rules, func(r *Rule) *[]string { return &r.Resources })
	return mergeOn(rules, func(r *Rule) *[]string { return &r.NonResourceURLs })
}

// mergeOn joins rules that differ in one field only. An empty field means "all" or "not this
// kind of rule", so it never joins a filled one.
func mergeOn(rules []Rule, field func(*Rule) *[]string) []Rule {
	var merged []Rule
	index := map[string]int{}
	for _, rule := range rules {
		values := *field(&rule)
		if len(values) == 0 {
			merged = append(merged, rule)
			continue
		}
		rest := rule
		*field(&rest) = nil
		key := rest.Key()
		i, seen := index[key]
		if !seen {
			index[key] = len(merged)
			merged = append(merged, rule)
			continue
		}
		*field(&merged[i]) = append(*field(&merged[i]), values...)
	}
	for i := range merged {
		*field(&merged[i]) = lists.Distinct(*field(&merged[i]))
	}
	return merged
}
