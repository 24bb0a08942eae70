package rbac

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"leastwise/internal/test/seeded"
)

func TestGlobAgreesWithARegularExpression(t *testing.T) {
	seeded.Check(t, func(r *rapid.T) {
		pattern := rapid.StringMatching(`[ab/*]{0,5}`).Draw(r, "pattern")
		text := rapid.StringMatching(`[ab/]{0,5}`).Draw(r, "text")
		want := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*") + "$").MatchString(text)
		if got := NewGlob(pattern).Matches(text); got != want {
			r.Fatalf("got %v, want %v", got, want)
		}
	})
}
