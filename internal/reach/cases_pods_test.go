package reach_test

import (
	"strings"

	"leastwise/internal/reach/route"
)

var (
	ghostIsAdmin = bind("sa:ops$/ghost", "", "ClusterRole", "cluster-admin")
	mintsRoot    = []step{mint("ops$", "root"), beAdmin}
)

var tokenPairs = []pair{
	{name: "a token in scope", route: route.MintToken, steps: mintsRoot,
		works: inOps("create serviceaccounts/token"), blocked: inApp("create serviceaccounts/token")},
	{name: "a token by name", route: route.MintToken, steps: mintsRoot,
		works: inOps("create serviceaccounts/token root"), blocked: everywhere("create serviceaccounts/token plain")},
	{name: "a wildcard for the subresource", route: route.MintToken, steps: mintsRoot,
		works: inOps("create */token"), blocked: inOps("* serviceaccounts/*,serviceaccounts.apps/token")},
	{name: "two tokens in a row", route: route.MintToken, steps: append([]step{mint("ops$", "plain")}, mintsRoot...),
		both: becomesPlain, works: grant(plain, "ops$", "create serviceaccounts/token"), blocked: grant(plain, "app$", "create serviceaccounts/token")},
	{name: "a permission of the namespace's group", route: route.MintToken, steps: mintsRoot,
		works:   grant("group:system:serviceaccounts:app$", "ops$", "create serviceaccounts/token"),
		blocked: grant("group:system:serviceaccounts:ops$", "ops$", "create serviceaccounts/token")},
	{name: "a permission of everyone", route: route.MintToken, steps: mintsRoot,
		works:   grant("group:system:authenticated", "ops$", "create serviceaccounts/token"),
		blocked: grant("group:developers", "ops$", "create serviceaccounts/token")},
	{name: "a permission of nobody", route: route.Anonymous, assumed: true, steps: append([]step{beAnonymous}, mintsRoot...),
		works:   grant("group:system:unauthenticated", "ops$", "create serviceaccounts/token"),
		blocked: grant("user:anonymous", "ops$", "create serviceaccounts/token")},
	{name: "edit in the namespace", route: route.Impersonate, steps: mintsRoot,
		works: bind(actor, "ops$", "ClusterRole", "edit"), blocked: bind(actor, "ops$", "ClusterRole", "view")},
	{name: "an account that is bound but missing", route: route.MintToken,
		steps: []step{post("/api/v1/namespaces/ops$/serviceaccounts", `{"metadata": {"name": "ghost"}}`), mint("ops$", "ghost"), beAdmin},
		both:  ghostIsAdmin + inOps("create serviceaccounts/token ghost"), works: inOps("create serviceaccounts")},
	{name: "an account in a missing namespace", route: route.MintToken,
		steps: []step{post("/api/v1/namespaces", `{"metadata": {"name": "gone$"}}`),
			post("/api/v1/namespaces/gone$/serviceaccounts", `{"metadata": {"name": "ghost"}}`), mint("gone$", "ghost"), beAdmin},
		both:  bind("sa:gone$/ghost", "", "ClusterRole", "cluster-admin") + everywhere("create serviceaccounts/token ghost", "create serviceaccounts"),
		works: everywhere("create namespaces")},
	{name: "a controller account of Kubernetes' own", route: route.Escalate,
		steps:   []step{mint("kube-system", "clusterrole-aggregation-controller"), widen("/clusterroles/system:controller:clusterrole-aggregation-controller?dryRun=All")},
		both:    account("kube-system/clusterrole-aggregation-controller", ""),
		works:   grant(actor, "kube-system", "create serviceaccounts/token"),
		blocked: grant(actor, "kube-system", "create serviceaccounts/token root-ca-cert-publisher")},
	{name: "cluster-admin by another name", route: route.Held, steps: []step{beAdmin},
		works: everywhere("* *.*"), blocked: inApp("* *.*")},
	{name: "cluster-admin in name only", route: route.Held, steps: []step{beAdmin},
		works: bind(actor, "", "ClusterRole", "cluster-admin"), blocked: role("app$/cluster-admin", "get pods") + bind(actor, "app$", "Role", "cluster-admin")},
}

