package reach

import (
	"slices"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

// SupportKind says what a Support is.
type SupportKind uint8

// The kinds of Support.
const (
	// Membership is Subject's place in the binding Object.
	Membership SupportKind = iota
	// TokenSecret is the Secret Object.
	TokenSecret
	// PrivilegedPods are admitted in the namespace Object.
	PrivilegedPods
	// NoLockdown is that the controller Object, which runs as Subject, lacks its lockdown flags.
	NoLockdown
	// Placement is that the account Subject and its workloads are in their namespace.
	Placement
	// Unused are the permissions that Subject has and does not need.
	Unused
)

// Support is a fact about the input that steps rest on, and that a person could change.
type Support struct {
	Kind    SupportKind
	Object  snapshot.Ref
	Subject rbac.Subject
}

// IsModelled reports whether a search without the support finds every path that a new graph would. For the other
// kinds the search is only a forecast, because the change also adds edges.
func (k SupportKind) IsModelled() bool { return k <= PrivilegedPods }

func (b *builder) addDetour(without Support, v vertex) {
	b.detours[without] = append(b.detours[without], v)
}

// Size is how many edges the graph has, and so a measure of what building it costs.
func (g *Graph) Size() int { return len(g.edges) }

// IsAbsent reports whether an account is bound but does not exist.
func (g *Graph) IsAbsent(account rbac.Subject) bool { return g.absent[account] != noVertex }

// SupportID indexes Supports.All.
type SupportID int32

// Supports searches for paths to cluster-admin as if some supports were gone. It is not safe for concurrent use.
type Supports struct {
	// All grows as the searches meet more supports.
	All []Support

	graph         *Graph
	isUnused      func(rbac.Subject, rbac.Permission) bool
	withPlacement bool
	ids           map[Support]SupportID
	// memberships finds the commonest supports faster.
	memberships lists.Memo[*snapshot.BoundSubject, SupportID]
	// starts has, for each edge that a search has met, 1 plus the place in lists of its count, which its supports follow.
	starts []int32
	lists  []SupportID
}

// Supports takes what the evidence says of a subject's own permission, and whether supports of the kind Placement are wanted.
func (g *Graph) Supports(isUnused func(rbac.Subject, rbac.Permission) bool, withPlacement bool) *Supports {
	return &Supports{graph: g, isUnused: isUnused, withPlacement: withPlacement, ids: map[Support]SupportID{}, starts: make([]int32, len(g.edges)), lists: []SupportID{0}}
}

func (x *Supports) of(id edgeID) []SupportID {
	if x.starts[id] == 0 {
		start := len(x.lists)
		x.lists = append(x.lists, 0)
		x.eachOf(&x.graph.edges[id], func(support SupportID) { x.lists = append(x.lists, support) })
		x.starts[id], x.lists[start] = int32(start), SupportID(len(x.lists)-start-1)
	}
	list := x.lists[x.starts[id]:]
	return list[1 : 1+list[0]]
}

func (x *Supports) intern(support Support) SupportID {
	id, known := x.ids[support]
	if !known {
		id = SupportID(len(x.All))
		x.ids[support], x.All = id, append(x.All, support)
	}
	return id
}

func (x *Supports) membership(binding *snapshot.Binding, bound *snapshot.BoundSubject) SupportID {
	return x.memberships.Get(bound, func() SupportID { return x.intern(Support{Membership, binding.Ref(), bound.Subject}) })
}

func (x *Supports) eachOf(e *edge, visit func(SupportID)) {
	if e.rests != nil {
		visit(x.intern(*e.rests))
	}
	// A binding goes with its last subject.
	if binding := e.relies; binding != nil && len(binding.Subjects) == 1 && !binding.BuiltIn {
		visit(x.membership(binding, &binding.Subjects[0]))
	}
	for i := range e.uses {
		use := &e.uses[i]
		if use.grant.Bound == nil || use.grant.Bound.Default || !use.grant.IsStated() {
			continue
		}
		subject, permission := use.grant.Bound.Subject, use.permission
		visit(x.membership(use.grant.Binding, use.grant.Bound))
		if permission.Scope = rbac.InNamespace(use.namespace); x.isUnused(subject, permission) {
			visit(x.intern(Support{Kind: Unused, Subject: subject}))
		}
	}
	// A kubelet and a controller get the token wherever its account is.
	to := x.graph.vertices[e.to]
	if x.withPlacement && to.subject.Kind == rbac.KindServiceAccount && x.graph.vertices[e.from].kind == waypoint && e.route != route.KubeletToken && e.route != route.Applier {
		visit(x.intern(Support{Kind: Placement, Subject: to.subject}))
	}
}

// Outcome says who has a path to cluster-admin.
type Outcome struct {
	supports *Supports
	found    *solution
	// cut is nil if no edge is left out.
	cut func(edgeID) bool
}

// Now is the outcome with every support.
func (x *Supports) Now() Outcome { return Outcome{x, x.graph.solutionFor(ClusterAdmin), nil} }

// AtBest searches without every support for which gone is true. It ignores the detours, so it may close too much.
func (x *Supports) AtBest(gone func(SupportID) bool) Outcome {
	return x.search(gone, nil)
}

// Without searches without some supports. Whoever might then find a detour keeps a path.
func (x *Supports) Without(ids []SupportID) Outcome {
	gone := make([]bool, len(x.All))
	var detours []goal
	seen := map[Support]bool{}
	for _, id := range ids {
		gone[id] = true
		for _, key := range [...]Support{x.All[id], {Kind: x.All[id].Kind}} {
			if vertices := x.graph.detours[key]; len(vertices) > 0 && !seen[key] {
				seen[key] = true
				for _, v := range vertices {
					detours = append(detours, goal{v, emptyMove})
				}
			}
		}
	}
	return x.search(func(id SupportID) bool { return int(id) < len(gone) && gone[id] }, detours)
}

func (x *Supports) search(gone func(SupportID) bool, detours []goal) Outcome {
	cut := func(id edgeID) bool { return slices.ContainsFunc(x.of(id), gone) }
	return Outcome{x, x.graph.solve(clusterAdminName, append(x.graph.goalsOf(ClusterAdmin), detours...), limits{cut: cut, within: x.Now().found}), cut}
}

// Source is where a subject's paths start.
type Source struct{ at vertex }

// Source finds a subject's, to ask several outcomes about it.
func (x *Supports) Source(subject rbac.Subject) Source { return Source{x.graph.sourceOf(subject)} }

// IsOpen reports whether the source has a path.
func (o Outcome) IsOpen(from Source) bool { return o.found.solved(from.at) }

// EachSupport visits the supports of an open source's shortest path, from its start. Some may come twice.
func (o Outcome) EachSupport(from Source, visit func(SupportID)) {
	for v := from.at; v != noVertex; {
		var edges []edgeID
		edges, v = o.found.hop(v)
		for _, id := range edges {
			for _, support := range o.supports.of(id) {
				visit(support)
			}
		}
	}
}

// FirstOnEveryPath returns each support for which is is true, and that is the first such on some path of a source. It leaves
// out the paths that combine the permissions of several identities.
func (o Outcome) FirstOnEveryPath(sources []Source, is func(SupportID) bool) []SupportID {
	var first []SupportID
	seen, queue := make([]bool, len(o.found.vertices)), lists.Map(sources, func(from Source) vertex { return from.at })
	for i := 0; i < len(queue); i++ {
		for _, id := range o.found.out.of(queue[i]) {
			e := &o.found.edges[id]
			if !o.found.solved(e.to) || e.with != noVertex || o.cut != nil && o.cut(id) {
				continue
			}
			supports := o.supports.of(id)
			if j := slices.IndexFunc(supports, is); j >= 0 {
				first = append(first, supports[j])
			} else if !seen[e.to] {
				seen[e.to], queue = true, append(queue, e.to)
			}
		}
	}
	return lists.Distinct(first)
}
