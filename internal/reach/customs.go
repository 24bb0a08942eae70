package reach

import (
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/snapshot"
)

// customIndex finds the objects of controllers that a snapshot keeps.
type customIndex struct {
	all        *snapshot.Snapshot
	byResource map[string][]*snapshot.Custom
}

func indexCustoms(s *snapshot.Snapshot) *customIndex {
	return &customIndex{s, map[string][]*snapshot.Custom{}}
}

// find returns nil if the input lacks the object.
func (c *customIndex) find(kind ObjectKind, ref snapshot.Ref) *snapshot.Custom {
	objects := c.objectsOf(kind)
	if i, found := slices.BinarySearchFunc(objects, ref, func(o *snapshot.Custom, ref snapshot.Ref) int { return o.Ref().Compare(ref) }); found {
		return objects[i]
	}
	return nil
}

// objectsOf returns the objects of a kind that the input has, sorted.
func (c *customIndex) objectsOf(kind ObjectKind) []*snapshot.Custom {
	objects, found := c.byResource[kind.Resource]
	if !found {
		objects = slices.DeleteFunc(slices.Clone(c.all.Customs), func(object *snapshot.Custom) bool { return !kind.describes(object) })
		c.byResource[kind.Resource] = objects
	}
	return objects
}

// knowsAll reports whether objectsOf has every object of a kind in a namespace, or in all for "".
func (c *customIndex) knowsAll(kind ObjectKind, namespace string) bool {
	i := slices.IndexFunc(snapshot.CustomKinds, func(k snapshot.CustomKind) bool { return k.Resource+"."+k.Group == kind.Resource })
	if i < 0 {
		return false
	}
	kept := snapshot.CustomKinds[i]
	if !kept.Optional {
		return true // If these cannot be listed, the whole answer is incomplete.
	}
	unlisted := slices.ContainsFunc(c.all.Gaps, func(gap diag.Gap) bool {
		return gap.Resource == kept.Resource && (namespace == "" || fits(gap.Namespace, namespace))
	})
	// An older snapshot has none of them, and does not say so.
	_, served := c.all.Catalog.Lookup(kept.Group, kept.Resource)
	return !unlisted && (c.all.Cluster == nil || !served || len(c.objectsOf(kind)) > 0)
}
