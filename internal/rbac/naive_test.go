package rbac_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
)

// naive is a Set that compares all pairs.
type naive []rbac.Permission

func newNaive(permissions []rbac.Permission) naive {
	all := slices.Compact(slices.SortedFunc(slices.Values(permissions), rbac.Permission.Compare))
	return lists.Filter(all, func(p rbac.Permission) bool {
		return !slices.ContainsFunc(all, func(other rbac.Permission) bool { return other != p && other.Covers(p) })
	})
}

func (n naive) contains(p rbac.Permission) bool {
	return slices.ContainsFunc(n, func(member rbac.Permission) bool { return member.Covers(p) })
}

func (n naive) intersect(other naive) naive {
	var all []rbac.Permission
	for _, p := range n {
		for _, q := range other {
			if both, ok := p.Intersect(q); ok {
				all = append(all, both)
			}
		}
	}
	return newNaive(all)
}

func (n naive) in(scope rbac.Scope) naive {
	var all []rbac.Permission
	for _, p := range n {
		if p.URL == "" {
			all = append(all, p.In(scope))
		} else if scope == rbac.ClusterWide {
			all = append(all, p)
		}
	}
	return newNaive(all)
}

var someScopes = []rbac.Scope{rbac.ClusterWide, rbac.RunTimeNamespace, rbac.InNamespace("a"), rbac.InNamespace("b"), rbac.InNamespace("c")}

// randomPermission has few wildcards, so that Sets stay large enough for the index and the memo.
func randomPermission(random *rand.Rand) rbac.Permission {
	pick := func(rare string, common ...string) string {
		if random.IntN(12) == 0 {
			return rare
		}
		return common[random.IntN(len(common))]
	}
	verb := pick("*", "get", "list", "create", "bind")
	if random.IntN(4) == 0 {
		return rbac.Permission{Verb: verb, URL: pick(pick("*", "/a/*", "/a*", "/a/b/*", "/z*"), "/a", "/a/", "/a/b", "/a/b/c", "/a/c", "/a*b", "/a!", "/ab", "/z", "/y")}
	}
	return rbac.Permission{
		Verb: verb, Group: pick("*", "", "apps", "x.io"), Scope: someScopes[random.IntN(len(someScopes))],
		Resource: pick(pick("*/log", "*", "*/scale"), "pods", "pods/scale", "pods/log", "pods/*", "jobs", "jobs/scale"),
		Name:     pick(rbac.Nameless, "", "", "a", "b", "x"),
	}
}

func TestSetAgreesWithANaiveOne(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	// It depends on the scope in each way that a Rewrite may.
	replace := func(p rbac.Permission) []rbac.Permission {
		switch {
		case p.Name != "" && p.Name == p.Scope.Namespace():
			return nil
		case p.Verb == "list" && p.Scope != rbac.ClusterWide:
			return []rbac.Permission{p, p.WithVerb("get")}
		default:
			return []rbac.Permission{p}
		}
	}
	rewrite := rbac.NewRewrite(replace)
	for range 12 {
		// Results become operands, so that blocks are shared between areas and asked the same again.
		var sets []rbac.Set
		var oracles []naive
		add := func(what string, got rbac.Set, want naive) {
			if !slices.Equal(got.Slice(), want) || got.Len() != len(want) || got.IsEmpty() != (len(want) == 0) {
				t.Fatalf("%s:\ngot  %v\nwant %v", what, got.Slice(), want)
			}
			if len(want) < 250 {
				sets, oracles = append(sets, got), append(oracles, want)
			}
		}
		for _, size := range []int{0, 3, 20, 150, 150} {
			permissions := lists.Map(make([]int, size), func(int) rbac.Permission { return randomPermission(random) })
			add("new", rbac.NewSet(permissions...), newNaive(permissions))
		}
		for range 25 {
			i, j, p, scope := random.IntN(len(sets)), random.IntN(len(sets)), randomPermission(random), someScopes[random.IntN(len(someScopes))]
			a, b, x, y := sets[i], sets[j], oracles[i], oracles[j]
			left := lists.Filter(x, func(p rbac.Permission) bool { return !y.contains(p) })
			add("union", a.Union(b), newNaive(slices.Concat(x, y)))
			add("intersection", a.Intersect(b), x.intersect(y))
			add("difference", a.Difference(b), left)
			add("within", a.Within(p), x.intersect(naive{p}))
			add("in", rbac.Union(a.In(scope), a.In(someScopes[2]), b), newNaive(slices.Concat(x.in(scope), x.in(someScopes[2]), y)))
			add("rewrite", rewrite.Of(a), newNaive(slices.Concat(lists.Map(x, replace)...)))
			var names []string
			for _, member := range x {
				name := member.PlainName()
				if member.Name = ""; p.Name == "" && name != "" && member.Covers(p) {
					names = append(names, name)
				}
			}
			got := fmt.Sprint(a.Contains(p), a.Overlaps(p), b.ContainsAll(a), a.Equal(b), a.NamesFor(p), a.In(scope).Shape() == b.In(scope).Shape())
			want := fmt.Sprint(x.contains(p), slices.ContainsFunc(x, p.Overlaps), len(left) == 0, slices.Equal(x, y),
				slices.Compact(slices.Sorted(slices.Values(names))), slices.Equal(x.in(scope), y.in(scope)))
			if got != want {
				t.Fatalf("%v, %v and %v: got %s, want %s", p, x, y, got, want)
			}
		}
	}
}
