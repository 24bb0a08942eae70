package tree

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"leastwise/internal/test/seeded"
)

// checkJSONScanner fails unless the scanner gives the library's nodes, and reads every map and list that the library does.
func checkJSONScanner(t interface{ Fatalf(string, ...any) }, text string) {
	nodesBy := func(read func(*jsonReader) error) (nodes []node, failure string) {
		err := new(Parser).readJSON([]byte(text), 1, func(v Value) error {
			nodes = append(nodes, v.p.nodes...)
			return nil
		}, read)
		return nodes, fmt.Sprint(err)
	}
	want, wantFailure := nodesBy((*jsonReader).decode)
	got, failure := nodesBy(func(r *jsonReader) error {
		if r.scan() {
			return nil
		}
		err := r.decode()
		if err == nil && r.nodes[0].kind >= List {
			t.Fatalf("the scanner gave up on %q", text)
		}
		return err
	})
	if !slices.Equal(got, want) || failure != wantFailure {
		t.Fatalf("%q\nscanner: %v, %s\nlibrary: %v, %s", text, got, failure, want, wantFailure)
	}
}

func TestJSONScannerAgreesWithLibraryOnDamagedText(t *testing.T) {
	const whole = `{"a": [1, -2.5e+3, 0, true, false, null, {}, [ ]],` + "\r\n\t" + `"a longer key":{"b\u00e9":"é, \"quoted\" \\", "":""}}` + "\n" + `["x"]`
	insertions := rapid.SampledFrom([]string{
		"", "", `"`, `\`, `\u`, `\ud83d`, `\n`, ",", ":", "{", "}", "[", "]", "0", "7", "-", "+", ".", "e", "null", " ", "\n", "\x00", "\x1f", "\x7f", "\xff", "é", "!", "#",
	})
	seeded.Check(t, func(t *rapid.T) {
		for range 50 {
			text := whole
			for range rapid.IntRange(0, 2).Draw(t, "changes") {
				at := int(rapid.Uint32().Draw(t, "at")) % len(text)
				text = text[:at] + insertions.Draw(t, "insertion") + text[at+rapid.IntRange(0, 1).Draw(t, "removed"):]
			}
			checkJSONScanner(t, text)
		}
	})
	for end := range len(whole) {
		checkJSONScanner(t, whole[:end])
	}
}

func TestJSONScannerAgreesWithLibraryOnEveryByteInAString(t *testing.T) {
	for c := range 256 {
		for before := range 10 {
			checkJSONScanner(t, `["`+strings.Repeat("a", before)+string([]byte{byte(c)})+`", "and some more"]`)
		}
	}
}
