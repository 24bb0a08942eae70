package rbac

import "strings"

// Glob is a pattern in which "*" matches any run of characters, split at its stars. RBAC itself
// has no such patterns; Leastwise's own files use them.
type Glob []string

// NewGlob reads a pattern. Every text is one.
func NewGlob(pattern string) Glob { return strings.Split(pattern, Wildcard) }

// Matches reports whether the whole text fits the pattern.
func (g Glob) Matches(text string) bool {
	rest, ok := strings.CutPrefix(text, g[0])
	if !ok || len(g) == 1 {
		return ok && rest == ""
	}
	for _, part := range g[1 : len(g)-1] {
		if _, rest, ok = strings.Cut(rest, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, g[len(g)-1])
}

func (g Glob) String() string { return strings.Join(g, Wildcard) }
