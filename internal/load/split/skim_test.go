package split

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"leastwise/internal/test/seeded"
)

// marksIn returns where advance stops, and at what depth, if the text comes step bytes at a time.
func marksIn(text string, step int) (marks [][2]int) {
	var s jsonSplitter
	for more := range slices.Chunk([]byte(text), step) {
		for s.text = append(s.text, more...); s.advance(); {
			marks = append(marks, [2]int{s.at, s.depth})
		}
	}
	return append(marks, [2]int{s.at, s.depth})
}

// A text that comes a byte at a time is never skimmed.
func checkSkim(t interface{ Fatalf(string, ...any) }, text string, step int) {
	if got, want := marksIn(text, step), marksIn(text, 1); !slices.Equal(got, want) {
		t.Fatalf("%q in steps of %d: got %v, want %v", text, step, got, want)
	}
}

func TestSkimmingFindsTheSameMarks(t *testing.T) {
	parts := rapid.SampledFrom([]string{`"`, `""`, `\`, `\"`, "{", "[[", "}", "]", ",", " ", "a longer word"})
	seeded.Check(t, func(t *rapid.T) {
		for range 20 {
			checkSkim(t, "[[[["+strings.Join(rapid.SliceOfN(parts, 20, 80).Draw(t, "parts"), ""), rapid.IntRange(8, 200).Draw(t, "step"))
		}
	})
	for c := range 256 {
		for before := range 16 {
			checkSkim(t, "[[[[[["+strings.Repeat(" ", before)+string([]byte{byte(c)})+`        "a",]]]]]],`, 100)
		}
	}
}
