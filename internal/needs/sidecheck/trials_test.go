package sidecheck

import "fmt"

// trial is a request that one check refuses. Requests are dry runs, so each can be sent again.
type trial struct {
	id string
	// request is the permission that the request itself takes. Its verb decides the HTTP method,
	// and a patch is a server-side apply.
	request    string
	path, body string
	// refusal is in the server's answer while the check fails.
	refusal string
	// allowed is in the answer after the check has passed, if the request fails for another reason.
	allowed  string
	fromNode bool
}

const (
	core         = "/api/v1/namespaces/shop/"
	rbacAPI      = "/apis/rbac.authorization.k8s.io/v1/"
	admissionAPI = "/apis/admissionregistration.k8s.io/"
	requestsAPI  = "/apis/certificates.k8s.io/v1/certificatesigningrequests/"
	admission    = ".admissionregistration.k8s.io"
	requests     = "certificatesigningrequests.certificates.k8s.io"

	notHeld     = "not currently held"
	readsPods   = `rules: [{verbs: [get], apiGroups: [""], resources: [pods]}]`
	aggregates  = `aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: b}}]}`
	bindsReader = `roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reader}`
	ports       = `spec: {ports: [{port: 80}]}`
	matches     = `matchConstraints: {resourceRules: [{operations: [CREATE], apiGroups: [none], apiVersions: [v1], resources: [none]}]}`
	paramKind   = `paramKind: {apiVersion: v1, kind: ConfigMap}, ` + matches
	validates   = `spec: {` + paramKind + `, validations: [{expression: "true"}]}`
	mutates     = `spec: {` + paramKind + `, reinvocationPolicy: Never, mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{}"}}]}`
)

// fixtures are the objects that the trials need. CERTIFICATE, REQUEST and POD_UID are filled in.
const fixtures = `
{apiVersion: v1, kind: List, items: [
  {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
   spec: {group: example.com, scope: Namespaced, names: {plural: widgets, kind: Widget},
     versions: [{name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object}}}]}},
  {apiVersion: v1, kind: ServiceAccount, metadata: {name: app, namespace: shop}},
  {apiVersion: v1, kind: ConfigMap, metadata: {name: old, namespace: shop}},
  {apiVersion: v1, kind: Service, metadata: {name: old, namespace: shop}, ` + ports + `},
  {apiVersion: v1, kind: Pod, metadata: {name: old, namespace: shop},
   spec: {nodeName: worker, serviceAccountName: app, containers: [{name: app, image: app}]}},
  {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: reader},
   rules: [{verbs: [get], apiGroups: [""], resources: [pods]}, {verbs: [get], nonResourceURLs: [/metrics]}]},
  {apiVersion: certificates.k8s.io/v1, kind: CertificateSigningRequest, metadata: {name: old},
   spec: {signerName: example.com/signer, usages: [client auth], request: REQUEST}},
  {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: old}, ` + validates + `},
  {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicy, metadata: {name: old}, ` + mutates + `},
  {apiVersion: example.com/v1, kind: Widget, metadata: {name: old, namespace: shop}}]}`

func object(apiVersion, kind, metadata, rest string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s}\n%s", apiVersion, kind, metadata, rest)
}

func rbacObject(kind, rest string) string {
	return object("rbac.authorization.k8s.io/v1", kind, "new", rest)
}

func owned(name, kind string, blocking bool) string {
	return fmt.Sprintf("%s, ownerReferences: [{apiVersion: v1, kind: %s, name: owner, uid: a, blockOwnerDeletion: %t}]", name, kind, blocking)
}

