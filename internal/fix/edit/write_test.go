package edit

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"leastwise/internal/load"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// changedFiles makes files that hold "old" and are to hold "new".
func changedFiles(t *testing.T, names ...string) (dir string, files []*File) {
	dir = t.TempDir()
	for _, name := range names {
		path := filepath.Join(dir, name)
		check(t, os.WriteFile(path, []byte("old"), 0o600))
		files = append(files, &File{Stream: load.Stream{Name: path, Text: []byte("new")}, Original: []byte("old"), before: "old", after: "new"})
	}
	return dir, files
}

// contents lists a folder as "name=text", which also shows anything that was left behind.
func contents(t *testing.T, dir string) string {
	entries, err := os.ReadDir(dir)
	check(t, err)
	var listed []string
	for _, entry := range entries {
		text, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		listed = append(listed, entry.Name()+"="+string(text))
	}
	return strings.Join(listed, " ")
}

func TestWriteKeepsLinksAndModes(t *testing.T) {
	dir, files := changedFiles(t, "a", "b")
	target, link := files[0].Name, filepath.Join(dir, "link")
	check(t, os.Chmod(target, 0o751))
	check(t, os.Symlink("a", link))
	files[0].Name, files[1].after = link, "old"
	check(t, Write(t.Context(), files))

	if got := contents(t, dir); got != "a=new b=old link=new" {
		t.Error(got)
	}
	if info, err := os.Stat(target); err != nil || info.Mode().Perm() != 0o751 {
		t.Errorf("the mode is not kept: %v, %v", info, err)
	}
	if _, err := os.Readlink(link); err != nil {
		t.Errorf("the link is not kept: %v", err)
	}
}

func TestFailedWriteChangesNothing(t *testing.T) {
	for _, c := range []struct {
		cause, want string
		spoil       func(path string, cancel func()) error
	}{
		{"permission denied", "a=old b=old", func(path string, _ func()) error { return os.Chmod(path, 0o400) }},
		{"changed since it was read", "a=old b=theirs", func(path string, _ func()) error { return os.WriteFile(path, []byte("theirs"), 0o600) }},
		{"no such file", "a=old", func(path string, _ func()) error { return os.Remove(path) }},
		{"canceled", "a=old b=old", func(_ string, cancel func()) error { cancel(); return nil }},
	} {
		if c.cause == "permission denied" && os.Geteuid() == 0 {
			continue // Nothing is denied to root.
		}
		dir, files := changedFiles(t, "a", "b")
		ctx, cancel := context.WithCancel(t.Context())
		check(t, c.spoil(files[1].Name, cancel))
		if err := Write(ctx, files); err == nil || !strings.Contains(err.Error(), c.cause) || contents(t, dir) != c.want {
			t.Errorf("want %q and %s, got %v and %s", c.cause, c.want, err, contents(t, dir))
		}
		cancel()
	}
}

func TestOneFileIsNotWrittenTwoWays(t *testing.T) {
	dir, files := changedFiles(t, "a")
	twin := *files[0]
	twin.Text = []byte("other")
	if err := Write(t.Context(), append(files, &twin)); err == nil || contents(t, dir) != "a=old" {
		t.Errorf("got %v and %s", err, contents(t, dir))
	}
}

func TestFailureWhileRenamingIsUndone(t *testing.T) {
	dir, files := changedFiles(t, "a", "b")
	staged := []*replacement{{file: files[0]}, {file: files[1]}}
	for _, r := range staged {
		check(t, r.stage())
	}
	check(t, os.Remove(staged[1].next))
	err := commit(staged)
	for _, r := range staged {
		r.discard()
	}
	if got := contents(t, dir); err == nil || got != "a=old b=old" {
		t.Errorf("got %v and %s", err, got)
	}
}
