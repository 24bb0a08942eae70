package diag

import (
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/bmatcuk/doublestar/v4"
)

// GapAcceptance says that the user knows what is behind a gap, so that the gap does not change the exit status.
type GapAcceptance struct {
	Kind GapKind
	// File is a pattern for the gap's file, and Message is a part of its message. "" matches any.
	File, Message string
	Reason        string
	At            Position
	used          atomic.Bool
}

// GapAcceptances are the acceptances of a configuration.
type GapAcceptances []*GapAcceptance

// Apply accepts the gaps that match, in place.
func (acceptances GapAcceptances) Apply(gaps []Gap) {
	for i := range gaps {
		for _, a := range acceptances {
			if gap := &gaps[i]; a.matches(gap) {
				gap.Unreadable, gap.Accepted = false, a.Reason
				a.used.Store(true)
			}
		}
	}
}

func (a *GapAcceptance) matches(gap *Gap) bool {
	if gap.Kind != a.Kind || !strings.Contains(gap.Message, a.Message) {
		return false
	}
	if a.File == "" {
		return true
	}
	// The absolute paths are compared from where they part, since a folder above may look like a pattern.
	pattern, _ := filepath.Abs(a.File)
	file, _ := filepath.Abs(gap.File)
	patternParts, fileParts := strings.Split(filepath.ToSlash(pattern), "/"), strings.Split(filepath.ToSlash(file), "/")
	for len(patternParts) > 1 && len(fileParts) > 1 && patternParts[0] == fileParts[0] {
		patternParts, fileParts = patternParts[1:], fileParts[1:]
	}
	matched, _ := doublestar.Match(strings.Join(patternParts, "/"), strings.Join(fileParts, "/"))
	return gap.File != "" && (matched || pattern == file)
}

// Unused warns of the acceptances that have accepted nothing so far.
func (acceptances GapAcceptances) Unused() (warnings []Warning) {
	for _, a := range acceptances {
		if !a.used.Load() {
			warnings = append(warnings, Warnf(a.At, "no %s gap matches this acceptance", a.Kind))
		}
	}
	return warnings
}
