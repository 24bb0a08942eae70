package reach

import (
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Lead is where one grant takes its holder.
type Lead struct {
	// Admin is set where the grant is cluster-admin or a step towards it, AdminAssumed where that
	// rests on an assumption.
	Admin, AdminAssumed bool
	// Beyond is set where it gives a node or another namespace's identity, BeyondAssumed likewise.
	Beyond, BeyondAssumed bool
	// Path is the way to cluster-admin that starts with this grant.
	Path Path
}

// Lead says where a grant takes the subject. A grant without a rule stands for all of its
// binding's. With permissions, only those of the grant count. A way that merely leads back to the
// subject does not count.
func (g *Graph) Lead(subject rbac.Subject, grant access.Grant, only ...rbac.Permission) Lead {
	var lead Lead
	openings := g.openings(subject, grant, only)
	if len(openings) == 0 {
		return lead
	}
	home := subject.Namespace
	if home == "" && grant.Binding != nil {
		home = grant.Binding.Namespace
	}
	toAdmin := g.solutionFor(ClusterAdmin)
	for i, l := range anyWay {
		if !lead.Admin {
			if steps, ok := toAdmin.startingWith(subject, openings, l); ok {
				lead.Admin, lead.AdminAssumed, lead.Path = true, !l.certain, Path{subject, ClusterAdmin, steps}
			}
		}
		if !lead.Beyond && slices.ContainsFunc(openings, func(opening []edgeID) bool {
			e := g.lastOf(opening)
			return l.admit(e) && g.horizons()[i][e.to].goesBeyond(home)
		}) {
			lead.Beyond, lead.BeyondAssumed = true, !l.certain
		}
	}
	return lead
}

func (g *Graph) lastOf(edges []edgeID) *edge { return &g.edges[edges[len(edges)-1]] }

// heldKey is an identity and a binding of its own, which is nil for the other authorizers.
type heldKey struct {
	holder  vertex
	binding *snapshot.Binding
}

// grantIndex finds the edges that take a grant without walking all of an identity's.
type grantIndex struct {
	edges  map[heldKey][]edgeID
	groups adjacency
}

func (g *Graph) indexGrants() grantIndex {
	index := grantIndex{edges: map[heldKey][]edgeID{}}
	for id := range g.edges {
		e := &g.edges[id]
		for _, used := range e.uses {
			key := heldKey{e.from, used.grant.Binding}
			index.edges[key] = append(index.edges[key], edgeID(id))
		}
	}
	index.groups = newAdjacency(len(g.vertices), len(g.edges), func(id edgeID) (ends [2]vertex) {
		if e := &g.edges[id]; e.move == silent && g.vertices[e.from].kind == identity {
			ends[0] = e.from
		}
		return ends
	})
	return index
}

// openings returns the ways from the subject, through its groups, up to an edge that takes the grant.
func (g *Graph) openings(subject rbac.Subject, grant access.Grant, only []rbac.Permission) [][]edgeID {
	takesGrant := func(r right) bool {
		return r.grant.Binding == grant.Binding && (grant.Rule == nil || grant.Rule == r.grant.Rule) &&
			(len(only) == 0 || slices.ContainsFunc(only, r.answers))
	}
	var found [][]edgeID
	index, seen := g.grants(), make([]vertex, 0, 8)
	var visit func(v vertex, before []edgeID)
	visit = func(v vertex, before []edgeID) {
		seen = append(seen, v)
		for _, id := range index.edges[heldKey{v, grant.Binding}] {
			if slices.ContainsFunc(g.edges[id].uses, takesGrant) {
				found = append(found, append(slices.Clip(before), id))
			}
		}
		for _, id := range index.groups.of(v) {
			if group := g.edges[id].to; !slices.Contains(seen, group) {
				visit(group, append(slices.Clip(before), id))
			}
		}
	}
	visit(g.sourceOf(subject), nil)
	return found
}

// answers reports whether the permission is one way to the right's ability.
func (r right) answers(p rbac.Permission) bool {
	return slices.ContainsFunc(r.ability.requests, func(request rbac.Request) bool {
		request.Name = r.permission.Name
		return request.Permission().Overlaps(p)
	})
}

func (s *solution) startingWith(subject rbac.Subject, openings [][]edgeID, l limits) ([]Step, bool) {
	source := s.sourceOf(subject)
	if !s.leads(source, l) {
		return nil, false
	}
	own, _ := s.witness(source)
	if slices.ContainsFunc(openings, func(opening []edgeID) bool { return slices.Contains(own, opening[len(opening)-1]) }) {
		return s.narrate(source, nil, source), true
	}
	openings = slices.DeleteFunc(slices.Clone(openings), func(opening []edgeID) bool {
		return !l.admit(s.lastOf(opening)) || !s.leads(s.lastOf(opening).to, l)
	})
	slices.SortStableFunc(openings, func(a, b []edgeID) int {
		return int(s.marks[s.lastOf(a).to].length - s.marks[s.lastOf(b).to].length)
	})
	seen := map[vertex]bool{}
	for i := 0; i < len(openings); i++ {
		at := s.lastOf(openings[i]).to
		if seen[at] || s.vertices[at].subject == subject {
			continue
		}
		seen[at] = true
		if !s.passesThrough(at, subject) {
			return s.narrate(source, openings[i], at), true
		}
		for _, id := range s.out.of(at) {
			if e := &s.edges[id]; e.with == noVertex && l.admit(e) && s.leads(e.to, l) && !seen[e.to] {
				openings = append(openings, append(slices.Clip(openings[i]), id))
			}
		}
	}
	return nil, false
}

func (s *solution) leads(v vertex, l limits) bool {
	return s.solved(v) && (!l.certain || !s.marks[v].assumed)
}

func (s *solution) passesThrough(v vertex, subject rbac.Subject) bool {
	for ; v != noVertex; _, v = s.hop(v) {
		if s.vertices[v].subject == subject {
			return true
		}
	}
	return false
}

// horizon sums up the first identities that a vertex leads to.
type horizon struct {
	// namespace is where they are accounts of, unless they are wide: more than one namespace's accounts.
	namespace string
	wide      bool
}

func (h horizon) goesBeyond(home string) bool {
	return h.wide || h.namespace != "" && h.namespace != home
}

func (h horizon) with(other horizon) horizon {
	switch {
	case h == other || other == horizon{}:
		return h
	case h == horizon{}:
		return other
	default:
		return horizon{wide: true}
	}
}

func horizonOf(subject rbac.Subject) horizon {
	namespace, isAccountGroup := strings.CutPrefix(subject.Name, rbac.GroupServiceAccounts)
	switch {
	case subject.Kind == rbac.KindServiceAccount:
		return horizon{namespace: subject.Namespace}
	case subject.Kind == rbac.KindGroup && isAccountGroup:
		return horizon{namespace: strings.TrimPrefix(namespace, ":")}
	default:
		return horizon{wide: true}
	}
}

func (g *Graph) horizonsOf(l limits) []horizon {
	horizons := make([]horizon, len(g.vertices))
	horizons[adminVertex].wide = true
	changed := []vertex{adminVertex}
	for v := range g.vertices {
		if g.vertices[v].kind == identity {
			horizons[v] = horizonOf(g.vertices[v].subject)
			changed = append(changed, vertex(v))
		}
	}
	for i := 0; i < len(changed); i++ {
		for _, id := range g.in.of(changed[i]) {
			e := &g.edges[id]
			if e.with != noVertex || g.vertices[e.from].kind == identity || !l.admit(e) {
				continue
			}
			if wider := horizons[e.from].with(horizons[e.to]); wider != horizons[e.from] {
				horizons[e.from] = wider
				changed = append(changed, e.from)
			}
		}
	}
	return horizons
}
