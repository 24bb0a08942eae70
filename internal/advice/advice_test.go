package advice_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leastwise/internal/access"
	"leastwise/internal/advice"
	"leastwise/internal/fix"
	"leastwise/internal/fix/narrow"
	"leastwise/internal/lists"
	"leastwise/internal/load"
	"leastwise/internal/needs/auditlog"
	"leastwise/internal/needs/check"
	"leastwise/internal/origin"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
	"leastwise/internal/test/testenv"
)

func newGraph(a *access.Authorizer, subjects map[rbac.Subject][]string) *reach.Graph {
	return reach.New(a, reach.Options{Subjects: subjects})
}

func inputOf(objects *snapshot.Objects) advice.Input {
	a := access.New(snapshot.New(objects, snapshot.Options{}), access.Options{})
	return advice.Input{Authorizer: a, Graph: newGraph(a, nil), NewGraph: newGraph, Origins: origin.New(a.Snapshot, origin.Choices{}),
		Commands: advice.Commands{Kubectl: []string{"kubectl"}, Fix: []string{"leastwise", "fix"}}}
}

func parse(t testing.TB, text []byte) advice.Input {
	t.Helper()
	objects, err := load.Parse(load.Stream{Name: "world.yaml", Text: text})
	must(t, err)
	return inputOf(objects)
}

func withLog(t *testing.T, in advice.Input, log string) advice.Input {
	t.Helper()
	if log == "" {
		return in
	}
	profile, err := auditlog.Read(t.Context(), []string{"-"}, auditlog.Options{Stdin: strings.NewReader(log)})
	must(t, err)
	in.Evidence, err = check.Run(in.Authorizer, profile, check.Options{TrustLog: true})
	must(t, err)
	return in
}

func plan(t testing.TB, in advice.Input) []*advice.Advice {
	t.Helper()
	found, err := advice.Plan(t.Context(), in)
	must(t, err)
	return found
}

// narrowed runs fix on the text, for the subjects of the change's command.
func narrowed(t *testing.T, world manifests, in advice.Input, change *advice.Change) manifests {
	t.Helper()
	var goals []narrow.Goal
	for _, word := range strings.Split(change.Commands[0], " --subject ")[1:] {
		subject, err := rbac.ParseSubject(word)
		must(t, err)
		goals = append(goals, narrow.Goal{Subject: subject, Keep: in.Evidence.For(subject).Keep})
	}
	files := &load.Input{Streams: []load.Stream{{Name: "world.yaml", Text: world.text(t)}}}
	result, err := fix.Run(t.Context(), fix.Input{Files: files, Before: in.Authorizer}, goals, nil)
	must(t, err)
	text, err := result.YAML(t.Context())
	must(t, err)
	return readManifests(t, text, "")
}

// closedBy edits the manifests as the advice says, and returns who has no path afterwards.
func closedBy(t *testing.T, world manifests, in advice.Input, item *advice.Advice) (closed []rbac.Subject) {
	t.Helper()
	moved := map[rbac.Subject]bool{}
	for _, change := range item.Changes {
		if change.Kind == advice.RemoveUnused {
			world = narrowed(t, world, in, change)
			continue
		}
		for _, edit := range change.Edits {
			if world = world.with(t, edit); edit.Action == advice.Move && edit.Object.Kind == "ServiceAccount" {
				moved[rbac.ServiceAccount(edit.Object.Namespace, edit.Object.Name)], moved[rbac.ServiceAccount(edit.To, edit.Object.Name)] = true, true
			}
		}
	}
	before := map[rbac.Subject][]string{}
	for _, standing := range in.Graph.Standings(reach.ClusterAdmin) {
		before[standing.Subject] = nil
	}
	changed := parse(t, world.text(t))
	if members := in.Authorizer.Snapshot.Members; len(members) > 0 {
		changed = withMembers(changed, members)
	}
	after := newGraph(changed.Authorizer, before)
	for _, standing := range in.Graph.Standings(reach.ClusterAdmin) {
		if _, still := after.Standing(standing.Subject, reach.ClusterAdmin); !still && !standing.BuiltIn && !moved[standing.Subject] {
			closed = append(closed, standing.Subject)
		}
	}
	return closed
}

