package rbac

import (
	"encoding/json"
	"iter"
	"slices"
	"strings"
	"unique"

	"leastwise/internal/lists"
)

// Set is an immutable set of requests, held as sorted permissions of which none covers another.
// Verbs, groups, resources, names and namespaces are open-ended, so only a wildcard covers a
// wildcard. That makes the form canonical: two Sets allow the same requests only if they are Equal.
// The zero Set is empty.
//
// Areas with the same permissions share them, so an operation costs about one step for each area, plus
// the size of the smaller operand and of the result for each area that differs from the others.
type Set struct {
	// parts are sorted by area, and none is empty.
	parts []part
}

type part struct {
	area  Scope
	block *block
}

func (p part) place(member *Permission) Permission {
	if p.area == NonResource {
		return *member
	}
	return member.In(p.area)
}

// NewSet returns the union of the permissions.
func NewSet(permissions ...Permission) Set {
	all := slices.Clone(permissions)
	members := make([]*Permission, len(all))
	for i := range all {
		if members[i] = &all[i]; strings.HasSuffix(all[i].URL, "**") {
			all[i].URL = strings.TrimRight(all[i].URL, Wildcard) + Wildcard
		}
	}
	slices.SortFunc(members, func(a, b *Permission) int { return a.Area().Compare(b.Area()) })
	var parts []part
	for len(members) > 0 {
		area, end := members[0].Area(), 0
		for ; end < len(members) && members[end].Area() == area; end++ {
			members[end].Scope = ClusterWide
		}
		parts, members = append(parts, part{area, newBlock(members[:end:end])}), members[end:]
	}
	return canonical(parts)
}

// canonical takes out of sorted parts what the cluster-wide part covers, and those that are then empty.
func canonical(parts []part) Set {
	wide := Set{parts}.at(ClusterWide)
	for i, p := range parts {
		if isNamespaced(p.area) {
			parts[i].block = p.block.without(wide)
		}
	}
	return Set{slices.DeleteFunc(parts, func(p part) bool { return p.block == nil })}
}

func isNamespaced(area Scope) bool { return area != ClusterWide && area != NonResource }

func (s Set) at(area Scope) *block {
	if i, found := slices.BinarySearchFunc(s.parts, area, func(p part, area Scope) int { return p.area.Compare(area) }); found {
		return s.parts[i].block
	}
	return nil
}

// above returns the cluster-wide block for an area that it covers.
func (s Set) above(area Scope) *block {
	if isNamespaced(area) && len(s.parts) > 0 && s.parts[0].area == ClusterWide {
		return s.parts[0].block
	}
	return nil
}

// mapped leaves out the parts that become empty.
func (s Set) mapped(change func(part) *block) []part {
	var parts []part
	for _, p := range s.parts {
		if changed := change(p); changed != nil {
			parts = append(parts, part{p.area, changed})
		}
	}
	return parts
}

// Len is the number of permissions in the canonical form.
func (s Set) Len() int {
	total := 0
	for _, p := range s.parts {
		total += p.block.size()
	}
	return total
}

// IsEmpty reports whether s allows nothing.
func (s Set) IsEmpty() bool { return len(s.parts) == 0 }

// All yields the permissions in order.
func (s Set) All() iter.Seq[Permission] {
	return func(yield func(Permission) bool) {
		for _, p := range s.parts {
			for _, member := range p.block.members {
				if !yield(p.place(member)) {
					return
				}
			}
		}
	}
}

// Slice returns the permissions in order, or nil if there are none.
func (s Set) Slice() []Permission {
	return slices.AppendSeq(slices.Grow[[]Permission](nil, s.Len()), s.All())
}

// MarshalJSON writes a list of permissions.
func (s Set) MarshalJSON() ([]byte, error) {
	return json.Marshal(lists.Map(s.Slice(), Permission.Fields))
}

// UnmarshalJSON reads a list of permissions.
func (s *Set) UnmarshalJSON(data []byte) error {
	var permissions []Permission
	err := json.Unmarshal(data, &permissions)
	*s = NewSet(permissions...)
	return err
}

// Areas returns those in which s has permissions, in order.
func (s Set) Areas() []Scope { return lists.Map(s.parts, func(p part) Scope { return p.area }) }

// Chunks yields the permissions of at most so many areas at a time, in order.
func (s Set) Chunks(areas int) iter.Seq[Set] {
	return func(yield func(Set) bool) {
		for parts := range slices.Chunk(s.parts, areas) {
			if !yield(Set{parts}) {
				return
			}
		}
	}
}

// At returns the permissions of exactly one area.
func (s Set) At(area Scope) Set {
	if found := s.at(area); found != nil {
		return Set{[]part{{area, found}}}
	}
	return Set{}
}

// In returns what a binding in the scope grants of the permissions, wherever they are now. Only a
// cluster-wide binding grants URLs.
func (s Set) In(scope Scope) Set {
	if len(s.parts) == 1 && s.parts[0].area != NonResource {
		return Set{[]part{{scope, s.parts[0].block}}}
	}
	var blocks []*block
	seen := map[*block]bool{}
	for _, p := range s.parts {
		if p.area != NonResource && !seen[p.block] {
			seen[p.block], blocks = true, append(blocks, p.block)
		}
	}
	var parts []part
	if len(blocks) > 0 {
		parts = append(parts, part{scope, unionOf(blocks)})
	}
	if urls := s.at(NonResource); urls != nil && scope == ClusterWide {
		parts = append(parts, part{NonResource, urls})
	}
	return Set{parts}
}

