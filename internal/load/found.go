package load

import (
	"slices"
	"strconv"

	"leastwise/internal/snapshot"
)

// found is what a part of the input held.
type found struct {
	snapshot.Objects
	// count is the number of Kubernetes objects, of any kind.
	count int
	// generated are the objects that have a generateName and no name.
	generated []*snapshot.Meta
}

func (f *found) add(other *found) {
	f.Append(&other.Objects)
	f.count += other.count
	f.generated = append(f.generated, other.generated...)
}

// gather joins what the sources held, in their order.
func gather(sources []*source) *snapshot.Objects {
	all, built := &found{}, variants{}
	for _, s := range sources {
		if s.Origin != FromKustomize || !built.absorb(s.found, all) {
			all.add(s.found)
		}
	}
	numberGenerated(all.generated)
	return &all.Objects
}

// numberGenerated tells apart objects with one generateName, as "migrate-*" and "migrate-*2",
// since each would be created.
func numberGenerated(generated []*snapshot.Meta) {
	slices.SortStableFunc(generated, func(a, b *snapshot.Meta) int { return a.Position.Compare(b.Position) })
	seen := map[string]int{}
	for _, meta := range generated {
		title := meta.Title()
		seen[title]++
		if seen[title] > 1 {
			meta.Name += strconv.Itoa(seen[title])
		}
	}
}

// markLive marks objects as a cluster's. It has accepted them, so nothing is left to warn of.
func markLive(o *snapshot.Objects) {
	o.Warnings = nil
	for meta := range o.Metas() {
		meta.Live = true
	}
}
