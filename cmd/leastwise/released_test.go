package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"
)

// recordRelease is not -update, because only a release's own binary may say what it promised.
var recordRelease = flag.String("record", "", "`RELEASE=BINARY`: write testdata/released/RELEASE/recorded from that release's binary")

// release is a folder of testdata/released, which is named after a git revision.
type release struct {
	name, dir string
	recording bool
}

// facts are lines that are true of a version, under headings. A later version may only add to them.
type facts map[string]map[string]bool

// TestReleased holds this version to what each release promised. See testdata/released/README.md.
func TestReleased(t *testing.T) {
	if *recordRelease != "" {
		name, binary, _ := strings.Cut(*recordRelease, "=")
		putOnPath(t, binary)
		t.Run(name, release{name, filepath.Join("testdata", "released", name), true}.test)
		return
	}
	for _, scripts := range mustGlob(t, "testdata", "released", "*", "scripts") {
		dir := filepath.Dir(scripts)
		t.Run(filepath.Base(dir), release{filepath.Base(dir), dir, false}.test)
	}
}

func (r release) test(t *testing.T) {
	t.Run("commands", r.testCommands)
	t.Run("reference", r.testReference)
	t.Run("action", r.testAction)
	t.Run("scripts", r.testScripts)
}

func (r release) testAction(t *testing.T) {
	var declared struct {
		Inputs map[string]struct {
			Default  string
			Required bool
		}
		Outputs map[string]any
	}
	if err := yaml.Unmarshal(r.checkoutFile(t, "action.yml"), &declared); err != nil {
		t.Fatal(err)
	}
	found := facts{}
	for name, input := range declared.Inputs {
		found.add("inputs", fmt.Sprintf("%s default %q", name, input.Default))
		if !input.Required {
			found.add("inputs", name+" optional")
		}
	}
	for name := range declared.Outputs {
		found.add("outputs", name)
	}
	r.require(t, "action", found)
}

// putOnPath makes a binary the leastwise that the test runs.
func putOnPath(t *testing.T, binary string) {
	t.Helper()
	if _, err := os.Stat(binary); err != nil || !filepath.IsAbs(binary) {
		t.Fatalf("-record takes RELEASE=BINARY, with the absolute path of a binary; got %q", *recordRelease)
	}
	dir := t.TempDir()
	if err := os.Symlink(binary, filepath.Join(dir, "leastwise")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func mustGlob(t *testing.T, pattern ...string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(pattern...))
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", filepath.Join(pattern...), err)
	}
	return paths
}

// checkoutFile reads a file of the version that is running: the release's own while recording.
func (r release) checkoutFile(t *testing.T, path string) []byte {
	t.Helper()
	if !r.recording {
		return readFile(t, filepath.Join("..", "..", path))
	}
	content, err := exec.CommandContext(t.Context(), "git", "show", r.name+":"+path).Output()
	if err != nil {
		t.Fatalf("git show %s:%s: %v", r.name, path, err)
	}
	return content
}

func (r release) recordPath(name string) string {
	return filepath.Join(r.dir, "recorded", name+".txt")
}

func (r release) recorded(t *testing.T, name string) facts {
	t.Helper()
	promised := facts{}
	for _, section := range txtar.Parse(readFile(t, r.recordPath(name))).Files {
		for line := range strings.Lines(string(section.Data)) {
			promised.add(section.Name, strings.TrimSpace(line))
		}
	}
	return promised
}

// require fails for each recorded fact that was not found. While recording, it saves the facts.
func (r release) require(t *testing.T, name string, found facts) {
	t.Helper()
	if r.recording {
		r.save(t, name, found)
		return
	}
	for heading, promised := range r.recorded(t, name) {
		r.reportLost(t, heading, lostFacts(promised, found[heading]))
	}
}

func (r release) reportLost(t *testing.T, heading string, lost []string) {
	t.Helper()
	if len(lost) > 0 {
		t.Errorf("%s: release %s promised this, which is gone or changed:\n%s", heading, r.name, strings.Join(lost, "\n"))
	}
}

func (r release) save(t *testing.T, name string, found facts) {
	t.Helper()
	if t.Failed() {
		return
	}
	archive := &txtar.Archive{Comment: []byte("Recorded from release " + r.name + ". Do not edit.\n")}
	for _, heading := range slices.Sorted(maps.Keys(found)) {
		lines := strings.Join(slices.Sorted(maps.Keys(found[heading])), "\n")
		archive.Files = append(archive.Files, txtar.File{Name: heading, Data: []byte(lines)})
	}
	if err := os.MkdirAll(filepath.Dir(r.recordPath(name)), 0o750); err != nil {
		t.Fatal(err)
	}
	writeFile(t, r.recordPath(name), txtar.Format(archive))
}

func (f facts) add(heading, line string) {
	if f[heading] == nil {
		f[heading] = map[string]bool{}
	}
	f[heading][line] = true
}

func lostFacts(promised, found map[string]bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(promised)), func(line string) bool { return found[line] })
}
