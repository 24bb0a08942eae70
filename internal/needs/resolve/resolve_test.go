package resolve_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/needs/assume"
	"leastwise/internal/needs/launch"
	"leastwise/internal/needs/resolve"
	"leastwise/internal/needs/sidecheck"
	"leastwise/internal/needs/symbol"
	"leastwise/internal/rbac"
)

func flag(name, byDefault string) *symbol.Expr {
	return &symbol.Expr{Op: symbol.Flag, Text: name, Of: []*symbol.Expr{symbol.Constant(byDefault)}}
}

func request(verb, resource string, namespace *symbol.Expr, when ...symbol.Test) needs.Request {
	r := needs.Request{Verb: verb, Resource: resource, Namespaces: []needs.Choice{{Value: namespace}}}
	if len(when) > 0 {
		r.When = symbol.Condition{when}
	}
	return r
}

func deployed(arguments ...string) resolve.Run {
	return resolve.Run{Launch: launch.ForTest("ops", arguments, nil), Deployed: true}
}

// answers lists the needs, and then what each gap adds to them.
func answers(run resolve.Run, requests ...needs.Request) string {
	profile := resolve.Program(needs.Program{Path: "app", Subject: rbac.ServiceAccount("ops", "default")}, requests, run)
	var lines []string
	for _, n := range profile.Needs {
		lines = append(lines, strings.TrimSuffix(n.Permission.String()+" when "+n.WhenText(), " when "))
	}
	for _, gap := range profile.Gaps {
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("maybe %v unless %v", gap.Concerns, gap.Assumptions), " unless []"))
	}
	return strings.ReplaceAll(strings.Join(lines, "; "), "in one namespace known at run time", "in ?")
}

func TestTheTwoAnswers(t *testing.T) {
	tenant, shop := request("list", "pods", flag("tenant", "shop")), symbol.Constant("shop")
	optional := request("list", "pods", shop, symbol.Test{Value: flag("mode", ""), Is: "pods"})
	doubt := symbol.Test{Value: &symbol.Expr{Op: symbol.Doubt, Text: assume.ChildProcesses}, Is: "true"}
	informer, onWatched := request("watch", "pods", shop), request("get", "secrets", &symbol.Expr{Op: symbol.Watched})
	informer.Watches, informer.RuledOut = true, []string{string(sidecheck.WatchList)}
	for name, test := range map[string]struct{ got, want string }{
		"a flag":                  {answers(deployed("--tenant=billing"), tenant), "list pods in billing"},
		"its default":             {answers(deployed(), tenant), "list pods in shop"},
		"empty means all":         {answers(deployed("--tenant="), tenant), "list pods cluster-wide"},
		"not a namespace":         {answers(deployed("--tenant=a,b"), tenant), "list pods in ?; maybe [list pods cluster-wide]"},
		"no workload":             {answers(resolve.Run{}, tenant), "list pods in shop; maybe [list pods cluster-wide] unless [own-namespace]; maybe [list pods in ?]"},
		"the pod's namespace":     {answers(deployed(), request("list", "pods", &symbol.Expr{Op: symbol.OwnNamespace})), "list pods in ops"},
		"an unknown namespace":    {answers(deployed(), request("list", "pods", &symbol.Expr{Op: symbol.Unknown})), "list pods cluster-wide"},
		"a configuration file":    {answers(deployed(), request("list", "pods", &symbol.Expr{Op: symbol.Setting})), "list pods in ?; maybe [list pods cluster-wide] unless [config-file]"},
		"a feature that is on":    {answers(deployed("--mode=pods"), optional), "list pods in shop"},
		"a feature that is off":   {answers(deployed(), optional), "list pods in shop when --mode=pods"},
		"a doubt":                 {answers(deployed(), request("list", "pods", shop, doubt)), "maybe [list pods in shop] unless [child-processes]"},
		"a doubt about a need":    {answers(deployed(), tenant, request("list", "pods", shop, doubt)), "list pods in shop"},
		"an object from anywhere": {answers(deployed(), onWatched), "get secrets cluster-wide"},
		"a watched object": {answers(deployed(), informer, onWatched),
			"watch pods in shop; get secrets in shop; maybe [get secrets cluster-wide] unless [watched-namespaces]"},
	} {
		if test.got != test.want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, test.got, test.want)
		}
	}
}

func TestANameCountsOnlyIfItIsKnown(t *testing.T) {
	get := request("get", "secrets", symbol.Constant("shop"))
	get.Names = []needs.Choice{{Value: flag("secret", "tls")}}
	if got := answers(deployed("--secret=ca"), get); got != "get secrets named ca in shop" {
		t.Errorf("with a workload: %s", got)
	}
	if got := answers(resolve.Run{}, get); got != "get secrets in shop" {
		t.Errorf("without a workload: %s", got)
	}
}

func TestTheServersChecksStayUnlessTheyAreRuledOut(t *testing.T) {
	patch := request("patch", "secrets", symbol.Constant("shop"))
	keepsCreate := func() bool {
		return slices.ContainsFunc(resolve.Program(needs.Program{}, []needs.Request{patch}, deployed()).Gaps, func(gap diag.Gap) bool {
			return gap.Kind == diag.GapServerCheck && slices.Contains(gap.Concerns, rbac.Permission{Verb: "create", Resource: "secrets", Scope: rbac.InNamespace("shop")})
		})
	}
	if !keepsCreate() {
		t.Error("a patch that may be an apply does not keep create")
	}
	if patch.RuledOut = []string{string(sidecheck.Applies)}; keepsCreate() {
		t.Error("a patch that is no apply keeps create")
	}
}
