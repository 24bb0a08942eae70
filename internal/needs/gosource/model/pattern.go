package model

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"leastwise/internal/rbac"
)

// Pattern matches names: "*" is any text, and "{a,b}" is either word.
type Pattern struct {
	// alternatives hold the pattern with its braces multiplied out.
	alternatives []rbac.Glob
}

// UnmarshalYAML reads a pattern from a string.
func (p *Pattern) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return errorAt(node, "a pattern is a string; quote one that starts with * or {")
	}
	for _, text := range expandBraces(node.Value) {
		if strings.ContainsAny(text, "{}") {
			return errorAt(node, "unbalanced braces in %q; inside [ ], quote a pattern that has them", node.Value)
		}
		p.alternatives = append(p.alternatives, rbac.NewGlob(text))
	}
	return nil
}

func expandBraces(text string) []string {
	before, rest, opened := strings.Cut(text, "{")
	choices, after, closed := strings.Cut(rest, "}")
	if !opened || !closed {
		return []string{text}
	}
	var all []string
	for choice := range strings.SplitSeq(choices, ",") {
		all = append(all, expandBraces(before+strings.TrimSpace(choice)+after)...)
	}
	return all
}

// Matches reports whether any of the patterns matches the whole name.
func Matches(patterns []Pattern, name string) bool {
	return slices.ContainsFunc(patterns, func(p Pattern) bool {
		return slices.ContainsFunc(p.alternatives, func(glob rbac.Glob) bool { return glob.Matches(name) })
	})
}

// longestMatch returns the length of the longest alternative that matches, or 0.
func longestMatch(patterns []Pattern, name string) int {
	longest := 0
	for _, p := range patterns {
		for _, glob := range p.alternatives {
			if glob.Matches(name) {
				longest = max(longest, len(glob.String()))
			}
		}
	}
	return longest
}
