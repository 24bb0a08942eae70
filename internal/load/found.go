package load

import (
	"slices"
	"strconv"

	"leastwise/internal/diag"
	"leastwise/internal/snapshot"
)

// found is what a part of the input held.
type found struct {
	snapshot.Objects
	// count is the number of Kubernetes objects, of any kind.
	count int
	// generated are the objects that have a generateName and no name.
	generated []*snapshot.Meta
	// isSnapshot is set by the header of a snapshot file.
	isSnapshot bool
	// clusters counts the headers that are of a cluster.
	clusters  int
	documents []*Document
	// unreadObjects are gaps that a snapshot file has in its header already.
	unreadObjects []diag.Gap
	// exportedDocuments and exportedGaps are of a cluster's objects. They count only if the input has none of a
	// cluster's bindings. Otherwise, what these objects install is among those.
	exportedDocuments  []*Document
	exportedGaps       []diag.Gap
	hasExportedBinding bool
	// texts are the places of the documents that are plain text, and otherData counts those that are
	// some other program's maps or lists.
	texts     []diag.Position
	otherData int
	// operators and operatorGroups are OLM's.
	operators      []operator
	operatorGroups []operatorGroup
}

func (f *found) add(other *found) {
	f.Append(&other.Objects)
	f.count += other.count
	f.isSnapshot = f.isSnapshot || other.isSnapshot
	f.clusters += other.clusters
	f.generated = append(f.generated, other.generated...)
	f.documents = append(f.documents, other.documents...)
	f.unreadObjects = append(f.unreadObjects, other.unreadObjects...)
	f.exportedDocuments, f.exportedGaps = append(f.exportedDocuments, other.exportedDocuments...), append(f.exportedGaps, other.exportedGaps...)
	f.hasExportedBinding = f.hasExportedBinding || other.hasExportedBinding
	f.texts, f.otherData = append(f.texts, other.texts...), f.otherData+other.otherData
	f.operators, f.operatorGroups = append(f.operators, other.operators...), append(f.operatorGroups, other.operatorGroups...)
}

// countExported treats a cluster's objects like any others, unless the sources have that cluster's bindings too.
func countExported(sources []*source) {
	if slices.ContainsFunc(sources, func(s *source) bool { return s.found.hasExportedBinding }) {
		return
	}
	for _, s := range sources {
		s.found.documents, s.found.Gaps = append(s.found.documents, s.found.exportedDocuments...), append(s.found.Gaps, s.found.exportedGaps...)
	}
}

// gather joins what the sources held, in their order.
func gather(sources []*source) *snapshot.Objects {
	all, built := &found{}, variants{}
	// A kustomization yields each object alone, which parts a snapshot from its header.
	builtFromSnapshot := slices.ContainsFunc(sources, func(s *source) bool { return s.Origin == FromKustomize && s.found.isSnapshot })
	for _, s := range sources {
		if s.found.isSnapshot || builtFromSnapshot && s.Origin == FromKustomize {
			forgetEnvironments(&s.found.Objects)
		}
		if s.Origin != FromKustomize || !built.absorb(s.found, all) {
			all.add(s.found)
		}
	}
	numberGenerated(all.generated)
	all.bindOperators()
	dropUnusedSettings(&all.Objects)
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
