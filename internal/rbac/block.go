package rbac

import (
	"slices"
	"sort"
	"strings"
)

// A block is the part of a Set in one area. Its members have no scope, so that all the namespaces which
// bind one role share one block. They are sorted, and none covers another. The empty block is nil.
type block struct {
	members []*Permission
	memo    memo
}

func (b *block) size() int {
	if b == nil {
		return 0
	}
	return len(b.members)
}

// sortedBlock takes members that are in order already.
func sortedBlock(members []*Permission) *block {
	if len(members) == 0 {
		return nil
	}
	return &block{members: members}
}

func compareMembers(a, b *Permission) int { return a.Compare(*b) }

func sameMember(a, b *Permission) bool { return a == b || *a == *b }

// newBlock takes any members, and keeps the list.
func newBlock(members []*Permission) *block {
	slices.SortFunc(members, compareMembers)
	all := sortedBlock(slices.CompactFunc(members, sameMember))
	// Only a wildcard covers a permission that has no name.
	hasWildcard := slices.ContainsFunc(members[:all.size()], func(p *Permission) bool { return p.HasWildcard() })
	return all.filter(func(p *Permission) bool {
		return !hasWildcard && p.Name == "" || all.eachCovering(p, func(member *Permission) bool { return member == p })
	})
}

// filter returns b itself if it keeps every member.
func (b *block) filter(keep func(*Permission) bool) *block {
	if b == nil {
		return nil
	}
	first := slices.IndexFunc(b.members, func(p *Permission) bool { return !keep(p) })
	if first < 0 {
		return b
	}
	kept := slices.Clone(b.members[:first])
	for _, p := range b.members[first+1:] {
		if keep(p) {
			kept = append(kept, p)
		}
	}
	return sortedBlock(kept)
}

// A level is one of the fields by which members are sorted, and so a level of the index.
type level struct {
	of func(*Permission) string
	// wider returns the values that cover a value, with itself. isPattern reports whether it covers others.
	wider     func(value string) [3]string
	isPattern func(value string) bool
}

var levels = [...]level{
	{func(p *Permission) string { return p.Group }, func(group string) [3]string { return [3]string{group, Wildcard, Wildcard} },
		func(group string) bool { return group == Wildcard }},
	{func(p *Permission) string { return p.Resource }, widerResources,
		func(resource string) bool { return strings.HasPrefix(resource, Wildcard) }},
	{func(p *Permission) string { return p.Name }, func(name string) [3]string { return [3]string{name} },
		func(name string) bool { return name == "" }},
}

func widerResources(resource string) [3]string {
	if _, subresource := SplitResource(resource); subresource != "" {
		return [3]string{resource, Wildcard, "*/" + subresource}
	}
	return [3]string{resource, Wildcard, Wildcard}
}

// withValue returns the run of members that have a value, in members that are sorted by it.
func withValue(members []*Permission, of func(*Permission) string, value string) []*Permission {
	start := sort.Search(len(members), func(i int) bool { return of(members[i]) >= value })
	if members = members[start:]; len(members) == 0 || of(members[0]) != value {
		return nil
	}
	return members[:sort.Search(len(members), func(i int) bool { return of(members[i]) != value })]
}

// fewMembers is how many members are quicker to scan than to search.
const fewMembers = 8

// search visits the members that might cover p and, with narrower, also those that might be a part of it.
// It may visit a member twice, and returns false as soon as visit does.
func search(members []*Permission, depth int, p *Permission, narrower bool, visit func(*Permission) bool) bool {
	if depth == len(levels) || len(members) <= fewMembers {
		return !slices.ContainsFunc(members, func(member *Permission) bool { return !visit(member) })
	}
	l := &levels[depth]
	if narrower && l.isPattern(l.of(p)) {
		for len(members) > 0 {
			run := withValue(members, l.of, l.of(members[0]))
			if !search(run, depth+1, p, narrower, visit) {
				return false
			}
			members = members[len(run):]
		}
		return true
	}
	values := l.wider(l.of(p))
	for i, value := range values {
		if !slices.Contains(values[:i], value) && !search(withValue(members, l.of, value), depth+1, p, narrower, visit) {
			return false
		}
	}
	return true
}

