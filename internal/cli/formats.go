package cli

import (
	"os"
	"path/filepath"
	"slices"

	"leastwise/internal/lists"
	"leastwise/internal/report/sarif"
	"leastwise/internal/textfile"
)

// The formats that only some commands have.
const (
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

// names says what the input is, for a report that will be read far from its command line.
func (f *inputFlags) names() []string {
	names := lists.Map(slices.Concat(f.files, f.kustomizations), textfile.Name)
	if f.usesCluster() {
		names = append(names, "the live cluster")
	}
	return names
}
