package rbac

import (
	"sync"
	"unique"
)

// A memo holds what was worked out from a block, which makes the next namespace or subject that has the
// same role cost a lookup. It changes no result.
type memo struct {
	once    sync.Once
	content unique.Handle[string]
	names   map[string]bool

	lock    sync.Mutex
	results map[question]*block
}

type operation uint8

const (
	intersection operation = iota
	difference
	union
	rewriting
)

// question is an operation, with all its operands but the block that remembers the answer.
type question struct {
	operation operation
	other     unique.Handle[string]
	reversed  bool
	rewrite   *Rewrite
	area      Scope
}

const (
	// worthRemembering is the size from which a block's results are kept, and mostRemembered how many of them.
	worthRemembering = 8
	mostRemembered   = 256
)

// content is equal for equal blocks.
func (b *block) content() unique.Handle[string] {
	if b == nil {
		return unique.Handle[string]{}
	}
	b.memo.once.Do(func() {
		var key []byte
		for _, p := range b.members {
			key = appendKey(key, p.Verb, p.Group, p.Resource, p.Name, p.URL)
			if p.Name != "" {
				if b.memo.names == nil {
					b.memo.names = map[string]bool{}
				}
				b.memo.names[p.Name] = true
			}
		}
		b.memo.content = unique.Make(string(key))
	})
	return b.memo.content
}

func (b *block) hasName(name string) bool {
	b.content()
	return b.memo.names[name]
}

// remember keeps the result in the larger block.
func remember(op operation, first, second *block, compute func() *block) *block {
	larger, smaller := first, second
	if first.size() < second.size() {
		larger, smaller = second, first
	}
	if larger.size() < worthRemembering {
		return compute()
	}
	return larger.memo.answer(question{operation: op, other: smaller.content(), reversed: larger != first}, compute)
}

func (m *memo) answer(q question, compute func() *block) *block {
	m.lock.Lock()
	result, known := m.results[q]
	m.lock.Unlock()
	if known {
		return result
	}
	result = compute()
	m.lock.Lock()
	defer m.lock.Unlock()
	if m.results == nil || len(m.results) >= mostRemembered {
		m.results = map[question]*block{}
	}
	m.results[q] = result
	return result
}

// Rewrite replaces each permission of a Set, once for all the namespaces and Sets that have the same permissions.
type Rewrite struct {
	replace func(Permission) []Permission
}

// NewRewrite takes a function whose results stay in the permission's area. It must treat all namespaces
// alike, except for the one that is also the permission's Name.
func NewRewrite(replace func(Permission) []Permission) *Rewrite { return &Rewrite{replace} }

// NewFilter is the Rewrite that keeps some permissions as they are.
func NewFilter(keep func(Permission) bool) *Rewrite {
	return NewRewrite(func(p Permission) []Permission {
		if keep(p) {
			return []Permission{p}
		}
		return nil
	})
}

// Of returns the union of the replacements.
func (r *Rewrite) Of(s Set) Set {
	return canonical(s.mapped(func(part part) *block {
		q := question{operation: rewriting, rewrite: r, area: part.area}
		if !part.block.hasName(q.area.namespace) {
			q.area.namespace = ""
		}
		return part.block.memo.answer(q, func() *block { return r.apply(part) })
	}))
}

func (r *Rewrite) apply(part part) *block {
	var members []*Permission
	for _, member := range part.block.members {
		for _, p := range r.replace(part.place(member)) {
			if p.Scope = ClusterWide; p == *member {
				members = append(members, member)
			} else {
				members = append(members, new(p))
			}
		}
	}
	if rewritten := newBlock(members); !rewritten.equal(part.block) {
		return rewritten
	}
	return part.block
}

// GetsForLists gives get wherever a Set has list.
var GetsForLists = NewRewrite(func(p Permission) []Permission {
	if p.Verb != "list" {
		return nil
	}
	return []Permission{p.WithVerb("get")}
})
