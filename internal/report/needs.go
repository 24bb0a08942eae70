package report

import (
	"leastwise/internal/needs"
)

// Needs is the result of needs, and also the saved form that --needs reads.
type Needs struct {
	Header
	needs.Saved
	// Missed are logged requests that the analysis of the subject's source did not foresee.
	Missed []needs.Record `json:"missed"`
}
