package reach

import (
	"maps"
	"slices"
	"sync"

	"leastwise/internal/access"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// builder grows a Graph forwards from what identities are granted, so that it has vertices only for
// capabilities that someone has or can get.
type builder struct {
	*Graph
	options Options
	known   *abilities

	capabilities map[capability]vertex
	// pending capabilities wait to be followed; followed ones are indexed to be paired.
	pending  []vertexOf
	followed map[*ability]*scopeIndex[vertex]
	sets     map[setKey]vertex

	matches           map[matchKey][]match
	groupCapabilities map[vertex][]ownCapability
	createsByName     lists.Memo[rbac.Subject, []access.Attachment]
	// impersonators holds the range of edges that were added for an identity that alone may impersonate.
	impersonators map[rbac.Subject][2]int
	adminRoles    map[*snapshot.Role]*snapshot.Rule
	admission     admission
	pods          podIndex
	held          map[rbac.Subject][]heldAbility
	customs       *customIndex
	tokenDrivers  tokenDrivers
	// latest saves a lookup for each of an account's pods, which come together.
	latest struct {
		account rbac.Subject
		token   vertex
	}
}

// capability is an ability within a scope.
type capability struct {
	*ability
	scope
}

type vertexOf struct {
	capability
	vertex
}

// setKey names a waypoint such as "any account in this namespace".
type setKey struct {
	kind            string
	namespace, name string
}

func newBuilder(a *access.Authorizer, options Options) *builder {
	s := a.Snapshot
	// Recognising controllers looks at every workload, which takes as long as all else here.
	var pods podIndex
	var appliers []Applier
	var recognising sync.WaitGroup
	recognising.Go(func() {
		pods = indexPods(s)
		appliers = findAppliers(a, &pods, options.Operators)
	})
	subjects := a.Subjects()
	for _, subject := range append(slices.Collect(maps.Keys(options.Subjects)), rbac.Group(rbac.GroupMasters)) {
		if i, found := slices.BinarySearchFunc(subjects, subject, rbac.Subject.Compare); !found {
			subjects = slices.Insert(slices.Clip(subjects), i, subject)
		}
	}
	b := &builder{
		Graph: &Graph{
			authorizer: a, snapshot: s, subjects: subjects,
			vertices:    append(make([]*vertexInfo, 0, 4*len(subjects)), &vertexInfo{}, &vertexInfo{kind: gainedRole, label: clusterAdminName}),
			edges:       make([]edge, 0, 6*len(subjects)+3*len(s.Workloads)),
			sources:     make([]vertex, len(subjects)),
			identities:  make(map[identityKey]vertex, len(subjects)),
			gains:       map[gain]vertex{},
			absent:      map[rbac.Subject]vertex{},
			detours:     map[Support][]vertex{},
			podRunners:  map[string]vertex{},
			extraGroups: options.Subjects,
			memberParts: map[vertex][]vertex{},
		},
		options:           options,
		capabilities:      make(map[capability]vertex, 2*len(s.Bindings)),
		pending:           make([]vertexOf, 0, 2*len(s.Bindings)),
		followed:          map[*ability]*scopeIndex[vertex]{},
		sets:              map[setKey]vertex{},
		matches:           make(map[matchKey][]match, len(s.Roles)),
		groupCapabilities: map[vertex][]ownCapability{},
		impersonators:     map[rbac.Subject][2]int{},
		adminRoles:        map[*snapshot.Role]*snapshot.Rule{},
		admission:         readAdmission(s),
		held:              map[rbac.Subject][]heldAbility{},
		customs:           indexCustoms(s),
	}
	for _, role := range snapshot.InNamespace(s.Roles, "") {
		if rule := adminRule(role); rule != nil {
			b.adminRoles[role] = rule
		}
	}
	for _, granted := range s.CloudBindings {
		if granted.Role != nil && adminRule(granted.Role) != nil {
			b.adminRoles[granted.Role] = adminRule(granted.Role)
		}
	}
	b.tokenDrivers = findTokenDrivers(s, b.customs)
	recognising.Wait()
	b.pods, b.unscheduled, b.appliers = pods, pods.unscheduled, appliers
	b.known = newAbilities(s, b.appliers, b.customs)
	return b
}

func (b *builder) build() *Graph {
	for _, subject := range b.subjects {
		if subject.Kind == rbac.KindServiceAccount && !b.exists(subject) {
			b.absent[subject] = b.addVertex(vertexInfo{})
		}
	}
	for i, subject := range b.subjects {
		b.sources[i] = b.source(subject)
	}
	if !b.authorizer.Options.NoNodeAuthorizer {
		b.linkHostedAccounts()
	}
	b.linkAnonymous()
	b.linkCloudIdentities()
	for len(b.pending) > 0 {
		wave := b.pending
		b.pending = nil
		for _, next := range wave {
			b.follow(next.capability, next.vertex)
		}
	}
	return b.Graph
}

func (b *builder) addVertex(info vertexInfo) vertex {
	kept := b.vertices[noVertex]
	if info != *kept {
		kept = new(info)
	}
	b.vertices = append(b.vertices, kept)
	return vertex(len(b.vertices) - 1)
}

// link adds an edge. Either end may be noVertex, which means an empty set.
func (b *builder) link(from, to vertex, how *move) { b.linkThrough(from, to, how, nil) }

func (b *builder) linkThrough(from, to vertex, how *move, pod *snapshot.Workload) {
	if from != noVertex && to != noVertex {
		b.edges = append(b.edges, edge{from: from, to: to, move: how, pod: pod})
	}
}

func (b *builder) join(from, with, to vertex, how *move) {
	b.joints = append(b.joints, edgeID(len(b.edges)))
	b.edges = append(b.edges, edge{from: from, with: with, to: to, move: how})
}

// set returns a waypoint, which fill links to its members on first use.
func (b *builder) set(key setKey, fill func(set vertex)) vertex {
	v, ok := b.sets[key]
	if !ok {
		v = b.addVertex(vertexInfo{})
		b.sets[key] = v
		fill(v)
	}
	return v
}

// capability returns the vertex of an ability within a scope.
func (b *builder) capability(able *ability, within scope) vertex {
	key := capability{able, within}
	v, ok := b.capabilities[key]
	if !ok {
		v = b.addVertex(vertexInfo{impersonates: able.impersonation})
		b.capabilities[key] = v
		b.pending = append(b.pending, vertexOf{key, v})
	}
	return v
}

func (b *builder) hasTargets(able *ability, within scope) bool {
	return able.hasTargets == nil || able.hasTargets(b, within)
}

// follow links a capability to what it gains alone, and together with each earlier one.
func (b *builder) follow(c capability, v vertex) {
	if c.linkGains != nil {
		c.linkGains(b, v, c.scope)
	}
	if c.decisive && c.scope == (scope{}) {
		return
	}
	for _, half := range c.pairHalves {
		b.followed[half.partner].eachOverlap(c.scope, func(other vertex, both scope) {
			if !b.hasTargets(half.result, both) {
				return
			}
			first, second := v, other
			if half.second {
				first, second = second, first
			}
			b.join(first, second, b.capability(half.result, half.result.narrow(both)), emptyMove)
		})
	}
	if len(c.pairHalves) > 0 {
		if b.followed[c.ability] == nil {
			b.followed[c.ability] = &scopeIndex[vertex]{}
		}
		b.followed[c.ability].add(c.scope, v)
	}
}
