package answer

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/lists"
	"leastwise/internal/load"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// ownGroup is the API group of the rules that make roles differ from each other.
const ownGroup = "marker.example.com"

var (
	someRules = []string{
		`{apiGroups: [""], resources: [secrets], verbs: [create]}`, `{apiGroups: [""], resources: [secrets], verbs: [get, list]}`,
		`{apiGroups: [""], resources: [pods, nodes], verbs: ["*"]}`, `{apiGroups: [apps], resources: ["*"], verbs: [get, patch]}`,
		`{apiGroups: [""], resources: [namespaces], resourceNames: [a], verbs: [get, patch]}`, `{nonResourceURLs: [/metrics], verbs: [get]}`,
		`{apiGroups: [""], resources: [serviceaccounts], resourceNames: [app], verbs: [impersonate]}`,
		`{apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], verbs: [bind]}`,
		`{apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings], verbs: [create]}`,
		`{apiGroups: [""], resources: [configmaps], verbs: [update, deploy]}`,
	}
	someNamespaces = []string{"a", "b", "c", "d", "kube-system"}
	someAccounts   = []rbac.Subject{rbac.ServiceAccount("a", "app"), rbac.ServiceAccount("b", "app"), rbac.ServiceAccount("b", "default"),
		rbac.ServiceAccount("c", "default"), rbac.FromUsername("ann"), rbac.FromUsername("bob")}
)

// writeAlike writes a cluster whose bindings share a few roles, and the same cluster with a different role for each binding.
func writeAlike(t *testing.T, random *rand.Rand) {
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	roles := lists.Map(make([]int, 3), func(int) string { return pick(someRules) + ", " + pick(someRules) + ", " + pick(someRules) })
	files := map[string]string{}
	for i := range 30 {
		kind, namespace, subject := "RoleBinding", pick(someNamespaces), someAccounts[random.IntN(len(someAccounts))]
		if random.IntN(12) == 0 {
			kind = "ClusterRoleBinding"
		}
		const objects = "---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: r%d}, rules: [%s]}\n" +
			"---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: %s, metadata: {name: b%[1]d, namespace: %[4]s}, " +
			"roleRef: {kind: ClusterRole, name: r%[1]d}, subjects: [{kind: User, name: '%[5]s'}]}\n"
		rules := pick(roles)
		files["shared.yaml"] += fmt.Sprintf(objects, i, rules, kind, namespace, subject.Username())
		rules += fmt.Sprintf(", {apiGroups: [%s], resources: [r%d], verbs: [get]}", ownGroup, i)
		files["apart.yaml"] += fmt.Sprintf(objects, i, rules, kind, namespace, subject.Username())
	}
	for i := range 2 * len(someAccounts) {
		verb, resource, _ := strings.Cut(pick([]string{"list secrets", "get pods", "create secrets"}), " ")
		files["audit.log"] += fmt.Sprintf(`{"kind": "Event", "apiVersion": "audit.k8s.io/v1", "auditID": "%d", "stage": "ResponseComplete", "verb": %q, `+
			`"user": {"username": %q}, "objectRef": {"resource": %q, "namespace": %q}, "requestReceivedTimestamp": "2026-05-01T09:00:00Z"}`+"\n",
			i, verb, someAccounts[i/2].Username(), resource, pick(someNamespaces))
	}
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// results has a line for each finding and row. On the way, it checks that batches with one Like have the same rows.
func results(t *testing.T, file string, folded *int) []string {
	in := &Input{Files: must(load.Read(t.Context(), load.Options{Paths: []string{file}, KeepStreams: true})),
		Process: Process{Progress: func() (func(string), func()) { return func(string) {}, func() {} }}}
	in.Index()
	e := Evidence{TrustLog: true}
	e.Logs = []string{"audit.log"}
	var lines []string
	// These two rules are about all of a role, so the added rule changes them.
	for _, listed := range must(Audit(t.Context(), in, AuditQuestion{Evidence: e})).Report.Findings {
		if f := listed.Read(); f.Rule != "default-account" && f.Rule != "dead-binding" {
			lines = append(lines, fmt.Sprint(f.Rule, f.Severity, f.Subject, f.Cause, f.Message, f.Remedy, f.Line, f.Permissions, f.Usage, f.UsageReason, f.Unused, f.Enough,
				lists.Map(f.Grants, func(g report.Grant) string { return fmt.Sprint(g.Binding, g.Line, g.Rule) })))
		}
	}
	checked := must(Check(t.Context(), in, e))
	for _, rows := range []report.Rows[report.CheckedPermission]{checked.Unused, checked.Unknown, checked.TooWide} {
		lines = append(lines, linesOf(t, rows, folded, func(row report.CheckedPermission) []any { return []any{row.Permission(), row.Reason, row.Keep} })...)
	}
	lost := must(Fix(t.Context(), in, FixQuestion{Evidence: e})).Report.Lost
	lines = append(lines, linesOf(t, lost, folded, func(row report.Change) []any { return []any{row.Permission(), row.Common} })...)
	for _, subject := range someAccounts {
		shown := newShow(in.Authorizer, subject, subject.User(), "").Permissions
		lines = append(lines, linesOf(t, shown, folded, func(row report.GrantedPermission) []any { return []any{row.Permission()} })...)
	}
	return slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, ownGroup) })
}

func linesOf[T any](t *testing.T, rows report.Rows[T], folded *int, shown func(T) []any) (lines []string) {
	firsts := map[lists.Key][]string{}
	for _, batch := range rows {
		texts := lists.Map(batch.Read(), func(row T) string {
			return strings.ReplaceAll(string(must(json.Marshal(shown(row)))), fmt.Sprintf(`"namespace":%q`, batch.Area.Namespace()), "here")
		})
		if first, seen := firsts[batch.Like]; len(texts) != batch.Count || seen && !slices.Equal(first, texts) {
			t.Errorf("%s %s counts %d, and has\n%s\nbut is like\n%s", batch.Subject, batch.Area, batch.Count, texts, first)
		} else if seen {
			*folded++
		}
		firsts[batch.Like] = texts
		lines = append(lines, lists.Map(texts, func(text string) string { return fmt.Sprint(batch.Subject, batch.Area, text) })...)
	}
	return lines
}

func TestSharingWorkBetweenBindingsChangesNoResult(t *testing.T) {
	t.Chdir(t.TempDir())
	folded := 0
	for seed := range uint64(25) {
		writeAlike(t, rand.New(rand.NewPCG(seed, 0)))
		shared, apart := results(t, "shared.yaml", &folded), results(t, "apart.yaml", new(int))
		inShared, inApart := lists.SetOf(shared), lists.SetOf(apart)
		if different := lists.Filter(slices.Concat(shared, apart), func(line string) bool { return inShared[line] != inApart[line] }); len(different) > 0 {
			t.Fatalf("seed %d: these are in one result only:\n%s", seed, strings.Join(different, "\n"))
		}
	}
	if folded < 100 {
		t.Errorf("only %d batches were like another", folded)
	}
}