func (b *block) eachCandidate(p *Permission, narrower bool, visit func(*Permission) bool) bool {
	switch {
	case b == nil:
		return true
	case p.URL == "":
		return search(b.members, 0, p, narrower, visit)
	default:
		return searchURLs(b.members, p, narrower, visit)
	}
}

// searchURLs is search for members with URLs. The patterns that cover a URL are its beginnings with a wildcard.
func searchURLs(members []*Permission, p *Permission, narrower bool, visit func(*Permission) bool) bool {
	stem := strings.TrimRight(p.URL, Wildcard)
	for length := 0; length <= len(stem) && len(members) > fewMembers; length++ {
		members = withValue(members, func(member *Permission) string { return member.URL[:min(length, len(member.URL))] }, stem[:length])
		if !search(withValue(members, urlOf, stem[:length]+Wildcard), len(levels), p, narrower, visit) {
			return false
		}
		if length == len(stem) && (!narrower || stem == p.URL) {
			members = withValue(members, urlOf, p.URL)
		}
	}
	return search(members, len(levels), p, narrower, visit)
}

func urlOf(p *Permission) string { return p.URL }

func (b *block) eachCovering(p *Permission, visit func(*Permission) bool) bool {
	return b.eachCandidate(p, false, func(member *Permission) bool { return !member.Covers(*p) || visit(member) })
}

func (b *block) covers(p *Permission) bool {
	return !b.eachCovering(p, func(*Permission) bool { return false })
}

func (b *block) overlaps(p *Permission) bool {
	return !b.eachCandidate(p, true, func(member *Permission) bool { return !member.Overlaps(*p) })
}

func (b *block) equal(other *block) bool {
	return b == other || b != nil && other != nil && slices.EqualFunc(b.members, other.members, sameMember)
}

// appendOverlaps adds what p has in common with each member.
func (b *block) appendOverlaps(both []*Permission, p *Permission) []*Permission {
	b.eachCandidate(p, true, func(member *Permission) bool {
		switch overlap, ok := member.Intersect(*p); {
		case !ok:
		case overlap == *member:
			both = append(both, member)
		case overlap == *p:
			both = append(both, p)
		default:
			both = append(both, new(overlap))
		}
		return true
	})
	return both
}

func (b *block) intersect(other *block) *block {
	switch {
	case b == nil || other == nil:
		return nil
	case b == other:
		return b
	case b.size() < other.size():
		return other.intersect(b)
	}
	return remember(intersection, b, other, func() *block {
		var members []*Permission
		for _, p := range other.members {
			members = b.appendOverlaps(members, p)
		}
		both := newBlock(members)
		for _, operand := range [...]*block{b, other} {
			if both.equal(operand) {
				return operand
			}
		}
		return both
	})
}

// without returns the members that other does not cover.
func (b *block) without(other *block) *block {
	switch {
	case b == other:
		return nil
	case b == nil || other == nil:
		return b
	}
	return remember(difference, b, other, func() *block {
		if b.size() <= other.size() {
			return b.filter(func(p *Permission) bool { return !other.covers(p) })
		}
		covered := map[*Permission]bool{}
		for _, p := range other.members {
			b.eachCandidate(p, true, func(member *Permission) bool {
				if p.Covers(*member) {
					covered[member] = true
				}
				return true
			})
		}
		if len(covered) == 0 {
			return b
		}
		return b.filter(func(p *Permission) bool { return !covered[p] })
	})
}

func (b *block) union(other *block) *block {
	if b.size() < other.size() {
		return other.union(b)
	}
	added := other.without(b)
	if added == nil {
		return b
	}
	return remember(union, b, other, func() *block {
		kept := b.without(added)
		if kept == nil {
			return added
		}
		members, rest := make([]*Permission, 0, kept.size()+added.size()), kept.members
		for _, p := range added.members {
			before, _ := slices.BinarySearchFunc(rest, p, compareMembers)
			members, rest = append(append(members, rest[:before]...), p), rest[before:]
		}
		return sortedBlock(append(members, rest...))
	})
}

// unionOf joins by halves, so that no member is copied once for each block.
func unionOf(blocks []*block) *block {
	switch len(blocks) {
	case 0:
		return nil
	case 1:
		return blocks[0]
	default:
		return unionOf(blocks[:len(blocks)/2]).union(unionOf(blocks[len(blocks)/2:]))
	}
}
