// Package split cuts a stream of manifests into pieces that parse on their own, so that a List of
// any size is read in little memory and on all cores. It checks no syntax: whatever it does not
// understand ends up in a piece, for the parser to refuse.
package split

import (
	"bytes"
	"sync"
)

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

// usualPieceBytes leaves room for the object that takes a piece past PieceBytes.
const usualPieceBytes = PieceBytes + PieceBytes/2

// spareTexts holds a *[]byte for each text that was released.
var spareTexts sync.Pool

// newText returns a copy of a text, with a suffix.
func newText(text []byte, suffix string) []byte {
	var room []byte
	// A small text may be kept, and must not hold on to much more than itself.
	if size := len(text) + len(suffix); size < PieceBytes/2 || size > usualPieceBytes {
		room = make([]byte, 0, size)
	} else if spare, found := spareTexts.Get().(*[]byte); found {
		room = (*spare)[:0]
	} else {
		room = make([]byte, 0, usualPieceBytes)
	}
	return append(append(room, text...), suffix...)
}

// Release takes the Text from the piece, and lets a later piece use its memory.
func (p *Piece) Release() {
	if cap(p.Text) == usualPieceBytes {
		spareTexts.Put(new(p.Text))
	}
	p.Text = nil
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
