package reach_test

import (
	"leastwise/internal/access"
	"leastwise/internal/reach/route"
)

var (
	openApp        = namespace("app$", "privileged")
	runsPrivileged = post(podsIn("app$"), `{"metadata": {"name": "new"}, "spec": `+podSpec("actor", privileged, onN1)+`}`)
	lifted         = `{"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "privileged"}}}`
	becomesN1      = everywhere("impersonate users system:node:n1$", "impersonate groups system:nodes")
	asN1           = impersonate("system:node:n1$", "system:nodes")
	n2             = object("v1", "Node", "n2$", "")
)

var nodePairs = []pair{
	{name: "baseline blocks a privileged pod", route: route.PrivilegedPod, assumed: true, steps: []step{runsPrivileged},
		both: rootPod + inApp("create pods"), works: openApp, blocked: namespace("app$", "baseline")},
	{name: "only enforce blocks", route: route.PrivilegedPod, assumed: true, steps: []step{runsPrivileged},
		both: rootPod + inApp("create pods"), works: object("v1", "Namespace", "app$, labels: {pod-security.kubernetes.io/warn: restricted}", "")},
	{name: "baseline blocks a workload's pods", route: route.PrivilegedPod, assumed: true,
		both: rootPod + inApp("create daemonsets.apps"), works: openApp, blocked: namespace("app$", "baseline")},
	{name: "a node must host something", route: route.PrivilegedPod, assumed: true,
		both: openApp + inApp("create pods"), works: workload("Deployment", "ops$/web", asRoot), blocked: plainPod},
	{name: "lifting the level", route: route.PrivilegedPod, assumed: true, steps: []step{patch("/api/v1/namespaces/app$", lifted), eventually(runsPrivileged)},
		both: rootPod + inApp("create pods"), works: inApp("patch namespaces"), blocked: inOps("patch namespaces")},
	{name: "lifting the level by status", route: route.PrivilegedPod, assumed: true,
		steps: []step{patch("/api/v1/namespaces/app$/status", lifted), eventually(runsPrivileged)},
		both:  rootPod + inApp("create pods"), works: everywhere("patch namespaces/status app$"), blocked: everywhere("patch namespaces/status ops$")},
	{name: "lifting the level by finalize", route: route.PrivilegedPod, assumed: true,
		steps: []step{send("PUT", "/api/v1/namespaces/app$/finalize", `{"metadata": {"name": "app$"}}`), eventually(runsPrivileged)},
		both:  rootPod + inApp("update namespaces/finalize"), works: inApp("create pods")},
	{name: "another identity lifts the level", route: route.PrivilegedPod, assumed: true,
		steps: []step{mint("ops$", "plain"), patch("/api/v1/namespaces/app$", lifted), beActor, eventually(runsPrivileged)},
		both:  rootPod + inApp("create pods") + grant(plain, "app$", "patch namespaces"), works: becomesPlain},
	{name: "a privileged ephemeral container", route: route.PrivilegedPod, steps: []step{debug("app$", "own", privileged)},
		both: rootPod + pod("app$/own", podSpec("actor", confined, onN1)) + inApp("patch pods/ephemeralcontainers"), works: openApp},
	{name: "exec into a pod with host access", route: route.EnterPod, both: rootPod + n2 + openApp + inApp("create pods/exec"),
		works: pod("app$/agent", podSpec("actor", privileged, onN1)), blocked: pod("app$/agent", podSpec("actor", privileged, `"nodeName": "n2$"`))},
	{name: "a hostPath volume", route: route.HostVolume, assumed: true,
		steps: []step{
			post("/api/v1/persistentvolumes", `{"metadata": {"name": "host$"}, "spec": {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, "hostPath": {"path": "/"}}}`),
			post(podsIn("app$"), `{"metadata": {"name": "new"}, "spec": `+podSpec("actor", confined, `"volumes": [{"name": "host", "ephemeral": {"volumeClaimTemplate":
			  {"spec": {"volumeName": "host$", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}}}}]`)+`}`)},
		both: rootPod + inApp("create pods"), works: everywhere("create persistentvolumes"), blocked: inApp("create persistentvolumes,persistentvolumeclaims")},
	{name: "a hostPath volume needs a pod", route: route.HostVolume, assumed: true,
		both: rootPod + everywhere("create persistentvolumes,persistentvolumeclaims"), works: inApp("create jobs.batch")},
	{name: "the node proxy takes a ClusterRoleBinding", route: route.NodeProxy,
		both: rootPod, works: everywhere("create nodes/proxy"), blocked: inOps("* nodes/proxy")},
	{name: "the node proxy by get", route: route.NodeProxy, assumed: true,
		both: rootPod, works: everywhere("get nodes/proxy"), blocked: everywhere("get nodes,nodes/pods,nodes/metrics,nodes/stats")},
	{name: "the node proxy by name", route: route.NodeProxy,
		both: rootPod + n2, works: everywhere("create nodes/proxy n1$"), blocked: everywhere("create nodes/proxy n2$")},
	{name: "a kubelet has only its own pods' tokens", route: route.KubeletToken, steps: []step{asN1, mintForRootPod, beAdmin},
		both: becomesN1 + n2, works: rootPod, blocked: pod("ops$/root", podSpec("root", confined, `"nodeName": "n2$"`))},
	{name: "a pod without a token gives a kubelet none", route: route.KubeletToken, steps: []step{asN1, mintForRootPod, beAdmin},
		both: becomesN1, works: rootPod, blocked: pod("ops$/root", podSpec("root", confined, onN1, noToken))},
	{name: "before 1.33 it does", route: route.KubeletToken, worksOn: server{version: 32},
		both: becomesN1 + pod("ops$/root", podSpec("root", confined, onN1, noToken))},
	{name: "a kubelet reads its pods' Secrets", route: route.ReadTokenSecret, steps: append([]step{asN1}, reads("GET", "/root-token", "")...),
		both: becomesN1 + rootToken, blocked: plainPod,
		works: pod("ops$/plain", podSpec("plain", confined, onN1, `"volumes": [{"name": "t", "secret": {"secretName": "root-token"}}]`))},
	{name: "NodeRestriction cancels tokens and pods, but not reads", route: route.ReadTokenSecret,
		steps: []step{asN1, either(mint("ops$", "root"), runsAsRoot[0], takeToken("GET", secrets+"/root-token", "")), beAdmin},
		both:  becomesN1 + bind("group:system:nodes", "ops$", "ClusterRole", "system:node"), works: rootToken},
	{name: "without NodeRestriction a kubelet runs any pod", route: route.RunPod,
		both: becomesN1, worksOn: server{Options: access.Options{NoNodeRestriction: true}}},
	{name: "NodeRestriction ignores workloads", route: route.RunPod, both: becomesN1,
		works: grant("group:system:nodes", "ops$", "create pods,deployments.apps"), blocked: grant("group:system:nodes", "ops$", "create pods")},
	{name: "NodeRestriction ignores a member that is not a node", route: route.RunPod,
		steps: []step{either(all(impersonate("someone", "system:nodes"), mint("ops$", "root")), all(asN1, mint("ops$", "root"))), beAdmin},
		both:  becomesN1 + bind("group:system:nodes", "ops$", "ClusterRole", "system:node"), works: everywhere("impersonate users someone")},
	{name: "a node's name without its group", route: route.MintToken, steps: append([]step{impersonate("system:node:n1$")}, mintsRoot...),
		both: everywhere("impersonate users system:node:n1$"), works: grant("node:n1$", "ops$", "create serviceaccounts/token"),
		blocked: rootPod + grant("group:system:nodes", "ops$", "create serviceaccounts/token")},
	{name: "a control plane node", route: route.ControlPlane, assumed: true, both: openApp + inApp("create pods"),
		works: object("v1", "Node", `n1$, labels: {node-role.kubernetes.io/control-plane: ""}`, "")},
	{name: "a control plane node's kubelet is not its disk", route: route.ControlPlane, assumed: true,
		both:  object("v1", "Node", `n1$, labels: {node-role.kubernetes.io/control-plane: ""}`, ""),
		works: openApp + inApp("create pods"), blocked: becomesN1},
}
