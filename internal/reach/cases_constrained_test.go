package reach_test

import (
	"slices"
	"testing"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/reach/route"
)

const authenticationAPI = ".authentication.k8s.io"

var (
	asAnyAccountInOps = inOps("impersonate:serviceaccount serviceaccounts" + authenticationAPI)
	asBob             = everywhere("impersonate:user-info users" + authenticationAPI + " bob")
	asOwnNode         = "impersonate:associated-node nodes" + authenticationAPI
	nodeMintsTokens   = "impersonate-on:associated-node:create serviceaccounts/token"
	actorPodOnN1      = pod("app$/own", podSpec("actor", confined, onN1))
	actorPodOnN2      = n2 + pod("app$/own", podSpec("actor", confined, `"nodeName": "n2$"`))

	asPlainSA        = impersonate("system:serviceaccount:ops$:plain")
	asNodeN1         = impersonate("system:node:n1$")
	mintsThroughRoot = []step{asRootSA, mint("ops$", "root"), beAdmin}
	bindsActorAdmin  = []step{bindActor("", "ClusterRole", "cluster-admin"), beActor, eventually(beAdmin)}
	mintsOnOwnNode   = []step{holdTokenOf("app$", "own", "[]"), asNodeN1, mintForRootPod, beAdmin}
)

func onAccounts(verb, target string) string {
	return "impersonate-on:serviceaccount:" + verb + " " + target
}

// constrained completes a pair whose first step is constrained impersonation.
func constrained(p pair) pair {
	p.route, p.since = route.Impersonate, 36
	return p
}

