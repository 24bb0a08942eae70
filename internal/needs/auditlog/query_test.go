package auditlog

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/logsummary"
	"leastwise/internal/test/testenv"
)

// typedColumns are those in docs/log-summaries.md.
const typedColumns = `stage VARCHAR, verb VARCHAR, requestURI VARCHAR, requestReceivedTimestamp VARCHAR,
  "user" ROW(username VARCHAR, "groups" ARRAY(VARCHAR)),
  impersonatedUser ROW(username VARCHAR, uid VARCHAR, "groups" ARRAY(VARCHAR), extra MAP(VARCHAR, ARRAY(VARCHAR))),
  objectRef ROW(apiGroup VARCHAR, resource VARCHAR, subresource VARCHAR, namespace VARCHAR, name VARCHAR),
  responseStatus ROW(code INTEGER, message VARCHAR),
  annotations MAP(VARCHAR, VARCHAR), authenticationMetadata MAP(VARCHAR, VARCHAR)`

const secret = "hunter2"

// awkwardRequests reach each rule that makes a need of an event.
func awkwardRequests() []request {
	cannot := func(name, verb, resource string) string {
		return fmt.Sprintf(`%s %q is forbidden: User %q cannot %s resource %q in API group "" in the namespace "shop"`, resource, name, operator, verb, resource)
	}
	all := []request{
		{verb: "list", resource: "pods", uri: "/api/v1/pods?continue=" + secret},
		{verb: "watch", resource: "pods", stage: "ResponseStarted"}, {verb: "watch", resource: "pods"}, {verb: "watch", resource: "pods", stage: "ResponseStarted"},
		{verb: "delete", resource: "nodes", name: "n", stage: "RequestReceived"},
		{verb: "get", uri: "/healthz?token=" + secret}, {verb: "get", uri: "/apis/apps/v1"},
		{verb: "get", resource: "pods", sub: "proxy", namespace: "shop", name: "web", uri: "/api/v1/namespaces/shop/pods/web/proxy/" + secret},
		{verb: "get", resource: "namespaces", namespace: "shop", name: "shop"}, {verb: "get", resource: "namespaces", namespace: "blog", name: "blog"},
		{verb: "update", resource: "namespaces", sub: "finalize", namespace: "shop", name: "shop"},
		{verb: "create", resource: "namespaces", namespace: "new", name: "new", uri: "/api/v1/namespaces", code: 201},
		{verb: "create", resource: "nodes", namespace: "from-the-body", name: "a/b?", uri: "/api/v1/nodes", code: 201},
		{verb: "patch", group: "apps", resource: "deployments", namespace: "shop", name: "web", code: 201},
		{verb: "patch", resource: "services", namespace: "shop", name: "s", code: 403, message: cannot("s", "create", "services")},
		{verb: "list", resource: "secrets", code: 403, decision: "none", message: cannot("other", "impersonate", "serviceaccounts")},
		{verb: "update", resource: "secrets", namespace: "shop", name: "db", code: 403, message: "admission webhook denied the password " + secret},
		{verb: "update", resource: "secrets", namespace: "shop", name: "db", code: 422, message: "invalid value " + secret},
		{verb: "create", group: "rbac.authorization.k8s.io", resource: "roles", namespace: "shop", code: 403, message: "user is attempting to grant " + logsummary.NotHeld +
			"\n" + `{APIGroups:[""], Resources:["pods"], Verbs:["get" "list"]}` + "\n" + `{APIGroups:["apps"], Resources:["jobs"], ResourceNames:["a}"], Verbs:["get"]}`},
		{verb: "get", resource: "pods", namespace: "shop", name: "p", as: deployer},
		{verb: "get", resource: "pods", namespace: "shop", name: "p", as: "dana", asDetails: object{"uid": "7", "groups": []string{"devs"}, "extra": object{"Scopes": []string{"a", "b"}}}},
		{verb: "list", resource: "pods", user: "NULL"}, {verb: "list", resource: "pods", user: "é \"x\", 'y'\\\n\t=1"},
		{verb: "list", resource: "configmaps", namespace: "shop"}, {verb: "list", resource: "configmaps", namespace: "shop", name: "one"},
	}
	for i := range 30 {
		name := fmt.Sprint([]string{"a", "B", "é"}[i%3], 30-i)
		all = append(all,
			request{verb: "get", resource: "configmaps", namespace: "shop", name: name, code: []int{200, 404}[i%2]},
			request{verb: "get", resource: "secrets", namespace: "shop", name: name, code: 403, decision: "forbid", message: cannot(name, "get", "secrets")},
			request{verb: "get", resource: "services", namespace: "shop", name: fmt.Sprint(i % needs.MaxNames)})
	}
	for i := range all {
		all[i].second = i * 37 % 101
	}
	return all
}

