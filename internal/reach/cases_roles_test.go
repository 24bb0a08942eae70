package reach_test

import (
	"errors"

	"leastwise/internal/reach/route"
)

const (
	nodeClient = "system:certificates.k8s.io:certificatesigningrequests:nodeclient"

	roles               = "roles" + rbacAPI
	clusterRoles        = "clusterroles" + rbacAPI
	roleBindings        = "rolebindings" + rbacAPI
	clusterRoleBindings = "clusterrolebindings" + rbacAPI
)

var (
	bindsAdmin = []step{bindActor("", "ClusterRole", "cluster-admin"), eventually(beAdmin)}
	thenMints  = []step{eventually(mint("ops$", "root")), beAdmin}
	minter     = role("ops$/minter", "create serviceaccounts/token")
	ownRole    = role("own$", "get pods") + bind(actor, "", "ClusterRole", "own$")
)

func thenMinting(steps ...step) []step { return append(steps, thenMints...) }

var rolePairs = []pair{
	{name: "bindings need bind", route: route.Bind, steps: bindsAdmin,
		both: everywhere("create,update " + clusterRoleBindings), works: everywhere("bind " + clusterRoles), blocked: everywhere("bind " + roles)},
	{name: "bind needs bindings", route: route.Bind, steps: bindsAdmin,
		both: everywhere("bind " + clusterRoles), works: everywhere("create " + clusterRoleBindings), blocked: inApp("create " + clusterRoleBindings)},
	{name: "bind by name", route: route.Bind, steps: bindsAdmin, both: everywhere("create " + clusterRoleBindings),
		works: everywhere("bind " + clusterRoles + " cluster-admin"), blocked: everywhere("bind " + clusterRoles + " view")},
	{name: "bind in the binding's scope", route: route.Bind, steps: bindsAdmin,
		both: everywhere("create " + clusterRoleBindings), works: everywhere("bind " + clusterRoles), blocked: inOps("bind " + clusterRoles)},
	{name: "bind edit, then mint", route: route.Bind, steps: thenMinting(bindActor("ops$", "ClusterRole", "edit")),
		works: inOps("create "+roleBindings, "bind "+clusterRoles+" edit"), blocked: inApp("create "+roleBindings, "bind "+clusterRoles+" edit")},
	{name: "bind in every namespace", route: route.Bind, steps: thenMinting(bindActor("ops$", "ClusterRole", "minter$")),
		both:  everywhere("create "+roleBindings, "bind "+clusterRoles+" minter$"),
		works: role("minter$", "create serviceaccounts/token"), blocked: role("minter$", "impersonate users,groups")},
	{name: "bind a Role", route: route.Bind, steps: thenMinting(bindActor("ops$", "Role", "minter")),
		both: inOps("create "+roleBindings, "bind "+roles), works: minter, blocked: role("ops$/minter", "get pods")},
	{name: "bind a role that has bind", route: route.Bind,
		steps: []step{bindActor("", "ClusterRole", "binder$"), eventually(bindsAdmin[0]), eventually(beAdmin)},
		both:  everywhere("create "+clusterRoleBindings, "bind "+clusterRoles+" binder$"),
		works: role("binder$", "bind "+clusterRoles), blocked: role("binder$", "escalate "+clusterRoles)},
	{name: "join a binding", route: route.Bind, steps: []step{joinBinding("/clusterrolebindings/team$"), eventually(beAdmin)},
		both:  everywhere("patch "+clusterRoleBindings+" team$", "bind "+clusterRoles),
		works: binding("team$", "group:team", "ClusterRole", "cluster-admin"), blocked: binding("team$", "group:team", "ClusterRole", "view")},
	{name: "joining needs bind", route: route.Bind, steps: thenMinting(joinBinding("/namespaces/ops$/rolebindings/team")),
		both: binding("ops$/team", "group:team", "ClusterRole", "edit") + inOps("patch "+roleBindings), works: inOps("bind " + clusterRoles + " edit")},
	{name: "one identity hands its half to another", route: route.Bind,
		steps: []step{bindSubject(plain, "", "ClusterRole", "writer$"), mint("ops$", "plain"), eventually(bindsAdmin[0]), beActor, eventually(beAdmin)},
		both:  role("writer$", "create "+clusterRoleBindings) + bind(actor, "", "ClusterRole", "writer$") + grant(plain, "", "bind "+clusterRoles), works: becomesPlain},
	{name: "roles need escalate", route: route.Escalate, steps: []step{widen("/clusterroles/own$"), eventually(beAdmin)},
		both: ownRole + everywhere("create,patch "+clusterRoles), works: everywhere("escalate " + clusterRoles), blocked: everywhere("escalate " + roles)},
	{name: "escalate needs a write", route: route.Escalate, steps: []step{widen("/clusterroles/own$"), eventually(beAdmin)},
		both: ownRole + everywhere("escalate "+clusterRoles), works: everywhere("patch " + clusterRoles + " own$"), blocked: inApp("patch " + clusterRoles)},
	{name: "the role must be bound", route: route.Escalate, steps: []step{widen("/clusterroles/own$"), eventually(beAdmin)},
		both: everywhere("escalate,patch " + clusterRoles + " own$"), works: ownRole, blocked: role("own$", "get pods") + bind(plain, "", "ClusterRole", "own$")},
	{name: "escalate in one namespace", route: route.Escalate, steps: thenMinting(widen("/namespaces/ops$/roles/own")),
		both: inOps("escalate,patch "+roles) + role("ops$/own", "get pods"), works: bind(actor, "ops$", "Role", "own")},
	{name: "escalate goes only as far as the binding", route: route.Escalate, steps: thenMinting(widen("/clusterroles/own$")),
		both:  role("own$", "get pods") + everywhere("escalate,patch "+clusterRoles+" own$"),
		works: bind(actor, "ops$", "ClusterRole", "own$"), blocked: bind(actor, "app$", "ClusterRole", "own$")},
	{name: "escalate and write take one identity", route: route.Escalate, steps: []step{mint("ops$", "plain"), widen("/clusterroles/own$"), beActor, eventually(beAdmin)},
		both:  ownRole + becomesPlain + grant(plain, "", "patch "+clusterRoles),
		works: grant(plain, "", "escalate "+clusterRoles), blocked: everywhere("escalate " + clusterRoles)},
	{name: "a new role needs bind", route: route.Escalate, steps: thenMinting(createWide("/namespaces/ops$/roles", "new", ""), bindActor("ops$", "Role", "new")),
		both: inOps("create,escalate "+roles, "create "+roleBindings), works: inOps("bind " + roles)},
	{name: "an empty role needs no bind", route: route.Escalate,
		steps: thenMinting(post(rbacPath+"/namespaces/ops$/roles", `{"metadata": {"name": "new"}}`), eventually(bindActor("ops$", "Role", "new")), widen("/namespaces/ops$/roles/new")),
		both:  inOps("create,escalate "+roles, "create "+roleBindings), works: inOps("patch " + roles)},
	{name: "a role that is bound but missing", route: route.Escalate, steps: []step{createWide("/clusterroles", "gone$", ""), eventually(beAdmin)},
		both:  bind(actor, "", "ClusterRole", "gone$") + everywhere("create "+clusterRoles),
		works: everywhere("escalate " + clusterRoles), blocked: everywhere("escalate " + clusterRoles + " gone$")},
	{name: "a bound role can be replaced", route: route.Escalate,
		steps: []step{send("DELETE", rbacPath+"/clusterroles/own$", ""), createWide("/clusterroles", "own$", ""), eventually(beAdmin)},
		both:  ownRole + everywhere("create,escalate "+clusterRoles), works: everywhere("delete " + clusterRoles + " own$")},
	{name: "aggregation needs escalate", route: route.Escalate, steps: []step{createWide("/clusterroles", "part$", `"into$": "yes"`), eventually(beAdmin)},
		both: object("rbac.authorization.k8s.io/v1", "ClusterRole", "whole$", `aggregationRule: {clusterRoleSelectors: [{matchLabels: {into$: "yes"}}]}`) +
			bind(actor, "", "ClusterRole", "whole$") + everywhere("create "+clusterRoles),
		works: everywhere("escalate " + clusterRoles)},
}

