package diag

// The kinds of gap in the text that "why" reads.
const (
	GapCutDenial   GapKind = "denial-cut-short"
	GapManyDenials GapKind = "denial-limit"
)

var denialGaps = []GapDescription{
	{Kind: GapCutDenial, Area: AreaDenials, Unreadable: true,
		Meaning: "A message starts as a denial does, but it is cut off or its words were changed.",
		Remedy:  "give the whole message; the program's log often has more of it than an event or a status has"},
	{Kind: GapManyDenials, Area: AreaDenials, Unreadable: true,
		Meaning: "A text has more than 10,000 different denials, or the same request for more than 200 objects. The rest were left out.",
		Remedy:  "use --any-name if the objects differ only in their names, or give a part of the text"},
}