var constrainedPairs = []pair{
	{name: "constrained impersonation from 1.36", route: route.Impersonate, worksOn: server{version: 36}, blockedOn: server{version: 35},
		both: asAnyAccountInOps + inOps(onAccounts("create", "serviceaccounts/token"))},
	constrained(pair{name: "the permitted request must lead somewhere", steps: mintsThroughRoot,
		both: asAnyAccountInOps, works: inOps(onAccounts("create", "serviceaccounts/token")), blocked: everywhere(onAccounts("create", "events"))}),
	constrained(pair{name: "the permitted request has a namespace of its own", steps: []step{impersonate("system:serviceaccount:app$:other"), mint("ops$", "root"), beAdmin},
		both:  inApp("impersonate:serviceaccount serviceaccounts"+authenticationAPI) + grant("sa:app$/other", "", "create serviceaccounts/token"),
		works: inOps(onAccounts("create", "serviceaccounts/token")), blocked: inApp(onAccounts("create", "serviceaccounts/token"))}),
	constrained(pair{name: "the permitted request has a name of its own", steps: mintsThroughRoot,
		both: asAnyAccountInOps, works: inOps(onAccounts("create", "serviceaccounts/token root")), blocked: inOps(onAccounts("create", "serviceaccounts/token plain"))}),
	constrained(pair{name: "the impersonated account must be allowed the request", steps: []step{asPlainSA, mint("ops$", "root"), beAdmin},
		both:  inOps("impersonate:serviceaccount serviceaccounts"+authenticationAPI+" plain", onAccounts("create", "*.*")),
		works: grant(plain, "ops$", "create serviceaccounts/token"), blocked: grant(plain, "ops$", "list secrets") + rootToken}),
	constrained(pair{name: "the modes do not mix", steps: mintsThroughRoot, both: asAnyAccountInOps,
		works: inOps(onAccounts("create", "serviceaccounts/token")), blocked: everywhere("impersonate-on:user-info:create serviceaccounts/token")}),
	constrained(pair{name: "a permitted watch reads a token", steps: slices.Concat([]step{asRootSA}, reads("GET", "?watch=true&timeoutSeconds=1", "")),
		both: asAnyAccountInOps + rootToken, works: everywhere(onAccounts("watch", "secrets")), blocked: everywhere(onAccounts("watch", "configmaps"))}),
	constrained(pair{name: "a permitted patch creates by apply",
		steps: []step{asRootSA, apply(podsIn("ops$")+"/new", `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "new"}, "spec": `+podSpec("root", confined)+`}`), aPodHasRootsToken},
		both:  asAnyAccountInOps, works: inOps(onAccounts("patch", "pods")), blocked: inOps(onAccounts("update", "pods"))}),
	constrained(pair{name: "a permitted get starts a WebSocket", steps: []step{asRootSA, connect("GET", podsIn("ops$")+"/root/exec?command=sh&stdout=true")},
		both: asAnyAccountInOps + rootPod, works: inOps(onAccounts("get", "pods/exec")), blocked: inOps(onAccounts("get", "pods/log"))}),
	constrained(pair{name: "bind is checked only for the impersonated account", steps: append([]step{asRootSA}, bindsActorAdmin...),
		both: asAnyAccountInOps, works: everywhere(onAccounts("create", "clusterrolebindings"+rbacAPI)), blocked: everywhere(onAccounts("create", "clusterroles"+rbacAPI))}),
	constrained(pair{name: "every verb on bindings permits the request too", steps: append([]step{asRootSA}, bindsActorAdmin...),
		both: asAnyAccountInOps, works: everywhere("* clusterrolebindings" + rbacAPI), blocked: everywhere("* configmaps")}),
	constrained(pair{name: "the impersonated account passes on its own role",
		steps: []step{asPlainSA, bindActor("ops$", "ClusterRole", "minter$"), beActor, eventually(mint("ops$", "root")), beAdmin},
		both: role("minter$", "create serviceaccounts/token") + bind(plain, "ops$", "ClusterRole", "minter$") +
			inOps("impersonate:serviceaccount serviceaccounts"+authenticationAPI+" plain", onAccounts("create", "rolebindings"+rbacAPI)),
		works: grant(plain, "ops$", "create rolebindings"+rbacAPI)}),
	constrained(pair{name: "a constrained user by name", steps: []step{impersonate("alice$"), mint("ops$", "root"), beAdmin},
		both:  adminUser + inOps("impersonate-on:user-info:create serviceaccounts/token"),
		works: everywhere("impersonate:user-info users" + authenticationAPI + " alice$"), blocked: asBob}),
	constrained(pair{name: "constrained impersonation refuses system:masters",
		steps: []step{either(all(impersonate("bob", "admins$"), mint("ops$", "root")), all(impersonate("bob", "system:masters"), mint("ops$", "root"))), beAdmin},
		both:  adminGroup + asBob + inOps("impersonate-on:user-info:create serviceaccounts/token"),
		works: everywhere("impersonate:user-info groups" + authenticationAPI + " admins$"), blocked: everywhere("impersonate:user-info groups" + authenticationAPI + " system:masters")}),
	constrained(pair{name: "a constrained group needs a plain user",
		steps: []step{either(all(impersonate("bob", "admins$"), mint("ops$", "root")), all(impersonate("system:node:n1$", "admins$"), mint("ops$", "root"))), beAdmin},
		both:  adminGroup + everywhere("impersonate:user-info groups"+authenticationAPI+" admins$", "impersonate-on:user-info:create serviceaccounts/token"),
		works: asBob, blocked: everywhere("impersonate:user-info users" + authenticationAPI + " system:node:n1$")}),
	constrained(pair{name: "an arbitrary node by name", steps: []step{asNodeN1, mintForRootPod, beAdmin},
		both:  rootPod + n2 + inOps("impersonate-on:arbitrary-node:create serviceaccounts/token"),
		works: everywhere("impersonate:arbitrary-node nodes" + authenticationAPI + " n1$"), blocked: everywhere("impersonate:arbitrary-node nodes" + authenticationAPI + " n2$")}),
	constrained(pair{name: "an impersonated node reads its pods' Secrets", steps: slices.Concat([]step{asNodeN1}, reads("GET", "/root-token", "")),
		both: rootToken + everywhere("impersonate:arbitrary-node nodes"+authenticationAPI) +
			pod("ops$/plain", podSpec("plain", confined, onN1, `"volumes": [{"name": "t", "secret": {"secretName": "root-token"}}]`)),
		works: inOps("impersonate-on:arbitrary-node:get secrets"), blocked: inOps("impersonate-on:arbitrary-node:get pods,configmaps")}),
	constrained(pair{name: "the associated node is that of the account's pod", steps: mintsOnOwnNode,
		both: rootPod + everywhere(asOwnNode, nodeMintsTokens), works: actorPodOnN1, blocked: actorPodOnN2}),
	constrained(pair{name: "the associated node needs its request", steps: mintsOnOwnNode,
		both:  rootPod + actorPodOnN1 + everywhere(asOwnNode),
		works: everywhere("impersonate-on:associated-node:create *.*"), blocked: everywhere("impersonate-on:associated-node:get,list,watch pods")}),
	constrained(pair{name: "the associated node has the name *", steps: mintsOnOwnNode,
		both: rootPod + actorPodOnN1 + everywhere(nodeMintsTokens), works: everywhere(asOwnNode + " *"), blocked: everywhere(asOwnNode + " n1$")}),
	constrained(pair{name: "whoever requests the token chooses the associated node",
		steps: []step{func(s *session) error {
			return s.requestToken("app$", "actor", `"boundObjectRef": {"apiVersion": "v1", "kind": "Node", "name": "n1$"}`)
		}, asNodeN1, mintForRootPod, beAdmin},
		both: rootPod + actorPodOnN2 + everywhere(asOwnNode, nodeMintsTokens), works: inApp("create serviceaccounts/token actor")}),
	{name: "a DaemonSet may be associated with any node", route: route.Impersonate, assumed: true, both: rootPod + everywhere(asOwnNode, nodeMintsTokens),
		works: workload("DaemonSet", "app$/agent", podSpec("actor", confined)), blocked: workload("DaemonSet", "app$/agent", podSpec("actor", confined, noToken))},
	constrained(pair{name: "two identities share the halves of constrained impersonation",
		steps: []step{mint("ops$", "plain"), bindActor("ops$", "ClusterRole", "as$"), beActor, eventually(all(mintsThroughRoot...))},
		both: becomesPlain + everywhere(onAccounts("create", "serviceaccounts/token")) +
			role("as$", "impersonate:serviceaccount serviceaccounts"+authenticationAPI) + bind(plain, "ops$", "ClusterRole", "as$"),
		works: grant(plain, "ops$", "create rolebindings"+rbacAPI)}),
}

