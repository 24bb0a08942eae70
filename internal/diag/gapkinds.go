package diag

import "slices"

// GapKind is the stable ID of a kind of gap. A stored file may hold one that this version does not know.
type GapKind string

// Area is the part of the input that a kind of gap is about.
type Area string

// The areas, as headings.
const (
	AreaFiles   Area = "Manifests"
	AreaCluster Area = "Live clusters"
	AreaSource  Area = "Go source"
	AreaPaths   Area = "Escalation paths"
	AreaApplied Area = "Applied manifests"
	AreaLog     Area = "Audit logs"
	AreaDenials Area = "Forbidden messages"
)

// GapDescription is one row of the table of kinds.
type GapDescription struct {
	Kind    GapKind
	Area    Area
	Meaning string
	// Remedy is the usual one. It is "" where the user can do nothing.
	Remedy string
	// Unreadable is set where input could not be read, which can change the exit status to 3.
	Unreadable bool
	// Minor is set where the gap keeps no permission, so that a short view lists only one.
	Minor bool
}

// Description returns the kind's row of the table, or an empty row for an unknown kind.
func (k GapKind) Description() GapDescription {
	if i := slices.IndexFunc(GapKinds, func(row GapDescription) bool { return row.Kind == k }); i >= 0 {
		return GapKinds[i]
	}
	return GapDescription{Kind: k}
}

// GapKinds is the table of kinds. docs/reference/gaps.md is generated from it.
var GapKinds = slices.Concat(manifestGaps, clusterGaps, cloudGaps, pathGaps, sourceGaps, appliedGaps, logGaps, denialGaps)
