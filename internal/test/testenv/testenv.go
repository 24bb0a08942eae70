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

// Testdata returns a path in the top testdata folder, which holds what several packages' tests read.
func Testdata(t testing.TB, elements ...string) string {
	t.Helper()
	return existing(t, filepath.Join(Root(t), "testdata"), elements)
}

// Corpus returns a path among other projects' manifests and logs, which are not in the repository.
// The test skips unless LEASTWISE_CORPUS names their folder.
func Corpus(t testing.TB, elements ...string) string {
	t.Helper()
	return external(t, "LEASTWISE_CORPUS", "manifests", elements)
}

// Source is like Corpus, for the checkouts in LEASTWISE_SOURCES.
func Source(t testing.TB, elements ...string) string {
	t.Helper()
	return external(t, "LEASTWISE_SOURCES", "source code", elements)
}

// Operator is like Corpus, for the binaries in LEASTWISE_OPERATORS.
func Operator(t testing.TB, name string) string {
	t.Helper()
	return external(t, "LEASTWISE_OPERATORS", "binaries", []string{name})
}

// GitOps returns a path in the folder with a public GitOps repository and copies of its charts.
func GitOps(t testing.TB, elements ...string) string {
	t.Helper()
	return external(t, "LEASTWISE_GITOPS", "GitOps files and charts", elements)
}

func external(t testing.TB, variable, contents string, elements []string) string {
	t.Helper()
	folder := os.Getenv(variable)
	if folder == "" {
		Skip(t, "it needs other projects' %s; see %s in CONTRIBUTING.md", contents, variable)
	}
	return existing(t, folder, elements)
}

func existing(t testing.TB, folder string, elements []string) string {
	t.Helper()
	path := filepath.Join(folder, filepath.Join(elements...))
	if _, err := os.Stat(path); err != nil {
		t.Fatal(err)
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