// Shape is equal for two Sets if they become Equal when their namespaces are renamed in order.
func (s Set) Shape() lists.Key {
	var shape lists.Key
	for _, p := range s.parts {
		shape = shape.With(partKey{p.block.content(), Scope{kind: p.area.kind}})
	}
	return shape
}

// KeyFor identifies a Set that was worked out for a binding in the scope. It is the same for the bindings of
// other namespaces that have the same result there. For a cluster-wide binding, the namespaces' names count.
func (s Set) KeyFor(scope Scope) lists.Key {
	var key lists.Key
	for _, p := range s.parts {
		area := p.area
		if area == scope && !p.block.hasName(area.namespace) {
			area.namespace = ""
		}
		key = key.With(partKey{p.block.content(), area})
	}
	return key
}

type partKey struct {
	content unique.Handle[string]
	area    Scope
}

// Contains reports whether s allows every request that p does.
func (s Set) Contains(p Permission) bool {
	area, member := p.Area(), p.In(ClusterWide)
	return s.at(area).covers(&member) || s.above(area).covers(&member)
}

// ContainsAll reports whether s allows every request that other does.
func (s Set) ContainsAll(other Set) bool {
	return !slices.ContainsFunc(other.parts, func(p part) bool { return s.uncovered(p) != nil })
}

func (s Set) uncovered(p part) *block { return p.block.without(s.at(p.area)).without(s.above(p.area)) }

// reaching returns the parts that can overlap a permission in an area.
func (s Set) reaching(area Scope) []part {
	if area == ClusterWide {
		if last := len(s.parts) - 1; last >= 0 && s.parts[last].area == NonResource {
			return s.parts[:last]
		}
		return s.parts
	}
	return []part{{area, s.above(area)}, {area, s.at(area)}}
}

// Overlaps reports whether s allows any request that p does.
func (s Set) Overlaps(p Permission) bool {
	member := p.In(ClusterWide)
	var previous *block
	for _, part := range s.reaching(p.Area()) {
		if part.block != previous && part.block.overlaps(&member) {
			return true
		}
		previous = part.block
	}
	return false
}

// Within returns the requests that both s and p allow.
func (s Set) Within(p Permission) Set {
	member := new(p.In(ClusterWide))
	var parts []part
	var previous, both *block
	for _, reached := range s.reaching(p.Area()) {
		if reached.block != previous {
			previous, both = reached.block, newBlock(reached.block.appendOverlaps(nil, member))
		}
		parts = append(parts, part{reached.area, both})
	}
	return joined(parts)
}

// Equal reports whether both allow the same requests.
func (s Set) Equal(other Set) bool {
	return slices.EqualFunc(s.parts, other.parts, func(a, b part) bool { return a.area == b.area && a.block.equal(b.block) })
}

// Union returns the requests that either allows.
func (s Set) Union(other Set) Set { return Union(s, other) }

// Union returns the requests that any of the Sets allows.
func Union(sets ...Set) Set {
	var parts []part
	for _, s := range sets {
		parts = append(parts, s.parts...)
	}
	return joined(parts)
}

// joined takes parts in any order, with any area more than once.
func joined(parts []part) Set {
	parts = slices.DeleteFunc(parts, func(p part) bool { return p.block == nil })
	slices.SortStableFunc(parts, func(a, b part) int { return a.area.Compare(b.area) })
	merged := parts[:0]
	var blocks []*block
	for i, p := range parts {
		if blocks = append(blocks, p.block); i+1 == len(parts) || parts[i+1].area != p.area {
			merged, blocks = append(merged, part{p.area, unionOf(blocks)}), blocks[:0]
		}
	}
	return canonical(merged)
}

// Intersect returns the requests that both allow.
func (s Set) Intersect(other Set) Set {
	if len(s.parts) > len(other.parts) {
		s, other = other, s
	}
	parts := s.mapped(func(p part) *block {
		return p.block.intersect(other.at(p.area)).union(p.block.intersect(other.above(p.area)))
	})
	if s.at(ClusterWide) != nil {
		parts = append(parts, other.mapped(func(p part) *block { return p.block.intersect(s.above(p.area)) })...)
	}
	return joined(parts)
}

// Difference returns the permissions of s that other does not wholly cover. RBAC cannot say
// "all but", so a permission that is partly covered stays whole: the result errs on the large side,
// and is empty exactly when other contains s.
func (s Set) Difference(other Set) Set {
	if other.IsEmpty() {
		return s
	}
	return Set{s.mapped(other.uncovered)}
}

// Filter returns the permissions that keep accepts. It asks about each; see NewFilter for a large Set.
func (s Set) Filter(keep func(Permission) bool) Set {
	return Set{s.mapped(func(p part) *block {
		return p.block.filter(func(member *Permission) bool { return keep(p.place(member)) })
	})}
}

// NamesFor returns the objects for which s allows p, which names none.
func (s Set) NamesFor(p Permission) []string {
	if p.Name != "" {
		return nil
	}
	var names []string
	area, member := p.Area(), p.In(ClusterWide)
	for _, b := range [...]*block{s.at(area), s.above(area)} {
		b.eachCandidate(&member, true, func(candidate *Permission) bool {
			granted := *candidate
			if granted.Name = ""; candidate.PlainName() != "" && granted.Covers(member) {
				names = append(names, candidate.Name)
			}
			return true
		})
	}
	slices.Sort(names)
	return slices.Compact(names)
}
