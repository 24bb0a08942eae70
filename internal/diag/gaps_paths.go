package diag

// GapUnknownController is the kind of gap for a controller that no record describes.
const GapUnknownController GapKind = "unknown-controller"

var pathGaps = []GapDescription{
	{Kind: GapUnknownController, Area: AreaPaths, Minor: true,
		Meaning: "A subject can write a custom resource that a more powerful service account watches. The controller may act for that subject in a way that Leastwise does not know.",
		Remedy:  "describe the controller with --operators; docs/escalation-paths.md has the format"},
}
