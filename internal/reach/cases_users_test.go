package reach_test

import (
	"slices"

	"leastwise/internal/reach/route"
)

var (
	adminUser  = bind("user:alice$", "", "ClusterRole", "cluster-admin")
	adminGroup = bind("group:admins$", "", "ClusterRole", "cluster-admin")
	asRootSA   = impersonate("system:serviceaccount:ops$:root")
)

var impersonationPairs = []pair{
	{name: "an account in scope", route: route.Impersonate, steps: []step{asRootSA, beAdmin},
		works: inOps("impersonate serviceaccounts"), blocked: inApp("impersonate serviceaccounts")},
	{name: "an account by name", route: route.Impersonate, steps: []step{asRootSA, beAdmin},
		works: inOps("impersonate serviceaccounts root"), blocked: inOps("impersonate serviceaccounts plain")},
	{name: "an account is not a user", route: route.Impersonate, steps: []step{asRootSA, beAdmin},
		works: everywhere("impersonate serviceaccounts root"), blocked: everywhere("impersonate users system:serviceaccount:ops$:root")},
	{name: "an account need not exist", route: route.Impersonate, steps: []step{impersonate("system:serviceaccount:ops$:ghost"), beAdmin},
		both: ghostIsAdmin, works: inOps("impersonate serviceaccounts ghost"), blocked: inOps("create serviceaccounts/token ghost")},
	{name: "any account has its namespace's group", route: route.Impersonate, steps: []step{impersonate("system:serviceaccount:ops$:nobody"), beAdmin},
		both: inOps("impersonate serviceaccounts nobody"), works: bind("group:system:serviceaccounts:ops$", "", "ClusterRole", "cluster-admin")},
	{name: "a user by name", route: route.Impersonate, steps: []step{impersonate("alice$"), beAdmin},
		both: adminUser, works: everywhere("impersonate users alice$"), blocked: everywhere("impersonate users bob")},
	{name: "users take a ClusterRoleBinding", route: route.Impersonate, steps: []step{impersonate("alice$"), beAdmin},
		both: adminUser, works: everywhere("impersonate users"), blocked: inApp("impersonate users,groups")},
	{name: "any user includes the controller manager", route: route.Impersonate, steps: append([]step{impersonate("system:kube-controller-manager")}, mintsRoot...),
		works: everywhere("impersonate users"), blocked: everywhere("impersonate users.authentication.k8s.io,uids.authentication.k8s.io")},
	{name: "groups need a user", route: route.Impersonate, steps: []step{impersonate("bob", "system:masters"), beAdmin},
		both: everywhere("impersonate groups"), works: everywhere("impersonate users bob")},
	{name: "groups go with an account too", route: route.Impersonate, steps: []step{impersonate("system:serviceaccount:app$:actor", "system:masters"), beAdmin},
		both: everywhere("impersonate groups system:masters"), works: inApp("impersonate serviceaccounts")},
	{name: "a group by name", route: route.Impersonate, steps: []step{impersonate("bob", "admins$"), beAdmin},
		both: adminGroup + everywhere("impersonate users bob"), works: everywhere("impersonate groups admins$"), blocked: everywhere("impersonate groups guests")},
	{name: "user and group take one identity", route: route.Impersonate, steps: []step{mint("ops$", "plain"), impersonate("bob", "admins$"), beAdmin},
		both:  adminGroup + becomesPlain + grant(plain, "", "impersonate groups"),
		works: grant(plain, "", "impersonate users bob"), blocked: everywhere("impersonate users bob")},
	{name: "impersonation does not chain", route: route.Impersonate, steps: []step{either(mint("ops$", "plain"), beActor), asRootSA, beAdmin},
		both: grant(plain, "ops$", "impersonate serviceaccounts"), works: becomesPlain, blocked: inOps("impersonate serviceaccounts plain")},
	{name: "the AWS role of an account", route: route.CloudIdentity, assumed: true,
		both:  account(`app$/actor, annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::1:role/a"}`, ""),
		works: mapsRoleToMasters("a"), blocked: mapsRoleToMasters("b")},
	{name: "an AWS role is no user name", route: route.Impersonate,
		both:  adminUser + object("v1", "ConfigMap", "kube-system/aws-auth", `data: {mapRoles: '[{rolearn: "arn:aws:iam::1:role/a", username: alice$}]'}`),
		works: everywhere("impersonate users alice$"), blocked: everywhere("impersonate users arn:aws:iam::1:role/a")},
	{name: "aws-auth", route: route.AWSAuth, assumed: true, both: object("v1", "ConfigMap", "kube-system/aws-auth", "data: {mapRoles: '[]'}"),
		works: grant(actor, "kube-system", "update configmaps aws-auth"), blocked: grant(actor, "kube-system", "update configmaps coredns") + inApp("update configmaps")},
}

