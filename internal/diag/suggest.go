package diag

import (
	"iter"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Closest returns the candidate that word is most likely a misspelling of, or "" if none is near.
func Closest(word string, candidates iter.Seq[string]) string {
	word = strings.ToLower(word)
	limit := min(len(word)/3+1, 3)
	best, bestDistance := "", limit+1
	for candidate := range candidates {
		if max(len(candidate)-len(word), len(word)-len(candidate)) > limit {
			continue
		}
		distance := levenshtein.ComputeDistance(word, strings.ToLower(candidate))
		if distance < bestDistance || distance == bestDistance && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	return best
}
