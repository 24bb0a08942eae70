package report

import (
	"leastwise/internal/needs"
)

// Needs is the result of needs, and also the saved form that --needs reads.
type Needs struct {
	Header
	needs.Saved
	// Missed are requests that are in an audit log, but that were not found in the subject's Go source.
	Missed []needs.Record `json:"missed"`
}
