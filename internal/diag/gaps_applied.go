package diag

var appliedGaps = []GapDescription{}
