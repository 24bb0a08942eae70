package reach

import (
	"slices"
	"strings"

	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// ability is something that an identity may be able to do. It is either granted, through any one
// of its requests, or the result of a pair of other abilities.
type ability struct {
	requests []rbac.Request
	names    naming
	// only lists the resourceNames that count, where just those do.
	only []string
	// linkGains links the capability to what it gains.
	linkGains func(b *builder, from vertex, within scope)
	// hasTargets reports whether a scope has anything for it to act on. It only keeps the graph small.
	hasTargets func(b *builder, within scope) bool
	// narrows, if set, replaces the scope in which the ability is held.
	narrows func(scope) scope

	// clusterWide abilities need a ClusterRoleBinding.
	clusterWide bool
	// anywhere abilities gain the same in every scope.
	anywhere bool
	// decisive abilities equal cluster-admin when nothing limits them.
	decisive bool
	// impersonation is of no use to an identity that is itself impersonated.
	impersonation bool
	// notForKubelets marks what NodeRestriction refuses for the content of the request.
	notForKubelets bool

	// shareable is this ability where the identity can also bind it to another identity. Only
	// halves of one request need that.
	shareable  *ability
	pairHalves []pairHalf
}

// naming says what resourceNames do to an ability.
type naming uint8

const (
	namesLimitObject    naming = iota // they limit scope.name
	namesLimitRole                    // they limit scope.role
	namesLimitNamespace               // they limit scope.namespace
	namesIgnored                      // any name will do, as for an object to create
	namesNotAllowed                   // only a rule without them counts
)

func (a *ability) narrow(within scope) scope {
	if a.narrows != nil {
		return a.narrows(within)
	}
	if a.anywhere {
		return scope{}
	}
	return within
}

// pair says that two abilities in overlapping scopes give a third there.
type pair struct {
	first, second, result *ability
	// clusterWide pairs count only outside any namespace.
	clusterWide bool
	// clause says what the pair takes beyond its result's own route.
	clause string
}

// pairHalf is a pair whose halves different identities may have, seen from one half.
type pairHalf struct {
	partner, result *ability
	second          bool
}

// abilities is the table of everything that the graph looks for in a role.
type abilities struct {
	grantable  []*ability
	byResource map[string][]int
	// pairs are ordered so that one pass over them combines what a single identity has.
	pairs []pair
	// kinds holds the kind of each resource that a controller acts on.
	kinds map[string]string

	runPod, readSecret, createNamespace, relabel *ability
	createRoleBinding, createClusterRoleBinding  *ability
}

var (
	create = []string{"create"}
	write  = []string{"patch", "update"}
	read   = rbac.ReadVerbs
)

// requests crosses verbs with resources, each written as resource[.group][/subresource].
func requests(verbs []string, resources ...string) []rbac.Request {
	var all []rbac.Request
	for _, text := range resources {
		group, resource := rbac.ParseTarget(text)
		for _, verb := range verbs {
			all = append(all, rbac.Request{Verb: verb, Group: group, Resource: resource})
		}
	}
	return all
}

func newAbilities(s *snapshot.Snapshot, appliers []Applier, customs *customIndex) *abilities {
	t := &abilities{byResource: map[string][]int{}, kinds: map[string]string{}}
	t.createRoleBinding = t.register(ability{requests: requests(create, "rolebindings."+rbac.APIGroup), names: namesIgnored})
	t.createClusterRoleBinding = t.register(ability{requests: requests(create, "clusterrolebindings."+rbac.APIGroup), names: namesIgnored, clusterWide: true})
	t.addAccounts()
	t.addSecrets()
	t.addPods(s.Version)
	t.addNodes()
	t.addAdmission(s.Catalog)
	t.addImpersonation(s)
	t.addCertificates()
	t.addRoles()
	for i := range appliers {
		t.addApplier(&appliers[i], customs)
	}
	return t
}

// register registers an ability that rules can grant.
func (t *abilities) register(able ability) *ability {
	for _, request := range able.requests {
		if list := t.byResource[request.Resource]; !slices.Contains(list, len(t.grantable)) {
			t.byResource[request.Resource] = append(list, len(t.grantable))
		}
	}
	t.grantable = append(t.grantable, &able)
	return &able
}

// inTwoRequests registers a pair of separate requests, which different identities may make.
func (t *abilities) inTwoRequests(first, second, result *ability) *ability {
	t.pairs = append(t.pairs, pair{first: first, second: second, result: result})
	addPairHalves(first, second, result)
	return result
}

// inOneRequest registers a pair that the server checks in one request, so one identity must
// have both. Two identities are enough only if one can bind its half to the other.
func (t *abilities) inOneRequest(first, second, result *ability) *ability {
	t.pairs = append(t.pairs, pair{first: first, second: second, result: result})
	addPairHalves(t.shareable(first), second, result)
	addPairHalves(first, t.shareable(second), result)
	return result
}

func addPairHalves(first, second, result *ability) {
	first.pairHalves = append(first.pairHalves, pairHalf{partner: second, result: result})
	second.pairHalves = append(second.pairHalves, pairHalf{partner: first, result: result, second: true})
}

func (t *abilities) shareable(able *ability) *ability {
	if able.shareable == nil {
		const clause = "make one of the subjects that it controls bind its own role to the other subject"
		able.shareable = &ability{}
		t.pairs = append(t.pairs, pair{able, t.createClusterRoleBinding, able.shareable, true, clause})
		if !able.clusterWide {
			t.pairs = append(t.pairs, pair{able, t.createRoleBinding, able.shareable, false, clause})
		}
	}
	return able.shareable
}

// candidates returns the abilities that a rule may grant, in the table's order.
func (t *abilities) candidates(rule *rbac.Rule) []*ability {
	indexes := slices.Clone(t.byResource[rbac.Wildcard])
	for _, resource := range rule.Resources {
		if strings.HasPrefix(resource, rbac.Wildcard) {
			return t.grantable
		}
		indexes = append(indexes, t.byResource[resource]...)
	}
	slices.Sort(indexes)
	var found []*ability
	for _, i := range slices.Compact(indexes) {
		found = append(found, t.grantable[i])
	}
	return found
}
