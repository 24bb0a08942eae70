package reach_test

import (
	"fmt"

	"leastwise/internal/reach/route"
)

const (
	// apiAudience is the one that the test server accepts.
	apiAudience  = "https://kubernetes.default.svc"
	ownAddress   = "https://api.prod.example.com:6443"
	asksAudience = "request-serviceaccounts-token-audience"
)

var (
	tokenlessRootPod = pod("ops$/root", podSpec("root", confined, onN1, noToken))
	controlPlaneN1   = object("v1", "Node", `n1$, labels: {node-role.kubernetes.io/control-plane: ""}`, "")
	entersApp        = openApp + inApp("create pods/exec")
)

func rootPodFor(audience string) string {
	return pod("ops$/root", podSpec("root", confined, onN1, noToken, fmt.Sprintf(
		`"volumes": [{"name": "t", "projected": {"sources": [{"serviceAccountToken": {"path": "t", "audience": %q}}]}}]`, audience)))
}

// audienceGrant writes its rule itself, since an audience may have dots and slashes.
func audienceGrant(where, audience, account string) string {
	name := uniqueName(where, audience, account)
	return object("rbac.authorization.k8s.io/v1", "ClusterRole", name, fmt.Sprintf(
		`rules: [{verbs: [%s], apiGroups: [""], resources: [%q], resourceNames: [%s]}]`, asksAudience, audience, account)) + bind("node:n1$", where, "ClusterRole", name)
}

const claimsData = `"persistentVolumeClaim": {"claimName": "data"}`

func rootPodWith(volume string) string {
	return pod("ops$/root", podSpec("root", confined, onN1, noToken, `"volumes": [{"name": "v", `+volume+`}]`))
}

func csiDriver(audience string) string {
	return object("storage.k8s.io/v1", "CSIDriver", "disks$", fmt.Sprintf("spec: {tokenRequests: [{audience: %q}]}", audience))
}

func dataVolume(driver string) string {
	return object("v1", "PersistentVolume", "data$",
		"spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], claimRef: {namespace: ops$, name: data}, csi: {volumeHandle: data, driver: "+driver+"}}")
}

func mounting(hostPath string, more ...string) string {
	return podSpec("actor", `"stdin": false`, append(more, fmt.Sprintf(`"volumes": [{"name": "host", "hostPath": {"path": %q}}]`, hostPath))...)
}

func agentMounting(hostPath string) string { return pod("app$/agent", mounting(hostPath, onN1)) }

// usesProjectedToken takes the token that root's pod names, whichever audience that has.
func usesProjectedToken(s *session) error {
	pod, err := s.callAs(s.cluster.Admin, "GET", podsIn("ops$")+"/root", "", "")
	if err != nil {
		return err
	}
	return holdTokenOf("ops$", "root", fmt.Sprintf("[%q]", field(pod, "audience")))(s)
}

var (
	mintsForAPIAudience = []step{asN1, mintForPod("ops$", "root", `["`+apiAudience+`"]`), beAdmin}
	mintsAsKubelet      = []step{asN1, mintForRootPod, beAdmin}
)

