package auditlog

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/needs"
)

func TestWhatARequestIsCreditedWith(t *testing.T) {
	cannot := func(object, verb, resource string) string {
		return fmt.Sprintf(`%s %q is forbidden: User %q cannot %s resource %q in API group "" in the namespace "shop"`, resource, object, operator, verb, resource)
	}
	watch := request{verb: "watch", resource: "pods"}
	at := func(r request, stage string) request { r.stage = stage; return r }
	asDeployer := request{verb: "delete", resource: "pods", namespace: "tenant", name: "a", as: deployer,
		asDetails: object{"groups": []string{"system:serviceaccounts", "system:serviceaccounts:tenant", "system:authenticated"}}}
	refused := request{verb: "list", resource: "secrets", decision: "forbid", code: 403}
	for name, test := range map[string]struct {
		requests []request
		want     []string
	}{
		"stages count once, and a shared ID does not hide a request": {
			[]request{at(watch, "RequestReceived"), at(watch, "ResponseStarted"), watch, at(watch, "RequestReceived"), at(watch, "ResponseStarted")},
			[]string{"operator watch pods cluster-wide [] x2"}},
		"a 404 used its permission": {
			[]request{{verb: "get", resource: "configmaps", namespace: "shop", name: "absent", code: 404}},
			[]string{"operator get configmaps in shop [absent] x1"}},
		"the arrival of a denied request is no need": {
			[]request{at(refused, "RequestReceived"), refused},
			[]string{"denied: operator list secrets cluster-wide [] x1"}},
		"impersonation": {
			[]request{at(asDeployer, "RequestReceived"), asDeployer},
			[]string{"operator impersonate serviceaccounts in tenant [deployer] x1", "deployer delete pods in tenant [a] x1"}},
		"impersonation of a user with groups, a UID and extras": {
			[]request{{verb: "list", resource: "pods", as: "dana", asDetails: object{"groups": []string{"ops", "system:authenticated"}, "uid": "7", "extra": object{"scopes": []string{"view"}}}}},
			[]string{"operator impersonate groups cluster-wide [ops] x1", "operator impersonate users cluster-wide [dana] x1",
				"operator impersonate uids.authentication.k8s.io cluster-wide [7] x1", "operator impersonate userextras.authentication.k8s.io/scopes cluster-wide [view] x1",
				"dana list pods cluster-wide [] x1"}},
		"refused impersonation": {
			[]request{{verb: "list", resource: "pods", decision: "none", code: 403, message: cannot("other", "impersonate", "serviceaccounts")}},
			[]string{"denied: operator impersonate serviceaccounts in shop [other] x1"}},
		"an apply that created": {
			[]request{{verb: "patch", resource: "services", namespace: "shop", name: "web", code: 201}},
			[]string{"operator create services in shop [web] x1", "operator patch services in shop [web] x1"}},
		"an apply that may not create": {
			[]request{{verb: "patch", resource: "services", namespace: "shop", name: "web", code: 403, message: cannot("web", "create", "services")}},
			[]string{"operator patch services in shop [web] x1", "denied: operator create services in shop [web] x1"}},
		"a refusal by admission": {
			[]request{{verb: "delete", resource: "pods", namespace: "shop", name: "a", code: 403, message: "admission webhook denied the request"}},
			[]string{"operator delete pods in shop [a] x1"}},
		"a role with permissions that its author lacks": {
			[]request{{verb: "create", group: "rbac.authorization.k8s.io", resource: "roles", namespace: "shop", code: 403,
				message: "is attempting to grant RBAC permissions not currently held:\n" + `{APIGroups:[""], Resources:["secrets"], Verbs:["get" "list"]}`}},
			[]string{"operator create roles.rbac.authorization.k8s.io in shop [] x1", "denied: operator get secrets in shop [] x1", "denied: operator list secrets in shop [] x1"}},
		"a stray namespace from the body": {
			[]request{{verb: "create", resource: "nodes", namespace: "stray", name: "n", uri: "/api/v1/nodes"}, {verb: "create", resource: "namespaces", namespace: "new", name: "new", uri: "/api/v1/namespaces"}},
			[]string{"operator create namespaces cluster-wide [new] x1", "operator create nodes cluster-wide [n] x1"}},
		"a URL loses its query": {
			[]request{{verb: "head", uri: "/livez/ping?timeout=1s"}, {verb: "get", uri: "/apis/apps/v1"}},
			[]string{"operator get /apis/apps/v1 [] x1", "operator head /livez/ping [] x1"}},
		"a request for * does not become a wildcard": {
			[]request{{verb: "list", resource: "*", code: 404}, {verb: "get", uri: "/*", code: 404}, watch},
			[]string{"operator watch pods cluster-wide [] x1"}},
	} {
		t.Run(name, func(t *testing.T) {
			profile := mustRead(t, logOf(test.requests...))
			expect(t, summary(profile), test.want...)
			expect(t, gapSummary(profile))
		})
	}
}

func TestConstrainedImpersonation(t *testing.T) {
	event := request{verb: "list", resource: "pods", namespace: "tenant", as: deployer}.event()
	event["authenticationMetadata"] = object{"impersonationConstraint": "impersonate:serviceaccount"}
	expect(t, summary(mustRead(t, compact(event))),
		"operator impersonate-on:serviceaccount:list pods in tenant [] x1",
		"operator impersonate:serviceaccount serviceaccounts.authentication.k8s.io in tenant [deployer] x1",
		"deployer list pods in tenant [] x1")
}

func TestOnlyAuthorizedNamesCanSatisfyANeed(t *testing.T) {
	profile := mustRead(t, logOf(
		request{verb: "create", resource: "configmaps", namespace: "shop", name: "from-the-body", uri: "/api/v1/namespaces/shop/configmaps"},
		request{verb: "create", resource: "serviceaccounts", sub: "token", namespace: "shop", name: "builder"}))
	var got []string
	for _, n := range profile.Needs {
		got = append(got, fmt.Sprint(n.Requests()))
	}
	expect(t, strings.Join(got, "\n"), "[create configmaps in shop]", "[create serviceaccounts/token named builder in shop]")
}

func TestFewNamesAreKeptWhateverTheOrder(t *testing.T) {
	var requests []request
	for i := range 3 * needs.MaxNames {
		requests = append(requests, request{verb: "get", resource: "pods", namespace: "shop", name: fmt.Sprintf("%02d", i*7%24)})
	}
	for range 2 {
		logged, _ := mustRead(t, logOf(requests...)).Needs[0].Logged()
		expect(t, fmt.Sprint(logged.Names, logged.MoreNames), "[00 01 02 03 04 05 06 07] true")
		slices.Reverse(requests)
	}
}

func TestAnArrivalWithoutAnOutcomeIsAGap(t *testing.T) {
	unauthenticated := request{verb: "list", resource: "nodes", stage: "ResponseStarted", code: 401, decision: "none"}.event()
	unauthenticated["user"] = object{}
	profile := mustRead(t, logOf(sample[0], request{verb: "delete", resource: "pods", namespace: "shop", name: "a", stage: "RequestReceived"})+compact(unauthenticated))
	expect(t, summary(profile), sampleSummary[0])
	expect(t, gapSummary(profile), "log-unanswered-request:0")
	expect(t, fmt.Sprint(profile.Gaps[0].Concerns), "[delete pods in shop]")
}