var trials = []trial{
	{id: "create-on-apply", request: "patch configmaps@shop#new", path: core + "configmaps/new",
		body: object("v1", "ConfigMap", "new", ""), refusal: "forbidden"},
	{id: "create-on-apply", request: "patch widgets.example.com@shop#new", path: "/apis/example.com/v1/namespaces/shop/widgets/new",
		body: object("example.com/v1", "Widget", "new", ""), refusal: "forbidden"},
	{id: "create-on-status-apply", request: "patch services/status@shop#new", path: core + "services/new/status",
		body: object("v1", "Service", "new", ports), refusal: "forbidden"},
	{id: "create-on-status-apply", request: "patch validatingadmissionpolicies" + admission + "/status#new",
		path: admissionAPI + "v1/validatingadmissionpolicies/new/status",
		body: object("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "new", "spec: {"+matches+`, validations: [{expression: "true"}]}`), refusal: "forbidden"},
	{id: "create-on-update", request: "update services@shop#new", path: core + "services/new",
		body: object("v1", "Service", "new", ports), refusal: "forbidden"},
	{id: "create-on-update", request: "update services/status@shop#new", path: core + "services/new/status",
		body: object("v1", "Service", "new", ports), refusal: "forbidden"},
	{id: "create-on-update", request: "update leases.coordination.k8s.io@shop#new", path: "/apis/coordination.k8s.io/v1/namespaces/shop/leases/new",
		body: object("coordination.k8s.io/v1", "Lease", "new", ""), refusal: "forbidden"},

	{id: "owner-change", request: "update configmaps@shop#old", path: core + "configmaps/old",
		body: object("v1", "ConfigMap", owned("old", "Pod", false), ""), refusal: "you can't delete"},
	{id: "owner-change", request: "update services/status@shop#old", path: core + "services/old/status",
		body: object("v1", "Service", owned("old", "Pod", false), ports), refusal: "you can't delete"},
	{id: "owner-finalizers", request: "create configmaps@shop", path: core + "configmaps",
		body: object("v1", "ConfigMap", owned("new", "Pod", true), ""), refusal: "can't set finalizers"},
	{id: "owner-finalizers", request: "create configmaps@shop", path: core + "configmaps",
		body: object("v1", "ConfigMap", owned("new", "Node", true), ""), refusal: "can't set finalizers"},

	{id: "escalate", request: "create roles" + rbacGroup + "@shop", path: rbacAPI + "namespaces/shop/roles", body: rbacObject("Role", readsPods), refusal: notHeld},
	{id: "escalate", request: "update clusterroles" + rbacGroup + "#reader", path: rbacAPI + "clusterroles/reader",
		body: object("rbac.authorization.k8s.io/v1", "ClusterRole", "reader", aggregates), refusal: "aggregationRule"},
	{id: "role-rules", request: "create roles" + rbacGroup + "@shop", path: rbacAPI + "namespaces/shop/roles", body: rbacObject("Role", readsPods), refusal: notHeld},
	{id: "role-rules", request: "create clusterroles" + rbacGroup, path: rbacAPI + "clusterroles", body: rbacObject("ClusterRole", aggregates), refusal: "aggregationRule"},
	{id: "bind", request: "create rolebindings" + rbacGroup + "@shop", path: rbacAPI + "namespaces/shop/rolebindings",
		body: rbacObject("RoleBinding", bindsReader), refusal: notHeld},
	{id: "binding-rules", request: "create rolebindings" + rbacGroup + "@shop", path: rbacAPI + "namespaces/shop/rolebindings",
		body: rbacObject("RoleBinding", bindsReader), refusal: "/metrics"},
	{id: "cluster-bind", request: "create clusterrolebindings" + rbacGroup, path: rbacAPI + "clusterrolebindings",
		body: rbacObject("ClusterRoleBinding", bindsReader), refusal: notHeld},
	{id: "cluster-binding-rules", request: "create clusterrolebindings" + rbacGroup, path: rbacAPI + "clusterrolebindings",
		body: rbacObject("ClusterRoleBinding", bindsReader), refusal: notHeld},

	{id: "policy-params", request: "create validatingadmissionpolicies" + admission, path: admissionAPI + "v1/validatingadmissionpolicies",
		body: object("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "new", validates), refusal: "referenced paramKind"},
	{id: "policy-params", request: "create mutatingadmissionpolicies" + admission, path: admissionAPI + "v1beta1/mutatingadmissionpolicies",
		body: object("admissionregistration.k8s.io/v1beta1", "MutatingAdmissionPolicy", "new", mutates), refusal: "referenced paramKind"},
	{id: "policy-binding-params", request: "create validatingadmissionpolicybindings" + admission, path: admissionAPI + "v1/validatingadmissionpolicybindings",
		body: object("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", "new",
			"spec: {policyName: old, validationActions: [Deny], paramRef: {selector: {}, parameterNotFoundAction: Deny}}"), refusal: "referenced by paramRef"},
	{id: "policy-binding-params", request: "create mutatingadmissionpolicybindings" + admission, path: admissionAPI + "v1beta1/mutatingadmissionpolicybindings",
		body: object("admissionregistration.k8s.io/v1beta1", "MutatingAdmissionPolicyBinding", "new",
			"spec: {policyName: old, paramRef: {name: old, namespace: shop, parameterNotFoundAction: Deny}}"), refusal: "referenced by paramRef"},

	{id: "signer-approve", request: "patch " + requests + "/approval#old", path: requestsAPI + "old/approval",
		body:    object("certificates.k8s.io/v1", "CertificateSigningRequest", "old", `status: {conditions: [{type: Approved, status: "True"}]}`),
		refusal: "not permitted to approve"},
	{id: "signer-sign", request: "patch " + requests + "/status#old", path: requestsAPI + "old/status",
		body:    object("certificates.k8s.io/v1", "CertificateSigningRequest", "old", `status: {conditions: [{type: Failed, status: "True"}]}`),
		refusal: "not permitted to sign"},
	{id: "signer-attest", request: "create clustertrustbundles.certificates.k8s.io", path: "/apis/certificates.k8s.io/v1beta1/clustertrustbundles",
		body:    object("certificates.k8s.io/v1beta1", "ClusterTrustBundle", `"example.com:signer:new"`, "spec: {signerName: example.com/signer, trustBundle: CERTIFICATE}"),
		refusal: "not permitted to attest"},
	{id: "node-certificate", request: "create " + requests, path: requestsAPI,
		body: object("certificates.k8s.io/v1", "CertificateSigningRequest", "SENDER",
			"spec: {signerName: kubernetes.io/kube-apiserver-client-kubelet, usages: [digital signature, client auth], request: REQUEST}")},

	{id: "unsafe-delete", request: "delete configmaps@shop#old", path: core + "configmaps/old",
		body:    "{apiVersion: v1, kind: DeleteOptions, ignoreStoreReadErrorWithClusterBreakingPotential: true}",
		refusal: "unsafe-delete-ignore-read-errors", allowed: "invalid"},
	{id: "impersonate", request: "impersonate users#guest", path: "/api", refusal: "cannot impersonate"},
	{id: "token-audience", request: "create serviceaccounts/token@shop#app", path: core + "serviceaccounts/app/token", fromNode: true,
		body: object("authentication.k8s.io/v1", "TokenRequest", "app",
			"spec: {audiences: [vault], boundObjectRef: {apiVersion: v1, kind: Pod, name: old, uid: POD_UID}}"), refusal: "audience"},
}
