package split

import (
	"bytes"
	"encoding/binary"
)

// eachByte times a byte is a word with that byte in all eight places.
const eachByte = 0x0101010101010101

// matching sets the lowest bit of each ASCII byte of a word that equals c under the mask, and no other bit.
func matching(word, mask, c uint64) uint64 {
	differing := (word&(eachByte*mask) ^ eachByte*c) + eachByte*0x7F
	return eachByte &^ ((differing | word) >> 7)
}

// skim passes some of the inside of an object, eight bytes at a time. It stops before a word that has a backslash, or
// that might come back to the levels at which a text is cut.
func (s *jsonSplitter) skim() {
	const lookAhead = 1 << 10
	text := s.text[s.at:min(s.at+lookAhead, len(s.text))]
	if backslash := bytes.IndexByte(text, '\\'); backslash >= 0 {
		text = text[:backslash]
	}
	at, depth, openQuotes := 0, s.depth, uint64(0)
	if s.inString {
		openQuotes = 1
	}
	for ; at <= len(text)-8; at += 8 {
		word := binary.LittleEndian.Uint64(text[at : at+8])
		// Times eachByte, each byte becomes the sum of the bytes up to it. In a string, the sum of quotes is odd.
		quotes := (matching(word, 0x7F, '"') ^ openQuotes) * eachByte
		// Bit 1 is set in "[" and "{", and bit 2 in "]" and "}". The other bytes that match have both bits or neither.
		brackets := matching(word, 0x59, 0x59) &^ quotes
		lowest := depth - int((brackets&(word>>2))*eachByte>>56)
		if lowest <= cutDepth {
			break
		}
		depth, openQuotes = lowest+int((brackets&(word>>1))*eachByte>>56), quotes>>56&1
	}
	s.at, s.depth, s.inString = s.at+at, depth, openQuotes != 0
}
