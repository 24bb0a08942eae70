package reach_test

import (
	"slices"
	"strings"
	"testing"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

// pair is two worlds that differ in one condition of a route. In one the actor reaches
// cluster-admin, and in the other it does not.
type pair struct {
	name  string
	route string
	// both is in both worlds, after base; works and blocked come last and replace what they repeat.
	both, works, blocked string
	worksOn, blockedOn   server
	// assumed is set where the way that works rests on an assumption.
	assumed bool
	// steps take the route on a real server. Without them, it needs a kubelet or another program.
	steps []step
	// since is the first version of a server on which the steps work.
	since snapshot.Version
}

func allPairs() []pair {
	return slices.Concat(tokenPairs, podPairs, secretPairs, nodePairs, hostPairs, impersonationPairs, constrainedPairs, certificatePairs, rolePairs, admissionPairs, applierPairs)
}

func TestEveryRouteWorksAndIsBlocked(t *testing.T) {
	for _, p := range allPairs() {
		t.Run(p.name, func(t *testing.T) {
			open := p.worksOn.authorizer(parse(t, base+p.both+p.works))
			path, found := reach.New(open, reach.Options{}).Path(subject(actor), reach.ClusterAdmin)
			switch {
			case !found:
				t.Error("no path in the world that works")
			case !slices.ContainsFunc(path.Steps, func(step reach.Step) bool { return step.Route == p.route }):
				t.Errorf("the path does not take %s:\n%s", p.route, sentences(path.Steps))
			case path.Assumed() != p.assumed:
				t.Errorf("assumed is %t:\n%s", path.Assumed(), sentences(path.Steps))
			}
			t.Log(sentences(path.Steps))
			checkSteps(t, open, path)

			shut := p.blockedOn.authorizer(parse(t, base+p.both+p.blocked))
			if path, found := reach.New(shut, reach.Options{}).Path(subject(actor), reach.ClusterAdmin); found {
				t.Errorf("a path in the blocked world:\n%s", sentences(path.Steps))
			}
		})
	}
}

// checkSteps requires each step to be made by identities gained before it, with permissions that the
// authorizer confirms, and to read as a whole sentence.
func checkSteps(t *testing.T, a *access.Authorizer, path reach.Path) {
	t.Helper()
	gained := map[string]bool{path.From.String(): true}
	for _, step := range path.Steps {
		if !gained[step.From.String()] || strings.ContainsAny(step.Text, "{}") || strings.Contains(step.Text, "  ") || strings.Contains(step.Text, " .") {
			t.Errorf("bad step from %s: %s", step.From, step.Text)
		}
		for _, use := range step.Uses {
			switch {
			case !gained[use.By.String()]:
				t.Errorf("%s acts before it is gained in\n%s", use.By, sentences(path.Steps))
			case use.Grant.Authorizer == route.ByGain:
				if !gained[use.Grant.Reason] {
					t.Errorf("%s is used before it is gained in\n%s", use.Grant.Reason, sentences(path.Steps))
				}
			case use.Grant.Authorizer == rbac.ByNode && (step.Assumption != "" || use.By.Kind != "node"), use.Permission.HasWildcard() && step.Route != route.Held:
			case !a.Allowed(a.Snapshot.User(use.By), use.Permission.Request()):
				t.Errorf("%s may not %s", use.By, use.Permission)
			}
		}
		gained[step.To] = true
	}
	if n := len(path.Steps); n > 0 && path.To == reach.ClusterAdmin && path.Steps[n-1].To != path.To.String() {
		t.Errorf("the path ends at %s", path.Steps[n-1].To)
	}
}