const admissionAPI = ".admissionregistration.k8s.io"

// mutatesNewPods writes a policy, and waits until it changes a pod that someone else creates for root.
var mutatesNewPods = []step{
	post("/apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicies", `{"metadata": {"name": "mine$"}, "spec": {"reinvocationPolicy": "Never",
	  "matchConstraints": {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "ops$"}},
	    "resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}]},
	  "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'replace', path: '/spec/containers/0/image', value: 'example.com/mine'}]"}}]}}`),
	post("/apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicybindings", `{"metadata": {"name": "mine$"}, "spec": {"policyName": "mine$"}}`),
	eventually(func(s *session) error {
		pod, err := s.callAs(s.cluster.Admin, "POST", podsIn("ops$")+"?dryRun=All", "application/json", `{"metadata": {"name": "new"}, "spec": `+podSpec("root", confined)+`}`)
		if err == nil && field(pod, "image") != "example.com/mine" {
			return errors.New("the pod is not changed")
		}
		return err
	}),
}

var admissionPairs = []pair{
	{name: "only a mutating webhook changes pods", route: route.MutatingAdmission, assumed: true,
		steps: []step{post("/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations?dryRun=All", `{"metadata": {"name": "mine$"}}`)},
		both:  rootPod, works: everywhere("create mutatingwebhookconfigurations.admissionregistration.k8s.io"),
		blocked: everywhere("* validatingwebhookconfigurations.admissionregistration.k8s.io") + inOps("* mutatingwebhookconfigurations.admissionregistration.k8s.io")},
	{name: "a mutating policy needs its binding", route: route.MutatingAdmission, assumed: true, since: 36, steps: mutatesNewPods,
		both:  everywhere("create mutatingadmissionpolicies" + admissionAPI),
		works: everywhere("create mutatingadmissionpolicybindings" + admissionAPI), blocked: everywhere("create validatingadmissionpolicybindings" + admissionAPI)},
	{name: "mutating policies from 1.36", route: route.MutatingAdmission, assumed: true, worksOn: server{version: 36}, blockedOn: server{version: 35},
		both: everywhere("create mutatingadmissionpolicies"+admissionAPI, "create mutatingadmissionpolicybindings"+admissionAPI)},
	{name: "a policy that sees the request is an assumption", route: route.RunPod, assumed: true,
		both: object("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "accounts$",
			`spec: {matchConstraints: {resourceRules: [{apiGroups: [""], operations: [CREATE], resources: [pods]}]}}`),
		works: inOps("create pods")},
	{name: "one that does not is none", route: route.MintToken,
		both: object("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "accounts$",
			`spec: {matchConstraints: {resourceRules: [{apiGroups: ["*"], operations: ["*"], resources: ["*"]}]}}`),
		works: inOps("create serviceaccounts/token")},
}
