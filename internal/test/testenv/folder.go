package testenv

import (
	"os"
	"testing"

	"golang.org/x/tools/txtar"
)

// InFolderWith moves the test into a new folder that holds the files of a txtar archive.
func InFolderWith(t *testing.T, archive string) {
	t.Helper()
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", files); err != nil {
		t.Fatal(err)
	}
}
