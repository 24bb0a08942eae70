// Package testenv finds the data and programs that tests use.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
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

// Program returns the path of the first of the names that is on PATH. Without one it calls Missing.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, "it needs %s on PATH", names[0])
	return ""
}

// Missing skips a test that this machine cannot run. Under CI=true it fails the test.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf(format, args...)
	}
	Skip(t, format, args...)
}

// Skip skips the test and says why on standard error. go test hides that for a package that passes,
// unless -v is set or it runs in that package's folder with no package named.
func Skip(t testing.TB, format string, args ...any) {
	t.Helper()
	reason := fmt.Sprintf(format, args...)
	fmt.Fprintf(os.Stderr, "SKIPPED %s: %s\n", t.Name(), reason)
	t.Skip(reason)
}
