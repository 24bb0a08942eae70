package reach

import (
	"regexp"
	"slices"
	"strings"

	globs "github.com/gobwas/glob"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
)

// matcher is a compiled pattern. One that is not valid matches nothing.
type matcher func(string) bool

// globMatcher matches as Argo CD does, where "*" also spans slashes.
func globMatcher(pattern string) matcher {
	if pattern == rbac.Wildcard || !strings.ContainsAny(pattern, `*?[{\`) {
		return func(value string) bool { return pattern == rbac.Wildcard || pattern == value }
	}
	compiled, err := globs.Compile(pattern)
	return func(value string) bool {
		// The library compiles some broken patterns, such as "a{", and panics when it uses them.
		defer func() { _ = recover() }()
		return err == nil && compiled.Match(value)
	}
}

// namespaceMatcher reads a list of namespaces, in which a pattern between slashes is a regular expression.
func namespaceMatcher(patterns []string) matcher {
	matchers := lists.Map(patterns, func(pattern string) matcher {
		if len(pattern) <= 2 || !strings.HasPrefix(pattern, "/") || !strings.HasSuffix(pattern, "/") {
			return globMatcher(pattern)
		}
		compiled, err := regexp.Compile(pattern[1 : len(pattern)-1])
		return func(value string) bool { return err == nil && compiled.MatchString(value) }
	})
	return func(namespace string) bool {
		return slices.ContainsFunc(matchers, func(matches matcher) bool { return matches(namespace) })
	}
}
