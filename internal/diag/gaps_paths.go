package diag

var pathGaps = []GapDescription{}