func TestAdviceClosesExactlyWhatItPromises(t *testing.T) {
	kinds := map[string]int{}
	for seed := range uint64(60) {
		text, log := randomWorld(seed)
		world := readManifests(t, text, "")
		in := withLog(t, parse(t, world.text(t)), log)
		for _, item := range plan(t, in) {
			if closed := closedBy(t, world, in, item); !slices.Equal(closed, item.Closes) {
				t.Errorf("world %d: %q closes %v, not %v", seed, item.Text(), closed, item.Closes)
			}
			for _, change := range item.Changes {
				kinds[change.Kind]++
			}
			kinds[fmt.Sprint("together: ", item.Together)]++
		}
	}
	if len(kinds) != 8 {
		t.Errorf("the worlds do not try every kind of change: %v", kinds)
	}
}

func TestInALargeGraphAdviceNeverPromisesTooMuch(t *testing.T) {
	var all, exact int
	for seed := range uint64(60) {
		text, _ := randomWorld(seed)
		world := readManifests(t, text, "")
		in := parse(t, world.text(t))
		in.LargeAbove = 1
		for _, item := range plan(t, in) {
			closed := closedBy(t, world, in, item)
			if open := lists.Filter(item.Closes, func(s rbac.Subject) bool { return !slices.Contains(closed, s) }); len(open) > 0 {
				t.Errorf("world %d: after %q, %v still have a path", seed, item.Text(), open)
			}
			if all++; len(closed) == len(item.Closes) {
				exact++
			}
		}
	}
	if t.Logf("%d of %d are exact", exact, all); exact < all*9/10 || all < 60 {
		t.Error("that is too few")
	}
}

func TestAdviceForThePublicInstalls(t *testing.T) {
	sources, err := os.ReadFile(testenv.Corpus(t, "installs", "SOURCES.tsv"))
	must(t, err)
	read := func(path, namespace string) manifests {
		text, err := os.ReadFile(path)
		must(t, err)
		return readManifests(t, string(text), namespace)
	}
	var installs manifests
	for _, line := range strings.Split(strings.TrimSpace(string(sources)), "\n")[1:] {
		fields := strings.Split(line, "\t")
		installs = append(installs, read(testenv.Corpus(t, "installs", fields[0]+".yaml"), fields[7])...)
	}
	platform := slices.Concat(read(testenv.Testdata(t, "platform", "teams.yaml"), ""), read(testenv.Testdata(t, "platform", "mistakes.yaml"), ""))
	replaced := slices.DeleteFunc(slices.Clone(installs), func(object *unstructured.Unstructured) bool {
		return object.GetKind() == snapshot.KindClusterRoleBinding && object.GetName() == "sealed-secrets"
	})
	for _, world := range []manifests{installs, slices.Concat(replaced, platform)} {
		in := parse(t, world.text(t))
		items := plan(t, in)
		if t.Logf("%d items", len(items)); len(items) == 0 {
			t.Error("there is no advice")
		}
		for _, item := range items {
			if closed := closedBy(t, world, in, item); !slices.Equal(closed, item.Closes) {
				t.Errorf("%q closes %v, not %v", item.Text(), closed, item.Closes)
			}
		}
	}
}