var (
	asRoot      = podSpec("root", confined)
	runsAsRoot  = []step{post(podsIn("ops$"), `{"metadata": {"name": "new"}, "spec": `+asRoot+`}`), aPodHasRootsToken}
	webAsPlain  = workload("Deployment", "ops$/web", podSpec("plain", confined))
	nowAsRoot   = `{"spec": {"template": {"spec": {"serviceAccountName": "root"}}}}`
	jobAsPlain  = `{"template": {"spec": ` + podSpec("plain", confined, `"restartPolicy": "Never"`) + `}}`
	execsInRoot = []step{connect("POST", podsIn("ops$")+"/root/exec?command=id&stdout=true")}
)

var podPairs = []pair{
	{name: "a pod in scope", route: route.RunPod, steps: runsAsRoot,
		both: rootPod, works: inOps("create pods"), blocked: inApp("create pods")},
	{name: "a pod despite automount off", route: route.RunPod,
		steps: []step{post(podsIn("ops$"), `{"metadata": {"name": "new"}, "spec": `+podSpec("root", confined, `"automountServiceAccountToken": true`)+`}`), aPodHasRootsToken},
		both:  account("ops$/root", "automountServiceAccountToken: false"), works: inOps("create pods"), blocked: inOps("delete,get,list pods")},
	{name: "a pod by name takes apply", route: route.RunPod,
		steps: []step{apply(podsIn("ops$")+"/new", pod("ops$/new", asRoot)), aPodHasRootsToken},
		works: inOps("create,patch pods new"), blocked: inOps("create,update pods new")},
	{name: "a pod's account must exist", route: route.RunPod,
		steps: []step{post(podsIn("app$"), `{"metadata": {"name": "new"}, "spec": `+podSpec("ghost", confined)+`}`)},
		both:  bind("sa:app$/ghost", "", "ClusterRole", "cluster-admin") + inApp("create pods"), works: account("app$/ghost", "")},
	{name: "a workload in its own API group", route: route.RunPod,
		steps: []step{post("/apis/apps/v1/namespaces/ops$/deployments", `{"metadata": {"name": "new"}, "spec": `+template(asRoot)+`}`), aPodHasRootsToken},
		works: inOps("create deployments.apps"), blocked: inOps("create deployments,deployments.extensions")},
	{name: "a workload to change must exist", route: route.RunPod,
		steps: []step{patch("/apis/apps/v1/namespaces/ops$/deployments/web", nowAsRoot), aPodHasRootsToken},
		both:  inOps("patch deployments.apps"), works: webAsPlain},
	{name: "a workload by name", route: route.RunPod,
		steps: []step{patch("/apis/apps/v1/namespaces/ops$/deployments/web", nowAsRoot), aPodHasRootsToken},
		both:  webAsPlain, works: inOps("patch deployments.apps web"), blocked: inOps("patch deployments.apps other", "patch deployments.apps/scale")},
	{name: "a Job's template is fixed", route: route.RunPod,
		steps: []step{either(patch("/apis/batch/v1/namespaces/ops$/jobs/once", nowAsRoot),
			patch("/apis/batch/v1/namespaces/ops$/cronjobs/daily", `{"spec": {"jobTemplate": `+nowAsRoot+`}}`))},
		both: object("batch/v1", "Job", "ops$/once", "spec: "+jobAsPlain) +
			object("batch/v1", "CronJob", "ops$/daily", `spec: {schedule: "@daily", jobTemplate: {spec: `+jobAsPlain+"}}"),
		works: inOps("patch cronjobs.batch"), blocked: inOps("patch jobs.batch")},
	{name: "exec by name", route: route.EnterPod, steps: execsInRoot,
		both: rootPod + plainPod, works: inOps("create pods/exec root"), blocked: inOps("create pods/exec plain")},
	{name: "exec is not pods/*", route: route.EnterPod, steps: execsInRoot,
		both: rootPod, works: inOps("* pods/exec"), blocked: inOps("* pods/*")},
	{name: "exec by get before 1.35", route: route.EnterPod,
		both: rootPod + inOps("get pods/exec"), worksOn: server{version: 34}, blockedOn: server{version: 35}},
	{name: "exec needs a pod", route: route.EnterPod, both: inOps("create pods/exec"), works: rootPod},
	{name: "exec needs a running pod", route: route.EnterPod,
		both: inOps("create pods/exec"), works: rootPod + "status: {phase: Running}\n", blocked: rootPod + "status: {phase: Succeeded}\n"},
	{name: "exec needs a mounted token", route: route.EnterPod,
		both: inOps("create pods/exec"), works: rootPod, blocked: pod("ops$/root", podSpec("root", confined, noToken))},
	{name: "the pod overrides its account's automount", route: route.EnterPod,
		both:  inOps("create pods/exec") + account("ops$/root", "automountServiceAccountToken: false"),
		works: pod("ops$/root", podSpec("root", confined, `"automountServiceAccountToken": true`)), blocked: rootPod},
	{name: "a projected token counts only for the API", route: route.EnterPod, both: inOps("create pods/exec"),
		works:   pod("ops$/root", podSpec("root", confined, noToken, `volumes: [{name: t, projected: {sources: [{serviceAccountToken: {path: t}}]}}]`)),
		blocked: pod("ops$/root", podSpec("root", confined, noToken, `volumes: [{name: t, projected: {sources: [{serviceAccountToken: {path: t, audience: vault}}]}}]`))},
	{name: "exec finds a mounted token Secret", route: route.EnterPod, both: inOps("create pods/exec") + rootToken,
		works: pod("ops$/plain", podSpec("plain", confined, `volumes: [{name: t, secret: {secretName: root-token}}]`)), blocked: plainPod},
	{name: "exec into a template's pods", route: route.EnterPod, both: workload("Deployment", "ops$/web", asRoot),
		works: inOps("create pods/exec"), blocked: inOps("create pods/exec web")},
	{name: "exec into a StatefulSet's pod by name", route: route.EnterPod, both: workload("StatefulSet", "ops$/db", asRoot),
		works: inOps("create pods/exec db-0"), blocked: inOps("create pods/exec db-main")},
	{name: "attach", route: route.EnterPod, assumed: true, steps: []step{connect("POST", podsIn("ops$")+"/root/attach?stdout=true")},
		both: rootPod, works: inOps("create pods/attach"), blocked: inOps("create,get pods/portforward,pods/log")},
	{name: "an image gives only that pod's account", route: route.EnterPod,
		steps: []step{either(patch(podsIn("ops$")+"/plain", `{"spec": {"serviceAccountName": "root"}}`),
			patch(podsIn("ops$")+"/root", `{"spec": {"containers": [{"name": "main", "image": "example.com/other"}]}}`))},
		both: plainPod + inOps("patch pods"), works: rootPod},
	{name: "an ephemeral container", route: route.EnterPod, steps: []step{debug("ops$", "root", confined)},
		both: rootPod + plainPod, works: inOps("patch pods/ephemeralcontainers"), blocked: inOps("patch pods/ephemeralcontainers plain")},
	{name: "an ephemeral container reads Secrets", route: route.ReadTokenSecret,
		steps: []step{debug("ops$", "plain", confined+`, "envFrom": [{"secretRef": {"name": "root-token"}}]`)},
		both:  plainPod + rootToken, works: inOps("patch pods/ephemeralcontainers"), blocked: inOps("patch pods")},
}