var hostPairs = []pair{
	{name: "a projected token for the API server", route: route.EnterPod,
		steps: []step{connect("POST", podsIn("ops$")+"/root/exec?command=cat&stdout=true"), usesProjectedToken, beAdmin},
		both:  inOps("create pods/exec"), works: rootPodFor(apiAudience), blocked: rootPodFor("vault")},
	{name: "a kubelet gets the audience that its pod names", route: route.KubeletToken, steps: mintsForAPIAudience,
		both: becomesN1, works: rootPodFor(apiAudience), blocked: rootPodFor("sts.amazonaws.com")},
	{name: "an address may be the API server's audience", route: route.EnterPod, assumed: true,
		both: inOps("create pods/exec"), works: rootPodFor(ownAddress), blocked: rootPodFor("https://vault.example.com:8200")},
	{name: "the API server's flags rule an address out", route: route.EnterPod, assumed: true, both: inOps("create pods/exec") + rootPodFor("https://issuer.example.com"),
		blocked: pod("kube-system/api", `{"containers": [{"name": "kube-apiserver", "command": ["kube-apiserver", "--api-audiences=other"]}]}`)},
	{name: "a kubelet gets the address that its pod names", route: route.KubeletToken, assumed: true,
		both: becomesN1, works: rootPodFor(ownAddress), blocked: rootPodFor("https://iam.googleapis.com/projects/1/locations/global")},
	{name: "a grant of an address as the audience", route: route.KubeletToken, assumed: true,
		both: becomesN1 + tokenlessRootPod, works: audienceGrant("", ownAddress, ""), blocked: audienceGrant("", "https://sts.amazonaws.com", "")},
	{name: "the API server's own flags name an audience", route: route.EnterPod, both: inOps("create pods/exec") + rootPodFor("corp"),
		works:   pod("kube-system/api", `{"containers": [{"name": "kube-apiserver", "command": ["kube-apiserver", "--api-audiences=other,corp"]}]}`),
		blocked: pod("kube-system/api", `{"containers": [{"name": "kube-apiserver", "command": ["kube-apiserver", "--api-audiences=other", "--service-account-issuer=corp"]}]}`)},
	{name: "an audience grant for one account", route: route.KubeletToken, steps: mintsAsKubelet,
		both: becomesN1 + tokenlessRootPod, works: audienceGrant("", "*", "root"), blocked: audienceGrant("", "*", "plain")},
	{name: "an audience grant in one namespace", route: route.KubeletToken, steps: mintsAsKubelet,
		both: becomesN1 + tokenlessRootPod, works: audienceGrant("ops$", "*", ""), blocked: audienceGrant("app$", "*", "")},
	{name: "a grant of one audience", route: route.KubeletToken, steps: mintsForAPIAudience,
		both: becomesN1 + tokenlessRootPod, works: audienceGrant("", apiAudience, ""), blocked: audienceGrant("", "vault", "")},
	{name: "a grant of the empty audience", route: route.KubeletToken, steps: mintsAsKubelet,
		both: becomesN1 + tokenlessRootPod, works: audienceGrant("", "", ""), blocked: audienceGrant("", "vault", "")},
	{name: "a CSI driver asks for the API server's audience", route: route.KubeletToken, steps: mintsForAPIAudience,
		both: becomesN1 + rootPodWith(`"csi": {"driver": "disks$"}`), works: csiDriver(apiAudience), blocked: csiDriver("vault")},
	{name: "a CSI driver asks for the empty audience", route: route.KubeletToken, steps: mintsAsKubelet,
		both: becomesN1 + csiDriver(""), works: rootPodWith(`"csi": {"driver": "disks$"}`), blocked: rootPodWith(`"csi": {"driver": "other"}`)},
	{name: "a claim's volume has a CSI driver", route: route.KubeletToken, both: becomesN1 + csiDriver("") + rootPodWith(claimsData),
		works: dataVolume("disks$"), blocked: dataVolume("other")},
	{name: "a claim's volume may be unknown", route: route.KubeletToken, assumed: true, both: becomesN1 + rootPodWith(claimsData),
		works: csiDriver(""), blocked: csiDriver("vault")},
	{name: "one node's audience grant, for a workload that may come", route: route.KubeletToken, assumed: true,
		both: becomesN1 + workload("Deployment", "ops$/web", podSpec("root", confined, noToken)), works: audienceGrant("", "*", "root")},

	{name: "a file in a sensitive folder", route: route.ControlPlane, assumed: true, both: controlPlaneN1 + entersApp,
		works: agentMounting("/etc/kubernetes/pki/sa.key"), blocked: agentMounting("/etc/kubernetes/pki/ca.crt")},
	{name: "a folder in a sensitive folder", route: route.KubeletToken, both: rootPod + entersApp,
		works: agentMounting("/var/lib/kubelet/pods/0a1b/volumes"), blocked: agentMounting("/var/lib/kubelet/pods-info")},
	{name: "the server folder of k3s", route: route.ControlPlane, assumed: true, both: controlPlaneN1 + entersApp,
		works: agentMounting("/var/lib/rancher/k3s/server/tls"), blocked: agentMounting("/var/lib/rancher/k3s/storage")},
	{name: "the agent folder of RKE2", route: route.KubeletToken, both: rootPod + entersApp,
		works: agentMounting("/var/lib/rancher/rke2/agent"), blocked: agentMounting("/var/lib/rancher/rke2/agent/etc/cni/net.d")},
	{name: "the control plane's files on a node that the input lacks", route: route.EnterPod, assumed: true, both: entersApp,
		works: workload("DaemonSet", "app$/agent", mounting("/etc/rancher/rke2/rke2.yaml")), blocked: agentMounting("/etc/rancher/rke2/rke2.yaml")},
}
