package config

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/risk"
)

func (r *reader) invariants(node *yaml.Node) []risk.Invariant {
	named := map[string]bool{}
	return each(r, node, func(item *yaml.Node) risk.Invariant {
		invariant := r.invariant(item)
		if named[invariant.Name] {
			r.fail(item, "two invariants are named %q", invariant.Name)
		}
		named[invariant.Name] = true
		return invariant
	})
}

func (r *reader) invariant(node *yaml.Node) risk.Invariant {
	v := risk.Invariant{Position: r.at(node)}
	var hasOnly, hasReach bool
	r.fields(node, "an invariant", fields{
		"name":     func(n *yaml.Node) { v.Name = r.word(n) },
		"severity": func(n *yaml.Node) { v.Severity = parsed(r, n, diag.ParseSeverity) },
		"only":     func(n *yaml.Node) { v.Only, hasOnly = each(r, n, r.subjectPattern), true },
		"never":    func(n *yaml.Node) { v.Never = each(r, n, r.subjectPattern) },
		"can":      func(n *yaml.Node) { v.Can = r.access(n) },
		"reach":    func(n *yaml.Node) { v.Reach, hasReach = parsed(r, n, reach.ParseTarget), true },
	}, "name")
	if hasOnly == (len(v.Never) > 0) {
		r.fail(node, `an invariant needs either "only" or "never", with a list of subjects`).advise(`"only: []" means that no subject is allowed`)
	}
	if hasReach == (v.Can != nil) {
		r.fail(node, `an invariant needs either "can" or "reach"`)
	}
	return v
}

func (r *reader) access(node *yaml.Node) *risk.Access {
	a := &risk.Access{}
	r.fields(node, "can", fields{
		"verbs":      func(n *yaml.Node) { a.Verbs = each(r, n, func(n *yaml.Node) string { return parsed(r, n, parseVerb) }) },
		"resources":  func(n *yaml.Node) { a.Resources = each(r, n, r.word) },
		"namespaces": func(n *yaml.Node) { a.Namespaces = each(r, n, r.literal) },
		"names":      func(n *yaml.Node) { a.Names = each(r, n, r.literal) },
	})
	if len(a.Verbs) == 0 || len(a.Resources) == 0 {
		r.fail(node, `"can" needs verbs and resources`)
	}
	r.spendProduct(node, a.Verbs, a.Resources, a.Namespaces, a.Names)
	return a
}

// literal refuses what looks like a pattern. It would match nothing, so the invariant would always pass.
func (r *reader) literal(node *yaml.Node) string {
	word := r.word(node)
	if strings.Contains(word, rbac.Wildcard) {
		r.fail(node, "%q is a pattern, but patterns are allowed only for subjects", word).advise("list the names, or remove the key to match any value")
	}
	return word
}

// parseVerb accepts custom verbs, but not a mistyped standard verb, with which the invariant would always
// pass.
func parseVerb(verb string) (string, error) {
	if verb == rbac.Wildcard || slices.Contains(slices.Concat(rbac.ResourceVerbs, rbac.URLVerbs), verb) {
		return verb, nil
	}
	meant := map[string]string{"read": "get, list, watch", "write": "create, update, patch, delete", "": "get"}[strings.ToLower(verb)]
	if meant == "" {
		meant = diag.Closest(verb, slices.Values(rbac.StandardVerbs))
	}
	if meant != "" {
		return "", fmt.Errorf("%q is not a verb; did you mean %s?", verb, meant)
	}
	return verb, nil
}
