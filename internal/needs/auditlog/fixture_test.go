package auditlog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"testing"
	"time"

	"leastwise/internal/needs"
)

type object = map[string]any

const (
	operator = "system:serviceaccount:shop:operator"
	deployer = "system:serviceaccount:tenant:deployer"
)

var epoch = time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)

// request is what a test says about one event. The zero fields are those of an ordinary success.
type request struct {
	user, as                                    string
	verb, group, resource, sub, namespace, name string
	uri, stage, decision, message               string
	code, second                                int
	asDetails                                   object
}

func (r request) resourcePath() string {
	scope := ""
	if r.namespace != "" && r.resource != "namespaces" {
		scope = "namespaces/" + r.namespace
	}
	return path.Join("v1", scope, r.resource, r.name, r.sub)
}

func (r request) time() string {
	return epoch.Add(time.Duration(r.second) * time.Second).Format(time.RFC3339Nano)
}

// event is r as the API server logs it.
func (r request) event() object {
	prefix := "/api"
	if r.group != "" {
		prefix = "/apis/" + r.group
	}
	e := object{
		"kind": "Event", "apiVersion": "audit.k8s.io/v1", "level": "Metadata", "auditID": "chosen-by-the-client",
		"stage": cmp.Or(r.stage, "ResponseComplete"), "verb": r.verb, "requestURI": cmp.Or(r.uri, prefix+"/"+r.resourcePath()),
		"user":      object{"username": cmp.Or(r.user, operator), "groups": []string{"system:authenticated"}},
		"sourceIPs": []string{"192.0.2.1"}, "userAgent": "test/v1 (linux/amd64)", "requestReceivedTimestamp": r.time(), "stageTimestamp": r.time(),
	}
	if r.resource != "" {
		e["objectRef"] = object{"apiGroup": r.group, "resource": r.resource, "subresource": r.sub, "namespace": r.namespace, "name": r.name}
	}
	if r.stage == "RequestReceived" {
		return e
	}
	e["responseStatus"] = object{"code": cmp.Or(r.code, 200), "message": r.message}
	if r.decision != "none" {
		e["annotations"] = object{"authorization.k8s.io/decision": cmp.Or(r.decision, "allow"), "authorization.k8s.io/reason": `RBAC: allowed by RoleBinding "app/shop"`}
	}
	if r.as != "" {
		e["impersonatedUser"] = with(r.asDetails, object{"username": r.as})
	}
	return e
}

// gkeEntry is r as Cloud Logging has it, without the labels that older clusters lack.
func (r request) gkeEntry() object {
	group := cmp.Or(r.group, "core")
	check := object{"permission": "unused"}
	if r.decision == "" {
		check["granted"] = true
	}
	payload := object{
		"serviceName": "k8s.io", "methodName": "io.k8s." + group + ".v1." + r.resource + "." + r.verb, "resourceName": group + "/" + r.resourcePath(),
		"authenticationInfo": object{"principalEmail": cmp.Or(r.user, operator), "authoritySelector": r.as}, "authorizationInfo": []object{check},
	}
	if r.resource == "" {
		payload["methodName"], payload["resourceName"] = "io.k8s."+r.verb, r.uri[1:]
	}
	return object{"protoPayload": payload, "timestamp": r.time(), "operation": object{"first": true, "last": r.stage == ""}}
}

// aksRow is r as a row of the AKSAudit table, whose objects are strings.
func (r request) aksRow() object {
	e := r.event()
	row := object{"AuditId": "1", "Stage": e["stage"], "Verb": e["verb"], "RequestUri": e["requestURI"], "RequestReceivedTime": r.time(), "Type": "AKSAudit"}
	for column, field := range map[string]string{"User": "user", "ObjectRef": "objectRef", "ResponseStatus": "responseStatus", "Annotations": "annotations"} {
		row[column] = "None"
		if e[field] != nil {
			row[column] = compact(e[field])
		}
	}
	return row
}

func with(a, b object) object {
	for key, value := range a {
		b[key] = value
	}
	return b
}

func compact(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func pretty(value any) string {
	var out bytes.Buffer
	if err := json.Indent(&out, []byte(compact(value)), "", "  "); err != nil {
		panic(err)
	}
	return out.String() + "\n"
}

func each[T any](requests []request, convert func(request) T) []T {
	converted := make([]T, len(requests))
	for i, r := range requests {
		converted[i] = convert(r)
	}
	return converted
}

func lines[T any](values []T) string {
	var out strings.Builder
	for _, value := range values {
		out.WriteString(compact(value) + "\n")
	}
	return out.String()
}

func logOf(requests ...request) string { return lines(each(requests, request.event)) }

func readText(t testing.TB, text string) (needs.Profile, error) {
	t.Helper()
	return Read(t.Context(), []string{"-"}, Options{Stdin: strings.NewReader(text)})
}

func mustRead(t testing.TB, text string) needs.Profile {
	t.Helper()
	profile, err := readText(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return profile
}

// summary has a line for each need and denial: who, what, the names and the count.
func summary(profile needs.Profile) string {
	var out []string
	for i, n := range append(profile.Needs, profile.Denied...) {
		logged, _ := n.Logged()
		line := fmt.Sprintf("%s %s %v x%d", n.Subject.Name, n.Permission, logged.Names, logged.Count)
		if i >= len(profile.Needs) {
			line = "denied: " + line
		}
		out = append(out, line)
	}
	return strings.Join(out, "\n")
}

func gapSummary(profile needs.Profile) string {
	var out []string
	for _, gap := range profile.Gaps {
		out = append(out, fmt.Sprintf("%s:%d", gap.Kind, gap.Line))
	}
	return strings.Join(out, " ")
}

func expect(t testing.TB, got string, want ...string) {
	t.Helper()
	if joined := strings.Join(want, "\n"); got != joined {
		t.Errorf("got:\n%s\nwant:\n%s", got, joined)
	}
}

// skipIfShort keeps the slow tests out of the run under the race detector.
func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
}
