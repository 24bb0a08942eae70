// Package words writes counts, lists and permissions in English.
package words

import (
	"fmt"
	"slices"
	"strings"
)

// Count reads as "1 binding" or "3 bindings". Give the plural if it is not the noun plus s.
func Count(n int, noun string, plural ...string) string {
	switch {
	case n == 1:
	case len(plural) > 0:
		noun = plural[0]
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Join reads as "a, b or c".
func Join(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// Few reads as "a, b and 7 more". It names one item over the limit, rather than say "1 more".
func Few(items []string, limit int) string {
	if len(items) > limit+1 {
		items = append(slices.Clip(items[:limit]), fmt.Sprintf("%d more", len(items)-limit))
	}
	return Join(items, "and")
}

// Sentence gives a clause that starts with a plain word a capital and a full stop.
func Sentence(clause string) string { return strings.ToUpper(clause[:1]) + clause[1:] + "." }
