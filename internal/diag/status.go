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

// Origin says who made a grant.
type Origin string

// The origins.
const (
	// Own is what the cluster's owner made, and whatever is not known to be something else.
	Own Origin = "own"
	// AddOn is what came with software from another author.
	AddOn Origin = "addon"
	// Provider is what came with the cluster, from its cloud or its distribution.
	Provider Origin = "provider"
)

// Disruption says how much a piece of advice might break.
type Disruption string

// The disruptions, the least first.
const (
	// LittleDisruption leaves every subject the access that it is known to use.
	LittleDisruption Disruption = "low"
	// TakesAccess takes access from a subject, or stops pods from starting.
	TakesAccess Disruption = "high"
	// BreaksAddOn takes away access that an add-on came with.
	BreaksAddOn Disruption = "breaks-addon"
)
