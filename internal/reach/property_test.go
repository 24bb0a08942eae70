package reach_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/snapshot"
)

// Most of these rules are half of a route, so that random worlds need several identities combined.
var randomRules = []string{
	"create secrets", "get secrets", "delete secrets", "create pods", "patch namespaces", "create pods/exec", "patch deployments.apps",
	"create serviceaccounts/token a", "create serviceaccounts/token b", "impersonate serviceaccounts c", "create serviceaccounts",
	"impersonate groups team", "impersonate users dana", "create " + csr, "update " + csr + "/approval", approves, "create persistentvolumes",
	"create " + roleBindings, "bind " + clusterRoles + " edit", "escalate " + roles, "patch " + roles, "create " + roles,
}

func randomWorld(seed uint64) []string {
	r := rand.New(rand.NewPCG(seed, 0))
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	namespaces := []string{"x", "y", "z"}
	subjects := []string{"user:dana", "group:team", "group:system:serviceaccounts:x", "node:n1", "sa:z/ghost"}
	var world []string
	for _, name := range namespaces {
		world = append(world, namespace(name, pick("privileged", "baseline", "baseline")), role(name+"/local", "get pods"))
		for _, short := range []string{"a", "b", "c"} {
			subjects = append(subjects, "sa:"+name+"/"+short)
			world = append(world, account(name+"/"+short, ""))
		}
		world = append(world, bind(pick(subjects...), name, "Role", "local"), pod(name+"/pod", podSpec(pick("a", "b", "c"), confined, `nodeName: `+pick("n1", "n2"))),
			workload("Deployment", name+"/web", podSpec(pick("a", "b", "default"), confined)))
	}
	world = append(world, bind(pick(subjects...), "", "ClusterRole", "cluster-admin"))
	for range 18 {
		world = append(world, grant(pick(subjects...), pick("", "x", "x", "y", "y", "z", "z"), pick(randomRules...)))
	}
	return world
}

const randomWorlds = 60

func TestSearchingBackwardsAgreesWithForwards(t *testing.T) {
	combined := 0
	for seed := range uint64(randomWorlds) {
		a := server{}.authorizer(parse(t, strings.Join(randomWorld(seed), "")))
		graph := reach.New(a, reach.Options{})
		for _, from := range a.Subjects() {
			standing, found := graph.Standing(from, reach.ClusterAdmin)
			if found != graph.SearchForwards(from, false) || (found && !standing.Assumed) != graph.SearchForwards(from, true) {
				t.Errorf("world %d, %s: found %t, assumed %t", seed, from, found, standing.Assumed)
			}
			path, _ := graph.Path(from, reach.ClusterAdmin)
			if path.Assumed() != standing.Assumed {
				t.Errorf("world %d, %s: assumed is %t for\n%s", seed, from, standing.Assumed, sentences(path.Steps))
			}
			checkSteps(t, a, path)
			combined += strings.Count(sentences(path.Steps), "together with")
		}
	}
	if combined < randomWorlds/10 {
		t.Errorf("only %d steps combined several identities, so the worlds test too little", combined)
	}
}

func TestChokePointsAgreeWithRebuilding(t *testing.T) {
	points := 0
	for seed := range uint64(randomWorlds / 6) {
		objects := parse(t, strings.Join(randomWorld(seed), ""))
		graph := reach.New(server{}.authorizer(objects), reach.Options{})
		got := map[snapshot.Ref][]rbac.Subject{}
		for _, point := range graph.ChokePoints(len(objects.Bindings)) {
			got[point.Binding.Ref()] = point.Closes
		}
		for _, binding := range objects.Bindings {
			if want := closedWithout(graph, objects, binding); !slices.Equal(got[binding.Ref()], want) {
				t.Errorf("world %d: without %s, %v lose their way, not %v", seed, binding.Title(), want, got[binding.Ref()])
			}
		}
		points += len(got)
	}
	if points == 0 {
		t.Error("no world had a choke point")
	}
}

func closedWithout(graph *reach.Graph, objects *snapshot.Objects, binding *snapshot.Binding) []rbac.Subject {
	standings := slices.DeleteFunc(graph.Standings(reach.ClusterAdmin), func(s reach.Standing) bool { return s.BuiltIn })
	fewer, asked := *objects, map[rbac.Subject][]string{}
	fewer.Bindings = slices.DeleteFunc(slices.Clone(objects.Bindings), func(b *snapshot.Binding) bool { return b.Ref() == binding.Ref() })
	for _, standing := range standings {
		asked[standing.Subject] = nil
	}
	rebuilt := reach.New(server{}.authorizer(&fewer), reach.Options{Subjects: asked})
	var closed []rbac.Subject
	indirect := false
	for _, standing := range standings {
		if _, still := rebuilt.Standing(standing.Subject, reach.ClusterAdmin); !still {
			closed, indirect = append(closed, standing.Subject), indirect || !standing.Direct
		}
	}
	if !indirect {
		return nil
	}
	return closed
}

func TestTheOrderOfTheInputChangesNoPath(t *testing.T) {
	allPaths := func(world []string) (all []string) {
		graph := graphOf(t, strings.Join(world, ""))
		for _, standing := range graph.Standings(reach.ClusterAdmin) {
			path, _ := graph.Path(standing.Subject, reach.ClusterAdmin)
			all = append(all, fmt.Sprint(standing, sentences(path.Steps)))
		}
		return all
	}
	for seed := range uint64(randomWorlds / 6) {
		world := randomWorld(seed)
		forwards := allPaths(world)
		slices.Reverse(world)
		if !reflect.DeepEqual(forwards, allPaths(world)) {
			t.Errorf("world %d has other paths when reversed", seed)
		}
	}
}
