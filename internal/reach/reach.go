package reach

import (
	"cmp"
	"maps"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

// Reached is an identity that a source can act as.
type Reached struct {
	Subject rbac.Subject
	// Steps is the length of the shortest path.
	Steps   int
	Assumed bool
}

// Reach returns the identities that a subject can become, the nearest first. It leaves out the
// groups that come with them, and those for which it would first have to be cluster-admin.
func (g *Graph) Reach(from rbac.Subject) []Reached {
	f := g.takeSearch()
	defer g.searches.Put(f)
	found := map[rbac.Subject]Reached{}
	for _, l := range certainThenAssumed {
		f.rollBack(0)
		f.extend(g.sourceOf(from), l, nil)
		for _, v := range f.reached[1:] {
			info := g.vertices[v]
			_, seen := found[info.subject]
			isMembership := g.vertices[g.edges[f.marks[v].next].from].kind == identity && info.subject.Kind == rbac.KindGroup
			if info.kind == identity && info.label == "" && !seen && !isMembership && info.subject != from {
				found[info.subject] = Reached{info.subject, int(f.marks[v].length), !l.certain}
			}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b Reached) int {
		return cmp.Or(cmp.Compare(a.Steps, b.Steps), a.Subject.Compare(b.Subject))
	})
}

// NodeContents is what an intruder on a node finds there.
type NodeContents struct {
	Tokens []HostedToken
	// Secrets are its permissions to read Secrets: those that its pods use, and any that RBAC adds.
	Secrets []access.Holding
	// PossibleSecrets are those of the workloads that may be scheduled on it.
	PossibleSecrets []snapshot.Ref
}

// HostedToken is an account whose token a node can get because of a pod.
type HostedToken struct {
	Account rbac.Subject
	Pod     *snapshot.Workload
	// Assumed is set where the workload is not known to be on this node.
	Assumed bool
}

// NodeContents returns a node's tokens by account, and its Secrets by namespace and name.
func (g *Graph) NodeContents(name string) NodeContents {
	var contents NodeContents
	node := rbac.Node(name)
	for _, holder := range [...]rbac.Subject{node, kubelets} {
		for _, id := range g.out.of(g.identities[identityKey{holder, asKubelet}]) {
			if e := &g.edges[id]; e.route == route.KubeletToken && g.vertices[e.to].kind == identity {
				contents.Tokens = append(contents.Tokens, HostedToken{e.pod.Subject(), e.pod, e.assumption != ""})
			}
		}
	}
	slices.SortStableFunc(contents.Tokens, func(a, b HostedToken) int { return a.Account.Compare(b.Account) })
	contents.Tokens = slices.CompactFunc(contents.Tokens, func(a, b HostedToken) bool { return a.Account == b.Account })

	for _, held := range g.authorizer.Holdings(g.snapshot.User(node)) {
		p := held.Permission
		reads := slices.ContainsFunc(requests(read, "secrets"), func(r rbac.Request) bool { return p.Overlaps(r.Permission()) })
		if reads && !slices.ContainsFunc(contents.Secrets, func(h access.Holding) bool {
			return h.Permission.Scope == p.Scope && h.Permission.Name == p.Name
		}) {
			contents.Secrets = append(contents.Secrets, held)
		}
	}
	contents.PossibleSecrets = g.unscheduledSecrets(name)
	return contents
}

func (g *Graph) unscheduledSecrets(node string) []snapshot.Ref {
	var secrets []snapshot.Ref
	for _, w := range slices.Concat(g.unscheduled[node], g.unscheduled[""]) {
		for _, name := range w.Pod.Secrets {
			secrets = append(secrets, snapshot.Ref{Namespace: w.Namespace, Name: name})
		}
	}
	slices.SortFunc(secrets, snapshot.Ref.Compare)
	return slices.Compact(secrets)
}