func awkwardEvents() []object {
	events := each(awkwardRequests(), request.event)
	get := request{verb: "get", resource: "leases", group: "coordination.k8s.io", namespace: "shop", name: "l"}
	for _, when := range []string{"2026-05-01T12:00:00Z", "2026-05-01T12:00:00.5Z", "2026-05-01T13:00:00.123456789+02:00"} {
		events = append(events, with(object{"requestReceivedTimestamp": when, "requestObject": object{"data": secret}}, get.event()))
	}
	for i, reason := range []string{eksReason, gkeReason, aksReason, "the token " + secret + " is good", ""} {
		events = append(events, because(reason, request{verb: "list", resource: "pods", user: fmt.Sprint("person", i)}))
	}
	for _, uri := range []string{"/api/v1/watch/pods", "/api/v1/watch/namespaces/a/pods/b", "/apis/apps/v1/namespaces/a/deployments/b/scale", "/api/v1/namespaces/a/status", "/api/v1/nodes/n/"} {
		events = append(events, request{verb: "get", user: "no-object-ref", uri: uri}.event())
	}
	return append(events,
		with(object{"user": object{}}, request{verb: "get", uri: "/" + secret, code: 401, decision: "none"}.event()),
		with(object{"authenticationMetadata": object{"impersonationConstraint": "impersonate:user-info"}}, request{verb: "list", resource: "pods", as: "erin"}.event()))
}

// serverLine has its fields in the API server's order, on which the reading of a cut event depends.
const serverLine = `{"kind":"Event","apiVersion":"audit.k8s.io/v1","auditID":"1","stage":"ResponseComplete","requestURI":"/api/v1/namespaces/shop/secrets/db",` +
	`"verb":"update","user":{"username":"pat"},"sourceIPs":["192.0.2.1"],"userAgent":"a","objectRef":{"resource":"secrets","namespace":"shop","name":"db"},` +
	`"responseStatus":{"code":200},"requestObject":{"data":"` + secret + `"},"responseObject":{"data":"` + secret + `"},` +
	`"requestReceivedTimestamp":"2026-05-01T12:00:00Z","stageTimestamp":"2026-05-01T12:00:01Z","annotations":{"pod-security":"a long text"}}`

func cutAfter(text string) string { return serverLine[:strings.LastIndex(serverLine, text)+len(text)] }

func aksRecord(category string) func(string) object {
	return func(event string) object { return object{"category": category, "properties": object{"log": event}} }
}

func tempFile(t *testing.T, name, text string) string {
	return filepath.Join(writeFolder(t, map[string]string{name: text}), name)
}

func gapKinds(p needs.Profile) []diag.GapKind {
	return lists.Map(p.Gaps, func(gap diag.Gap) diag.GapKind { return gap.Kind })
}

// expectSame compares all that two profiles say, but for the wording and the places of gaps.
func expectSame(t *testing.T, got, want needs.Profile) {
	t.Helper()
	if !slices.Equal(gapKinds(got), gapKinds(want)) {
		t.Errorf("got the gaps %s, want %s", compact(got.Gaps), compact(want.Gaps))
	}
	got.Gaps, want.Gaps = nil, nil
	if !reflect.DeepEqual(got, want) {
		a, b := strings.Split(pretty(got.Saved()), "\n"), strings.Split(pretty(want.Saved()), "\n")
		i := 0
		for i < min(len(a), len(b))-1 && a[i] == b[i] {
			i++
		}
		around := func(all []string) string { return strings.Join(all[max(0, i-15):min(len(all), i+8)], "\n") }
		t.Errorf("the summary gives\n%s\nand the log gives\n%s", around(a), around(b))
	}
}