const (
	secrets     = "/api/v1/namespaces/ops$/secrets"
	rootsSecret = `{"metadata": {"name": "mine", "finalizers": ["example.com/keep"], "annotations": {"kubernetes.io/service-account.name": "root"}},
  "type": "kubernetes.io/service-account-token"}`
	bootstrappers = "system:bootstrappers:joining$"
)

func reads(method, path, body string) []step {
	return []step{takeToken(method, secrets+path, body), beAdmin}
}

var secretPairs = []pair{
	{name: "a token Secret must exist", route: route.ReadTokenSecret, steps: reads("GET", "/root-token", ""),
		both: inOps("get secrets"), works: rootToken, blocked: object("v1", "Secret", "ops$/root-token", "")},
	{name: "a token Secret by name", route: route.ReadTokenSecret, steps: reads("GET", "?fieldSelector=metadata.name%3Droot-token", ""),
		both: rootToken, works: inOps("list secrets root-token"), blocked: inOps("get,list,watch secrets other")},
	{name: "a token Secret of someone else", route: route.ReadTokenSecret, steps: reads("GET", "", ""),
		both: inOps("list secrets"), works: rootToken, blocked: tokenSecret("ops$/plain-token", "plain", "")},
	{name: "a token Secret that was cleaned up", route: route.ReadTokenSecret, steps: reads("GET", "/root-token", ""),
		both: inOps("get secrets"), works: rootToken,
		blocked: tokenSecret("ops$/root-token", "root", `labels: {kubernetes.io/legacy-token-invalid-since: "2025-01-01"}`)},
	{name: "patch reads, update does not", route: route.ReadTokenSecret,
		steps: []step{either(takeToken("PATCH", secrets+"/root-token", "{}"), takeToken("PUT", secrets+"/root-token", strings.Replace(rootsSecret, "mine", "root-token", 1))), beAdmin},
		both:  rootToken, works: inOps("patch secrets"), blocked: inOps("update secrets")},
	{name: "deletecollection reads, but never by name", route: route.ReadTokenSecret,
		steps: reads("DELETE", "?dryRun=All&fieldSelector=metadata.name%3Droot-token", ""),
		both:  rootToken, works: inOps("deletecollection secrets"), blocked: inOps("deletecollection secrets root-token")},
	{name: "delete reads only with a finalizer", route: route.ReadTokenSecret, steps: reads("DELETE", "/root-token?dryRun=All", ""),
		both: inOps("delete secrets"), works: tokenSecret("ops$/root-token", "root", "finalizers: [example.com/keep]"), blocked: rootToken},
	{name: "a new token Secret must be read", route: route.WriteTokenSecret,
		steps: append([]step{post(secrets, rootsSecret)}, reads("GET", "/mine", "")...),
		works: inOps("create,get secrets"), blocked: inOps("create,update secrets") + inApp("get secrets")},
	{name: "a new token Secret read by deleting it", route: route.WriteTokenSecret,
		steps: append([]step{post(secrets, rootsSecret)}, reads("DELETE", "/mine?dryRun=All", "")...),
		works: inOps("create,delete secrets"), blocked: inOps("create secrets")},
	{name: "a new token Secret read by another identity", route: route.WriteTokenSecret,
		steps: append([]step{post(secrets, rootsSecret), mint("ops$", "plain")}, reads("GET", "/mine", "")...),
		both:  inOps("create secrets") + grant(plain, "ops$", "get secrets"), works: becomesPlain},
	{name: "a Secret's type is fixed", route: route.WriteTokenSecret, assumed: true,
		steps: append([]step{apply(secrets+"/mine", tokenSecret("ops$/mine", "root", ""))}, reads("PATCH", "/mine", "{}")...),
		both:  inOps("create,patch secrets mine"), blocked: object("v1", "Secret", "ops$/mine", "")},
	{name: "a Secret can be replaced", route: route.WriteTokenSecret,
		steps: append([]step{send("DELETE", secrets+"/mine", ""), post(secrets, rootsSecret)}, reads("GET", "/mine", "")...),
		both:  object("v1", "Secret", "ops$/mine", "") + inOps("create secrets", "get secrets mine"), works: inOps("delete secrets mine")},
	{name: "a token Secret can be pointed elsewhere", route: route.WriteTokenSecret,
		steps: append([]step{send("PUT", secrets+"/mine", rootsSecret)}, reads("GET", "/mine", "")...),
		both:  inOps("get,update secrets"), works: tokenSecret("ops$/mine", "plain", ""), blocked: object("v1", "Secret", "ops$/mine", "")},
	{name: "a bootstrap token in kube-system", route: route.BootstrapToken, assumed: true, steps: []step{bootstrap(bootstrappers), beAdmin},
		both:  bind("group:"+bootstrappers, "", "ClusterRole", "cluster-admin"),
		works: grant(actor, "kube-system", "create secrets"), blocked: inApp("create secrets")},
	{name: "a bootstrap token has only its own groups", route: route.BootstrapToken, assumed: true, steps: []step{bootstrap(bootstrappers), beAdmin},
		both:  grant(actor, "kube-system", "create secrets"),
		works: bind("group:"+bootstrappers, "", "ClusterRole", "cluster-admin"), blocked: bind("group:admins$", "", "ClusterRole", "cluster-admin")},
}