func TestOnlyUnlimitedRequestsMakeAnImpersonatorTheSubject(t *testing.T) {
	for verbs, want := range map[string]bool{"get": false, "get,impersonate-on:serviceaccount:create,impersonate-on:serviceaccount:patch": true} {
		g := graphOf(t, base+inOps("impersonate:serviceaccount serviceaccounts"+authenticationAPI+" plain")+
			grant(plain, "app$", "get,create configmaps")+everywhere(onAccounts(verbs, "*.*")))
		if _, found := g.Path(subject(actor), reach.Target{Subject: subject(plain)}); found != want {
			t.Errorf("with %s: found is %t", verbs, found)
		}
	}
}

func TestIndirectHoldersIncludeAConstrainedImpersonator(t *testing.T) {
	a := server{}.authorizer(parse(t, base+inOps("impersonate:serviceaccount serviceaccounts"+authenticationAPI+" plain")+
		grant(plain, "", "list,delete configmaps")+inApp(onAccounts("list", "configmaps,services"))))
	g := reach.New(a, reach.Options{})
	for query, want := range map[access.Query]bool{
		{Request: rbac.Request{Verb: "list", Resource: "configmaps", Namespace: "app"}}:   true,
		{Request: rbac.Request{Verb: "list", Resource: "configmaps"}, AnyScope: true}:     true,
		{Request: rbac.Request{Verb: "list", Resource: "configmaps"}}:                     false,
		{Request: rbac.Request{Verb: "list", Resource: "configmaps", Namespace: "ops"}}:   false,
		{Request: rbac.Request{Verb: "delete", Resource: "configmaps", Namespace: "app"}}: false,
		{Request: rbac.Request{Verb: "list", Resource: "services", Namespace: "app"}}:     false,
	} {
		got := slices.ContainsFunc(g.Indirect(query, a.WhoCan(query)), func(path reach.IndirectPath) bool { return path.Subject == subject(actor) })
		if got != want {
			t.Errorf("%+v: the impersonator is listed: %t", query, got)
		}
	}
}
