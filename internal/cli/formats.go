package cli

import (
	"os"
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

func sarifWriter() sarif.Writer {
	dir, _ := os.Getwd() // Without it, an absolute path stays absolute.
	return sarif.Writer{Version: buildVersion(), Dir: dir}
}

// names says what the input is, for a report that will be read far from its command line.
func (f *inputFlags) names() []string {
	names := lists.Map(slices.Concat(f.files, f.kustomizations), textfile.Name)
	if f.usesCluster() {
		names = append(names, "the live cluster")
	}
	return names
}