func TestTheBestAdvice(t *testing.T) {
	root := account("ci", "root") + bind("", "root", "cluster-admin", "sa:ci/root")
	running := root + deployment("ci", "root", "root", "")
	for name, c := range map[string]struct{ world, want string }{
		"a token before an account's access": {
			running + token("ci", "old", "root") + grant("", "reader", "get secrets", "user:dana"),
			"Delete Secret ci/old, the token of sa:ci/root that never expires. [user:dana] low"},
		"one item for all teams": {
			running + grant("a", "a", "create pods", "group:a") + grant("b", "b", "create pods", "group:b") + namespace("c", "baseline") + grant("c", "c", "create pods", "group:c"),
			"Enforce the baseline Pod Security level in a and b. [group:a group:b] low"},
		"two tokens": {
			running + token("ci", "one", "root") + token("ci", "two", "root") + grant("", "reader", "get secrets", "user:dana"),
			"Delete Secret ci/one, the token of sa:ci/root that never expires, and delete Secret ci/two, the token of sa:ci/root that never expires. [user:dana] low together"},
		"Pod Security does not stop whoever can turn it off": {
			running + grant("a", "pods", "create pods", "user:dana") + grant("a", "labels", "patch namespaces", "user:dana"),
			"Delete RoleBinding a/pods, which binds user:dana. [user:dana] high"},
		"the name of a deleted token is free": {
			running + token("ci", "old", "root") + grant("ci", "read", "get secrets old", "user:dana") + grant("ci", "write", "create secrets", "user:dana"),
			"Move Deployment ci/root with sa:ci/root to a new namespace, ci-root. [user:dana] low"},
		"Pod Security that would stop a workload": {
			running + grant("a", "pods", "create pods", "user:dana") + deployment("a", "agent", "default", "securityContext: {privileged: true}"),
			"Enforce the baseline Pod Security level in a. [user:dana] high"},
		"a workload with data is not moved": {
			strings.Replace(running, "kind: Deployment", "kind: StatefulSet", 1) + grant("ci", "exec", "create pods/exec", "user:dana"),
			"Delete RoleBinding ci/exec, which binds user:dana. [user:dana] high"},
		"a lockdown": {
			flux("") + grant("a", "tenant", "create kustomizations.kustomize.toolkit.fluxcd.io", "user:dana"),
			"Set --default-service-account=default, --no-cross-namespace-refs=true and --no-remote-bases=true in Deployment flux/kustomize-controller. [user:dana] low"},
		"a shell would not pass the flags on": {
			flux("command: [sh, -c, 'exec kustomize-controller']") + grant("a", "tenant", "create kustomizations.kustomize.toolkit.fluxcd.io", "user:dana"),
			"Delete RoleBinding a/tenant, which binds user:dana. [user:dana] high"},
		"Pod Security refuses more than what takes over a node": {
			running + grant("a", "pods", "create pods", "user:dana") + deployment("a", "agent", "default", "ports: [{containerPort: 1, hostPort: 1}]"),
			"Enforce the baseline Pod Security level in a. [user:dana] high"},
		"only the subject that has the path": {
			running + grant("", "tokens", "create serviceaccounts/token", "group:system:authenticated", "sa:ci/root"),
			"Take group:system:authenticated out of ClusterRoleBinding tokens."},
		"none for an administrator": {bind("", "admins", "cluster-admin", "group:admins"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			got := ""
			if items := plan(t, parse(t, []byte(c.world))); len(items) > 0 {
				got = fmt.Sprint(items[0].Text(), " ", items[0].Closes, " ", items[0].Disruption(), map[bool]string{true: " together"}[items[0].Together])
			}
			if got != c.want && (!strings.HasSuffix(c.want, ".") || !strings.HasPrefix(got, c.want)) {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestGentleAdviceIsNeverReplacedByHarshAdvice(t *testing.T) {
	var world string
	for i := range 30 {
		name := fmt.Sprint("t", i)
		world += account(name, "root") + bind("", name, "cluster-admin", "sa:"+name+"/root") + token(name, "old", "root") + grant(name, "read"+name, "get secrets", "group:"+name)
	}
	items := plan(t, parse(t, []byte(world)))
	if len(items) < 20 || slices.ContainsFunc(items, func(item *advice.Advice) bool { return item.Changes[0].Kind != advice.DeleteToken }) {
		t.Errorf("got %v", lists.Map(items, (*advice.Advice).Text))
	}
}

// BenchmarkPlan measures the advice alone, on the input that LEASTWISE_BENCH_CLUSTER names, and what share that is of reading
// and auditing the input. The command hides some of that share, since it looks for advice while it applies the rules.
func BenchmarkPlan(b *testing.B) {
	path := os.Getenv("LEASTWISE_BENCH_CLUSTER")
	if path == "" {
		testenv.Skip(b, "it needs LEASTWISE_BENCH_CLUSTER, a folder of manifests")
	}
	start := time.Now()
	files, err := load.Read(b.Context(), load.Options{Paths: []string{path}})
	must(b, err)
	in := inputOf(files.Objects)
	_, err = risk.Audit(b.Context(), in.Authorizer, func() *reach.Graph { return in.Graph }, risk.Options{})
	must(b, err)
	audit := time.Since(start)
	for b.Loop() {
		in.Origins = origin.New(in.Authorizer.Snapshot, origin.Choices{})
		plan(b, in)
	}
	b.ReportMetric(100*b.Elapsed().Seconds()/float64(b.N)/audit.Seconds(), "%-of-audit")
}
