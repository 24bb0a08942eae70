package reach

import (
	"slices"
	"sync"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Options extend what a Graph knows.
type Options struct {
	// Operators are added to the built-in table, and replace its records of the same name.
	Operators []Operator
	// Subjects are asked about although the Snapshot may not know them, each with any extra groups.
	Subjects map[rbac.Subject][]string
}

// Graph records which subjects can act as which others in one Snapshot. It is safe for concurrent use.
type Graph struct {
	authorizer *access.Authorizer
	snapshot   *snapshot.Snapshot

	// vertices has one vertexInfo for all the waypoints.
	vertices []*vertexInfo
	edges    []edge
	// out lists a joint under both of its tails.
	out, in adjacency
	joints  []edgeID

	// subjects are sorted; sources holds the vertex at which each one's paths start.
	subjects   []rbac.Subject
	sources    []vertex
	identities map[identityKey]vertex
	gains      map[gain]vertex
	// podRunners are the capabilities to run a pod, by namespace.
	podRunners    map[string]vertex
	secretReaders []secretReader
	// extraGroups is Options.Subjects.
	extraGroups map[rbac.Subject][]string
	// memberParts has, for the source of a subject with memberships, its source without them and then its groups.
	memberParts map[vertex][]vertex
	// limitedWays are the uses of constrained impersonation, whether or not they lead to another identity.
	limitedWays []limitedWay
	// absent holds the accounts that are bound but do not exist, each with the waypoint at which
	// the routes to its token stop.
	absent   map[rbac.Subject]vertex
	appliers []Applier
	// detours lists the vertices that may lead further than their edges say, once a Support is gone. A Support
	// with no Object stands for all of its kind.
	detours map[Support][]vertex
	// unscheduled is podIndex.unscheduled.
	unscheduled map[string][]*snapshot.Workload

	solutions sync.Map // Target to func() *solution
	summaries func() [2][]reachSummary
	grants    func() grantIndex
	searches  sync.Pool // *forwardSearch
}

func (g *Graph) sourceOf(subject rbac.Subject) vertex {
	if i, known := slices.BinarySearchFunc(g.subjects, subject, rbac.Subject.Compare); known {
		return g.sources[i]
	}
	return noVertex
}

// vertex indexes Graph.vertices.
type vertex int32

const (
	noVertex vertex = iota
	adminVertex
)

type vertexKind uint8

const (
	// A waypoint is a capability or a set such as "any account in shop". No step ends there.
	waypoint vertexKind = iota
	identity
	// A gainedRole is a role that a step has bound or written, cluster-admin included.
	gainedRole
)

type vertexInfo struct {
	kind vertexKind
	// impersonates is set for an identity that has or inherits a permission to impersonate, and for such a capability.
	impersonates bool
	subject      rbac.Subject
	// label names a gained role, or an identity that its subject describes badly.
	label string
}

func (v *vertexInfo) String() string {
	if v.kind == identity {
		return v.subject.String()
	}
	return v.label
}

// edge says that whoever has from, and also with if that is set, has to. An edge with both tails
// is a joint: the two may belong to different identities that one source controls.
type edge struct {
	from, with, to vertex
	*move
	// pod is the workload that the step goes through.
	pod *snapshot.Workload
}

// move is what an edge contributes to a step. Edges share them, and the zero move adds nothing.
type move struct {
	// route is set on the one edge of each step that names it and counts towards a path's length.
	route string
	// clause continues "SUBJECT can ...". In it, {to} is what the step gains, {pod} the workload
	// that it goes through, and {object} the field below.
	clause string
	object string
	// continues is set where the next clause completes this one.
	continues  bool
	assumption string
	uses       []usedGrant
	// relies is a binding that the move needs, though not for one of its uses.
	relies *snapshot.Binding
	// rests is any other thing that the move needs, and that a person could change.
	rests *Support
}

var emptyMove = &move{}

func (m move) about(object string) *move {
	m.object = object
	return &m
}

// assuming keeps an assumption that the move already has.
func (m move) assuming(assumption string) *move {
	if m.assumption != "" && assumption != "" {
		assumption = ", and " + assumption
	}
	m.assumption += assumption
	return &m
}

func (m move) relyingOn(binding *snapshot.Binding) *move {
	m.relies = binding
	return &m
}

func (m move) restingOn(support *Support) *move {
	m.rests = support
	return &m
}

// throughSecret is the move with one token Secret.
func (m move) throughSecret(secret *snapshot.TokenSecret) *move {
	m.object, m.rests = secret.Ref().String(), &Support{Kind: TokenSecret, Object: secret.Ref()}
	return &m
}

func (m *move) length() int32 {
	if m.route == "" {
		return 0
	}
	return 1
}

// eachBinding visits the bindings without which the move is impossible.
func (m *move) eachBinding(visit func(*snapshot.Binding)) {
	if m.relies != nil {
		visit(m.relies)
	}
	for i := range m.uses {
		if binding := m.uses[i].grant.Binding; binding != nil {
			visit(binding)
		}
	}
}

// edgeID indexes Graph.edges.
type edgeID int32

const noEdge edgeID = -1

// adjacency holds each vertex's edges in one array, in the order in which they were added.
type adjacency struct {
	starts []int32
	edges  []edgeID
}

func (a *adjacency) of(v vertex) []edgeID { return a.edges[a.starts[v]:a.starts[v+1]] }

// newAdjacency files each of count items under up to two vertices.
func newAdjacency(vertices, count int, ends func(edgeID) [2]vertex) adjacency {
	a := adjacency{starts: make([]int32, vertices+2)}
	each := func(visit func(vertex, edgeID)) {
		for id := range edgeID(count) {
			for _, v := range ends(id) {
				if v != noVertex {
					visit(v, id)
				}
			}
		}
	}
	each(func(v vertex, _ edgeID) { a.starts[v+2]++ })
	for i := 1; i < len(a.starts); i++ {
		a.starts[i] += a.starts[i-1]
	}
	a.edges = make([]edgeID, a.starts[vertices+1])
	each(func(v vertex, id edgeID) {
		a.edges[a.starts[v+1]] = id
		a.starts[v+1]++
	})
	return a
}

// New builds the graph.
func New(a *access.Authorizer, options Options) *Graph {
	g := newBuilder(a, options).build()
	var indexing sync.WaitGroup
	indexing.Go(func() {
		g.out = newAdjacency(len(g.vertices), len(g.edges), func(id edgeID) [2]vertex { return [2]vertex{g.edges[id].from, g.edges[id].with} })
	})
	g.in = newAdjacency(len(g.vertices), len(g.edges), func(id edgeID) [2]vertex { return [2]vertex{g.edges[id].to} })
	indexing.Wait()
	g.summaries = sync.OnceValue(func() [2][]reachSummary {
		return [2][]reachSummary{g.summarizeReach(certainThenAssumed[0]), g.summarizeReach(certainThenAssumed[1])}
	})
	g.grants = sync.OnceValue(g.indexGrants)
	g.searches.New = func() any { return newForwardSearch(g) }
	return g
}
