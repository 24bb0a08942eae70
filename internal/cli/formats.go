package cli

import (
	"os"
	"path/filepath"

	"leastwise/internal/report/sarif"
)

// The formats that only some commands have.
const (
	formatCSV     = "csv"
	formatSARIF   = "sarif"
	formatHTML    = "html"
	formatDOT     = "dot"
	formatMermaid = "mermaid"
)

func (inv *invocation) sarifWriter() sarif.Writer {
	dir, _ := os.Getwd() // Without it, an absolute path stays absolute.
	return sarif.Writer{Version: buildVersion(), Dir: dir, Root: repositoryTop(dir, inv.getenv("GITHUB_WORKSPACE"))}
}

// repositoryTop returns the checkout that a folder is in, or else the folder. A workspace need not have a .git.
func repositoryTop(dir, workspace string) string {
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Stat(filepath.Join(top, ".git")); err == nil || top == workspace {
			return top
		}
	}
	return dir
}
