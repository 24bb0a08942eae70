package programs

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
)

// kind is a kind of object. Every version is v1.
type kind struct {
	row
	group, resource string
	// accessor is the group's name in a clientset, and plural is the kind's.
	accessor, plural string
	// goSpec and jsonSpec are the fields that a valid object needs beside its name.
	goSpec, jsonSpec string
	clusterScoped    bool
	// custom kinds have no clientset. Special ones are only for operations that ask for them.
	// Unstored ones have no object with the task's name.
	custom, special, unstored bool
}

func (kind) table() string { return "kind" }

const (
	goPod        = `corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "worker"}}}`
	jsonPod      = `{"containers":[{"name":"main","image":"worker"}]}`
	goWorkload   = `{Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "worker"}}, Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": "worker"}}, Spec: ` + goPod + `}}`
	jsonWorkload = `"spec":{"selector":{"matchLabels":{"app":"worker"}},"template":{"metadata":{"labels":{"app":"worker"}},"spec":` + jsonPod + `}}`
	rbacGroup    = "rbac.authorization.k8s.io"
)

var kinds = []kind{
	{row: row{"ConfigMap", 10}, resource: "configmaps", accessor: "Core"},
	{row: row{"Secret", 10}, resource: "secrets", accessor: "Core"},
	{row: row{"ServiceAccount", 3}, resource: "serviceaccounts", accessor: "Core"},
	{row: row{"Endpoints", 2}, resource: "endpoints", accessor: "Core", plural: "Endpoints"},
	{row: row{"Service", 5}, resource: "services", accessor: "Core",
		goSpec: `Spec: corev1.ServiceSpec{ClusterIP: "None"}`, jsonSpec: `"spec":{"clusterIP":"None"}`},
	{row: row{"Pod", 6}, resource: "pods", accessor: "Core", goSpec: "Spec: " + goPod, jsonSpec: `"spec":` + jsonPod},
	{row: row{"Node", 2}, resource: "nodes", accessor: "Core", clusterScoped: true},
	{row: row{"Deployment", 6}, group: "apps", resource: "deployments", accessor: "Apps",
		goSpec: "Spec: appsv1.DeploymentSpec" + goWorkload, jsonSpec: jsonWorkload},
	{row: row{"StatefulSet", 3}, group: "apps", resource: "statefulsets", accessor: "Apps",
		goSpec: "Spec: appsv1.StatefulSetSpec" + goWorkload, jsonSpec: jsonWorkload},
	{row: row{"Lease", 2}, group: "coordination.k8s.io", resource: "leases", accessor: "Coordination"},
	{row: row{"NetworkPolicy", 2}, group: "networking.k8s.io", resource: "networkpolicies", accessor: "Networking", plural: "NetworkPolicies"},
	{row: row{"Widget", 8}, group: "example.com", resource: "widgets", accessor: "Widgets", custom: true},
	{row: row{"Event", 1}, resource: "events", accessor: "Core", special: true, unstored: true},
	{row: row{"Role", 1}, group: rbacGroup, resource: "roles", accessor: "Rbac", special: true},
	{row: row{"RoleBinding", 1}, group: rbacGroup, resource: "rolebindings", accessor: "Rbac", special: true},
	{row: row{"TokenReview", 1}, group: "authentication.k8s.io", resource: "tokenreviews", accessor: "Authentication",
		clusterScoped: true, special: true, unstored: true},
	{row: row{"CertificateSigningRequest", 1}, group: "certificates.k8s.io", resource: "certificatesigningrequests", accessor: "Certificates",
		clusterScoped: true, special: true, jsonSpec: `"spec":{"signerName":"example.com/signer","usages":["client auth"],"request":"` + signingRequest + `"}`},
}

// signingRequest is a PEM request for CN=worker, in base64. Its key was not kept.
const signingRequest = "LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHUU1FUUNBUUF3RVRFUE1BMEdBMVVFQXd3R2QyOXlhMlZ5TUNvd0JRWURLMlZ3QXlFQURUcGduQkE0YXhNRgpHbnRyaWU2SnV3VFNIeVllOWRoYXpEUmFYL2dBMjZxZ0FEQUZCZ01yWlhBRFFRREtUWWRsMlhVMVg1aHF4WmRiCmErMCtPdW4yUWVqRFZLOThmS29TYm9zd1lKM2d5ZnJ1d1AwT1VSSVBINlcxOHlOdyswRmw5WS9xN3U1RWl1SFIKRE9RUAotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K"