// summariseAndCompare returns the summary of a file, which must say what the file says.
func summariseAndCompare(t *testing.T, sql engine, q logsummary.Query, file, columns string, asJSON bool) string {
	t.Helper()
	q.Table, q.Form = sql.table(t, file, columns), cmp.Or(q.Form, "apiserver")
	start := time.Now()
	result := sql.summarise(t, q, asJSON)
	took, want := time.Since(start), must(Read(t.Context(), []string{file}, Options{}))
	expectSame(t, mustRead(t, result), want)
	t.Logf("%d needs and %d denials; %d bytes became %d bytes in %d lines, in %s",
		len(want.Needs), len(want.Denied), must(os.Stat(file)).Size(), len(result), strings.Count(result, "\n"), took.Round(time.Millisecond))
	return result
}

func TestDuckDB(t *testing.T) {
	skipIfShort(t)
	testEngine(t, newDuckDB(t))
}

func TestTrino(t *testing.T) {
	skipIfShort(t)
	testEngine(t, startTrino(t))
}

func testEngine(t *testing.T, sql engine) {
	events := lists.Map(awkwardEvents(), func(e object) string { return compact(e) })
	log := strings.Join(events, "\n") + "\n"
	cut := []string{cutAfter(`"requestObject":{"da`), cutAfter(`"responseObject":{"da`) + "[Truncated...]", cutAfter(`"a long`), cutAfter(`"responseStatus":{"co`), cutAfter(`"stageTime`)}
	cloudWatch := func(event string) object { return object{"id": "1", "timestamp": 1772448492393, "message": event} }
	const klog = `I0501 12:00:00.000000       1 controller.go:615] quota admission added evaluator for: {apps deployments}`
	for i, c := range []struct{ name, form, text, columns, column string }{
		{name: "lines", text: log},
		{name: "a named column", text: lines(lists.Map(events, func(e string) object { return object{"Raw Event": e, "day": "1"} })), columns: `"day" VARCHAR, "Raw Event" VARCHAR`, column: "Raw Event"},
		{name: "any column", text: lines(lists.Map(events, func(e string) object { return object{"raw": e, "day": "1"} })), columns: `"day" VARCHAR, raw VARCHAR`},
		{name: "typed columns", text: log, columns: typedColumns},
		{name: "damage", text: log + "\n" + klog + "\n" + `{"other":"log"}` + "\n" + events[0][:200] + secret + "\n" + secret + "\n"},
		{name: "EKS subscription", form: "eks", text: lines([]object{{"logEvents": lists.Map(slices.Concat(events, cut), cloudWatch)}, {"logEvents": lists.Map([]string{klog}, cloudWatch)}})},
		{name: "EKS columns", form: "eks", text: lines(lists.Map(events, cloudWatch)), columns: `"timestamp" BIGINT, message VARCHAR`},
		{name: "EKS page", form: "eks", text: lines([]object{{"events": lists.Map(events[:2], cloudWatch), "nextToken": secret}})},
		{name: "EKS without its form", text: "2026-05-01T12:00:00Z " + events[0] + "\n" + lines(lists.Map(events[1:3], cloudWatch))},
		{name: "AKS", form: "aks", text: lines(slices.Concat(lists.Map(slices.Concat(events, cut), aksRecord("kube-audit")), lists.Map(events[:9], aksRecord("kube-audit-admin"))))},
		{name: "AKS columns", form: "aks", text: lines(lists.Map(events, aksRecord("kube-audit"))), columns: `category VARCHAR, properties ROW(log VARCHAR)`},
		{name: "AKS table", form: "aks", text: lines(each(awkwardRequests(), request.aksRow))},
		{name: "AKS table without its form", text: lines(lists.Map(each(awkwardRequests()[:3], request.aksRow), func(row object) object { return with(object{"Type": "AKSAuditAdmin"}, row) }))},
		{name: "AKS category without its form", text: lines([]object{{"category": "kube-audit-admin", "log": events[0]}})},
		{name: "an event with a list", text: lines([]object{with(object{"items": []object{}}, awkwardEvents()[0]), {"log": events[1], "events": []object{}}})},
		{name: "GKE", form: "gke", text: lines(each(slices.DeleteFunc(awkwardRequests(), func(r request) bool { return strings.Contains(r.name, "?") }), request.gkeEntry)) +
			`{"protoPayload":{"serviceName":"compute.googleapis.com","methodName":"v1.insert"}}` + "\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			result := summariseAndCompare(t, sql, logsummary.Query{Form: c.form, Column: c.column}, tempFile(t, "audit.log", c.text), c.columns, i%2 == 1)
			if strings.Contains(result, secret) {
				t.Errorf("a secret value is in the summary:\n%s", result)
			}
			if rows := strings.Count(result, logsummary.Mark); rows > len(events)/2 {
				t.Errorf("%d events became %d rows", len(events), rows)
			}
		})
	}
	t.Run("a table that lacks fields", func(t *testing.T) {
		table := sql.table(t, tempFile(t, "audit.log", logOf(request{verb: "create", resource: "pods", sub: "exec", namespace: "shop", name: "web"})),
			`verb VARCHAR, requestURI VARCHAR, "user" ROW(username VARCHAR), objectRef ROW(resource VARCHAR, name VARCHAR)`)
		got := mustRead(t, sql.summarise(t, logsummary.Query{Form: "apiserver", Table: table}, false))
		expect(t, summary(got), "operator create pods/exec in shop [web] x1")
		expect(t, gapSummary(got), "log-missing-column:0")
	})
	t.Run("a file that was cut", func(t *testing.T) {
		table := sql.table(t, tempFile(t, "audit.log", "2026-05-01T12:00:00Z "+serverLine+"\n2026-05-01T12:00:00Z "+cut[0]), "")
		expect(t, gapSummary(mustRead(t, sql.summarise(t, logsummary.Query{Form: "eks", Table: table}, false))), "log-corrupt-record:0")
	})
	t.Run("the wrong form", func(t *testing.T) {
		table := sql.table(t, testenv.Testdata(t, "audit-logs", "gke-sink.jsonl"), "")
		_, err := readText(t, sql.summarise(t, logsummary.Query{Form: "apiserver", Table: table}, false))
		if err == nil || !strings.Contains(err.Error(), "4 records of the summarised log could not be parsed") {
			t.Errorf("got %v", err)
		}
	})
	for i, file := range must(filepath.Glob(filepath.Join(testenv.Testdata(t, "audit-logs"), "*.*"))) {
		if name := filepath.Base(file); slices.Contains([]string{".json", ".jsonl", ".gz"}, filepath.Ext(name)) && name != "expected.json" {
			form := name[:strings.IndexAny(name, "-.")]
			t.Run(name, func(t *testing.T) { summariseAndCompare(t, sql, logsummary.Query{Form: form}, file, "", i%2 == 1) })
		}
	}
	t.Run("Kueue", func(t *testing.T) {
		for i, name := range []string{"before", "after", "broken"} {
			summariseAndCompare(t, sql, logsummary.Query{}, testenv.Corpus(t, "cases", "kueue", name+".audit.jsonl.gz"), "", i%2 == 1)
		}
	})
	t.Run("500000 events", func(t *testing.T) {
		generate := exec.CommandContext(t.Context(), "python3", testenv.Corpus(t, "lab", "big-audit-log"), "500000")
		file := must(os.Create(filepath.Join(t.TempDir(), "audit.log")))
		generate.Stdout = file
		must(0, cmp.Or(generate.Run(), file.Close()))
		summariseAndCompare(t, sql, logsummary.Query{}, file.Name(), "", false)
	})
}
