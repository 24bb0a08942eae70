package diag

// Status says whether a finding still needs action.
type Status string

// The statuses. Only an Open finding can fail an audit.
const (
	Open     Status = "open"
	Accepted Status = "accepted"
	// InBaseline is a finding that the baseline had already, with a grant at least as large.
	InBaseline Status = "baseline"
)
