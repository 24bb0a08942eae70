package report

import (
	"slices"

	"leastwise/internal/needs"
	"leastwise/internal/snapshot"
)

// Needs is the result of needs, and also the saved form that --needs reads.
type Needs struct {
	Header
	needs.Saved
	// Missed are logged requests that the analysis of the subject's source did not foresee.
	Missed []needs.Record `json:"missed"`
}

// NewNeeds takes a merged profile, and the Snapshot that it was matched to, which may be nil.
func NewNeeds(s *snapshot.Snapshot, profile needs.Profile, missed []needs.Need) *Needs {
	return &Needs{
		Header: NewHeader(s, slices.Concat(profile.Gaps, profile.Limits())...),
		Saved:  profile.Saved(),
		Missed: needs.Records(missed),
	}
}
