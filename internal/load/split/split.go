// Package split cuts a stream of manifests into pieces that parse on their own, so that a List of
// any size is read in little memory and on all cores. It checks no syntax: whatever it does not
// understand ends up in a piece, for the parser to refuse.
package split

import "bytes"

// Part says what a piece holds.
type Part uint8

// A large List comes as its ListHead, some ListItems and its ListTail.
const (
	// Documents are whole documents.
	Documents Part = iota
	// ListHead is a map of the List's fields before its items.
	ListHead
	// ListItems is a list of some of its items.
	ListItems
	// ListTail is a map of its fields after them, or nothing.
	ListTail
)

// Piece is a text that parses on its own. The receiver may keep it.
type Piece struct {
	Part Part
	Text []byte
	// Line is the line of the stream that Text starts on.
	Line   int
	IsJSON bool
}

// PieceBytes is a size that is worth a goroutine and fits a core's cache.
const PieceBytes = 64 << 10

// LooksLikeJSON reports whether a stream starts as JSON objects do, in a list or not.
func LooksLikeJSON(start []byte) bool {
	const space = " \t\r\n"
	rest, found := bytes.CutPrefix(bytes.TrimLeft(start, "["+space), []byte("{"))
	rest = bytes.TrimLeft(rest, space)
	return found && (len(rest) == 0 || rest[0] == '"' || rest[0] == '}')
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }
