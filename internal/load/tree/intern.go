package tree

import (
	"encoding/binary"
	"slices"
)

// interner stores once the words, and the lists and maps of words, that objects repeat. It remembers the latest for each hash.
type interner struct {
	texts        [1 << 12]string
	lists        [1 << 10][]string
	dictionaries [1 << 8]struct {
		pairs []string
		texts map[string]string
	}
}

func (in *interner) text(text []byte) string {
	slot := &in.texts[quickHash(text)%uint32(len(in.texts))]
	if *slot != string(text) {
		*slot = string(text)
	}
	return *slot
}

// list does not keep its argument.
func (in *interner) list(texts []string, hash uint32) []string {
	slot := &in.lists[hash%uint32(len(in.lists))]
	if !slices.Equal(*slot, texts) {
		*slot = slices.Clip(slices.Clone(texts))
	}
	return *slot
}

// dictionary takes keys and values in turn. It does not keep its argument.
func (in *interner) dictionary(pairs []string, hash uint32) map[string]string {
	slot := &in.dictionaries[hash%uint32(len(in.dictionaries))]
	if !slices.Equal(slot.pairs, pairs) {
		slot.pairs, slot.texts = append(slot.pairs[:0], pairs...), make(map[string]string, len(pairs)/2)
		for pair := range slices.Chunk(slot.pairs, 2) {
			slot.texts[pair[0]] = pair[1]
		}
	}
	return slot.texts
}

// quickHash looks at three words of a text at most. A collision costs only a second copy.
func quickHash(text []byte) uint32 {
	const scramble = 0x9E3779B97F4A7C15
	hash := uint64(len(text))
	if last := len(text) - 8; last >= 0 {
		for _, at := range [...]int{0, last / 2, last} {
			hash = (hash ^ binary.LittleEndian.Uint64(text[at:])) * scramble
			hash ^= hash >> 32
		}
	} else {
		for _, c := range text {
			hash = hash<<8 | uint64(c)
		}
	}
	return uint32(hash * scramble >> 40)
}