func kindNamed(name string) kind {
	return kinds[slices.IndexFunc(kinds, func(k kind) bool { return k.name == name })]
}

func (k kind) apiVersion() string { return path.Join(k.group, "v1") }

func (k kind) apiPath() string {
	if k.group == "" {
		return "/api"
	}
	return "/apis"
}

// collection returns the URL path of the kind's objects.
func (k kind) collection(ns string) string {
	if k.clusterScoped {
		return path.Join(k.apiPath(), k.apiVersion(), k.resource)
	}
	return path.Join(k.apiPath(), k.apiVersion(), "namespaces", ns, k.resource)
}

// json returns a valid object with the given fields in its metadata.
func (k kind) json(metadata string) string {
	text := fmt.Sprintf(`{"apiVersion":%q,"kind":%q,"metadata":{%s}`, k.apiVersion(), k.name, metadata)
	if k.jsonSpec != "" {
		text += "," + k.jsonSpec
	}
	return text + "}"
}

// object is one that can be sent to the server.
type object struct{ collection, name, json string }

func (k kind) object(ns, name string) object {
	return object{k.collection(ns), name, k.json(fmt.Sprintf(`"name":%q,"labels":{"instance":%[1]q}`, name))}
}

// describeKind supplies the pieces that depend on the task's kind and client.
func (t *task) describeKind() {
	k := t.kind
	pkg, plural := strings.ToLower(k.accessor)+"v1", cmp.Or(k.plural, k.name+"s")
	getter, namespaced := plural+"(ns)", ".Namespace(ns)"
	url := `path.Join("` + k.apiPath() + "/" + k.apiVersion() + `/namespaces", ns, "` + k.resource + `", name)`
	if k.clusterScoped {
		getter, namespaced, url = plural+"()", "", strconv.Quote(k.collection("")+"/")+" + name"
	}
	t.pieces["SCHEME"] = "scheme.Scheme"
	if k.custom {
		t.pieces["SCHEME"] = "newScheme()"
		if t.client.family&(reader|restConfig) != 0 {
			t.declare(newScheme)
		}
	}
	for word, piece := range map[string]string{
		"KIND": k.name, "RESOURCE": k.resource, "APIGROUP": k.group, "APIPATH": k.apiPath(), "URL": url,
		"PACKAGE": pkg, "TYPE": pkg + "." + k.name, "LIST": pkg + "." + k.name + "List",
		"GROUP": k.accessor + "V1", "GETTER": getter, "NAMESPACED": namespaced,
		"CLIENTS": pkg + "client", "GROUPCLIENT": pkg + "client." + k.accessor + "V1Interface", "KINDCLIENT": pkg + "client." + k.name + "Interface",
		"API":      cmp.Or(t.client.api, "c.$GROUP().$GETTER"),
		"INFORMER": k.accessor + "().V1()." + plural + "()",
		"APPLY":    pkg + "apply." + k.name + "(name, ns)",
		"GVR": t.oneOf(`schema.GroupVersionResource{Group: "$APIGROUP", Version: "v1", Resource: "$RESOURCE"}`,
			`$PACKAGE.SchemeGroupVersion.WithResource("$RESOURCE")`),
		"GVK":          `$PACKAGE.SchemeGroupVersion.WithKind("$KIND")`,
		"META":         "ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: name}",
		"NAMED":        "&$TYPE{$META}",
		"NEW":          "&$TYPE{$META, " + k.goSpec + "}",
		"JSON":         "[]byte(fmt.Sprintf(`" + k.json(`"name":%q`) + "`, name))",
		"KEY":          "client.ObjectKey{Namespace: ns, Name: name}",
		"PATCH":        "[]byte(`" + `{"metadata":{"annotations":{"seen":"true"}}}` + "`)",
		"UNSTRUCTURED": t.unstructured(),
	} {
		t.pieces[word] = piece
	}
}

// unstructured returns statements that define obj.
func (t *task) unstructured() string {
	if t.kind.jsonSpec != "" {
		return "obj := &unstructured.Unstructured{}\nif err := obj.UnmarshalJSON($JSON); err != nil {\nreturn err\n}\nobj.SetNamespace(ns)"
	}
	return t.oneOf("obj := &unstructured.Unstructured{}\nobj.SetGroupVersionKind($GVK)\nobj.SetNamespace(ns)\nobj.SetName(name)",
		`obj := &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "`+t.kind.apiVersion()+`", "kind": "$KIND", "metadata": map[string]any{"namespace": ns, "name": name},
		}}`)
}