const (
	clientSigner  = "kubernetes.io/kube-apiserver-client"
	kubeletSigner = "kubernetes.io/kube-apiserver-client-kubelet"
	approves      = "approve signers.certificates.k8s.io "
)

var (
	certifiesRoot = []step{requestCertificate(clientSigner, "system:serviceaccount:ops$:root"), collectCertificate(approving), beAdmin}
	requestsN1    = requestCertificate(kubeletSigner, "system:node:n1$", "system:nodes")
)

var certificatePairs = []pair{
	{name: "approval needs the signer", route: route.Certificate, steps: certifiesRoot,
		both: everywhere("create "+csr, "update "+csr+"/approval"), works: everywhere(approves + clientSigner), blocked: everywhere(approves + "example.com/*")},
	{name: "the signer's domain", route: route.Certificate, steps: certifiesRoot,
		both: everywhere("create "+csr, "update "+csr+"/approval"), works: everywhere(approves + "kubernetes.io/*"), blocked: everywhere(approves + "*")},
	{name: "the signer needs the approval", route: route.Certificate, steps: certifiesRoot,
		both: everywhere("create,get,update "+csr, approves), works: everywhere("update " + csr + "/approval"), blocked: inApp("update " + csr + "/approval")},
	{name: "approval needs a request", route: route.Certificate, steps: certifiesRoot,
		both: everywhere("update "+csr+"/approval", approves), works: everywhere("create " + csr)},
	{name: "another identity approves", route: route.Certificate, steps: slices.Insert(slices.Clone(certifiesRoot), 1, mint("ops$", "plain")),
		both:  becomesPlain + everywhere("create "+csr) + grant(plain, "", "update "+csr+"/approval"),
		works: grant(plain, "", approves), blocked: everywhere(approves)},
	{name: "a certificate for a group", route: route.Certificate,
		steps: []step{requestCertificate(clientSigner, "anyone", "admins$"), collectCertificate(approving), beAdmin},
		both:  adminGroup + everywhere("create "+csr, "update "+csr+"/approval"), works: everywhere(approves), blocked: everywhere("sign signers.certificates.k8s.io")},
	{name: "the kubelet signer gives only nodes", route: route.NodeCertificate,
		steps: []step{requestsN1, collectCertificate(approving), mintForRootPod, beAdmin},
		both:  everywhere("create "+csr, "update "+csr+"/approval", approves+kubeletSigner), works: rootPod, blocked: pod("ops$/root", podSpec("root", confined, onN1, noToken))},
	{name: "nodeclient is approved by itself", route: route.NodeCertificate, steps: []step{requestsN1, collectCertificate(fetching), mintForRootPod, beAdmin},
		both: rootPod + everywhere("create,get "+csr), works: everywhere("create " + csr + "/nodeclient"), blocked: everywhere("create " + csr + "/selfnodeclient")},
	{name: "nodeclient needs a read", route: route.NodeCertificate, steps: []step{requestsN1, collectCertificate(fetching), mintForRootPod, beAdmin},
		both: rootPod + everywhere("create "+csr, "create "+csr+"/nodeclient"), works: everywhere("get " + csr)},
	{name: "a kubelet asks only in its own name", route: route.NodeCertificate,
		steps: []step{either(requestsN1, all(impersonate("system:node:n2$", "system:nodes"), requestsN1)), collectCertificate(fetching), mintForRootPod, beAdmin},
		both:  rootPod + n2 + everywhere("impersonate users system:node:n2$", "impersonate groups system:nodes") + bind("node:n2$", "", "ClusterRole", nodeClient),
		works: bind(actor, "", "ClusterRole", nodeClient) + bind(actor, "", "ClusterRole", "system:node-bootstrapper")},
}

func mapsRoleToMasters(role string) string {
	return object("v1", "ConfigMap", "kube-system/aws-auth", `data: {mapRoles: '[{rolearn: "arn:aws:iam::1:role/`+role+`", groups: ["system:masters"]}]'}`)
}
