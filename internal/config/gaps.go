package config

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"leastwise/internal/diag"
)

func (r *reader) gapAcceptance(node *yaml.Node) *diag.GapAcceptance {
	a := &diag.GapAcceptance{At: r.at(node)}
	r.fields(node, "an accepted gap", fields{
		"kind":    func(n *yaml.Node) { a.Kind = parsed(r, n, parseGapKind) },
		"file":    func(n *yaml.Node) { a.File = r.path(n) },
		"message": func(n *yaml.Node) { a.Message = strings.TrimSpace(r.text(n)) },
		"reason":  func(n *yaml.Node) { a.Reason = r.reason(n) },
	}, "kind", "reason")
	if a.File == "" && a.Message == "" {
		r.fail(node, "an accepted gap needs a file or a message").advise("without one, it would accept every later gap of its kind too")
	}
	return a
}

// parseGapKind refuses the gaps in evidence, because accepting one would let fix remove a permission.
func parseGapKind(text string) (diag.GapKind, error) {
	var kinds []string
	for _, row := range diag.GapKinds {
		if row.Unreadable && (row.Area == diag.AreaFiles || row.Area == diag.AreaCluster) {
			kinds = append(kinds, string(row.Kind))
		}
	}
	if !slices.Contains(kinds, text) {
		return "", fmt.Errorf("%q is not a kind of gap that can be accepted: choose one of %s", text, strings.Join(kinds, ", "))
	}
	return diag.GapKind(text), nil
}
