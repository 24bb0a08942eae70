// Package testenv finds the optional things that tests use, and skips loudly without them.
package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// Root returns the top folder of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			t.Fatal("no go.mod above the working directory")
		}
		dir = filepath.Dir(dir)
	}
}

// Shared returns a path in the corpus of real installs and recordings, which lies in the folder
// that LEASTWISE_SHARED names or else in "shared" beside the checkout. Without it the test skips.
func Shared(t testing.TB, elements ...string) string {
	t.Helper()
	corpus := os.Getenv("LEASTWISE_SHARED")
	if corpus == "" {
		corpus = filepath.Join(Root(t), "..", "shared")
	}
	path := filepath.Join(append([]string{corpus}, elements...)...)
	if _, err := os.Stat(path); err != nil {
		Skip(t, "it needs the corpus file %s; set LEASTWISE_SHARED", filepath.Join(elements...))
	}
	return path
}

// Skip skips the test and says why on standard error, whether or not -v is set.
func Skip(t testing.TB, format string, args ...any) {
	t.Helper()
	reason := fmt.Sprintf(format, args...)
	fmt.Fprintf(os.Stderr, "SKIPPED %s: %s\n", t.Name(), reason)
	t.Skip(reason)
}
