package access_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

type object = map[string]any

// world is a random cluster, drawn from few enough words that its parts collide.
type world struct {
	*rand.Rand
	objects []object
}

var (
	namespaces = []string{"red", "blue"}
	accounts   = []string{"default", "app", "job"}
	names      = []string{"one", "two", "three", "four"}
	nodes      = []string{"n1", "n2", "n3"}
	users      = []string{"ann", "bob", "*", "system:serviceaccount:red:app", "system:node:n3"}
	groups     = []string{"dev", "ops", "system:serviceaccounts:blue", "system:nodes", "system:unauthenticated"}
	verbs      = []string{"get", "list", "watch", "create", "update", "patch", "delete", "deletecollection", "bind", "impersonate", "WATCH", "*"}
	apiGroups  = []string{"", "", "", "apps", "example.com", "*"}
	resources  = []string{"pods", "pods/log", "pods/*", "Pods", "pod*", "secrets", "nodes", "namespaces", "deployments", "deployments/scale", "*/scale", "*/*", "*"}
	urls       = []string{"/foo", "/foo*", "/foobar", "/bar", "/bar/*", "/bar/baz", "/healthz"}
)

func (w *world) one(words []string) string { return words[w.IntN(len(words))] }

func (w *world) some(words []string) []string {
	picked := make([]string, 1+w.IntN(2))
	for i := range picked {
		picked[i] = w.one(words)
	}
	return picked
}

func (w *world) add(apiVersion, kind, namespace, name string, fields object) object {
	metadata := object{"name": name}
	if namespace != "" {
		metadata["namespace"] = namespace
	}
	fields["apiVersion"], fields["kind"], fields["metadata"] = apiVersion, kind, metadata
	w.objects = append(w.objects, fields)
	return metadata
}

func (w *world) manifests() string {
	var text strings.Builder
	for _, o := range w.objects {
		line, _ := json.Marshal(o)
		fmt.Fprintf(&text, "---\n%s\n", line)
	}
	return text.String()
}

func newWorld(seed uint64) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 0))}
	for _, namespace := range namespaces {
		for _, account := range accounts {
			w.add("v1", "ServiceAccount", namespace, account, object{"automountServiceAccountToken": account != "job"})
		}
	}
	w.addPolicy()
	w.addPods()
	return w
}

func (w *world) rules(clusterWide bool) []rbac.Rule {
	rules := make([]rbac.Rule, 1+w.IntN(3))
	for i := range rules {
		rules[i] = rbac.Rule{Verbs: w.some(verbs), APIGroups: w.some(apiGroups), Resources: w.some(resources)}
		switch draw := w.IntN(8); {
		case draw < 2:
			rules[i].ResourceNames = w.some([]string{"one", "two", "", "*"})
		case draw == 2 && clusterWide:
			rules[i] = rbac.Rule{Verbs: w.some([]string{"get", "post", "*"}), NonResourceURLs: w.some(urls)}
		}
	}
	return rules
}

const rbacV1 = "rbac.authorization.k8s.io/v1"

func (w *world) addPolicy() {
	clusterRoles := []string{"view", "edit", "absent"}
	for i := range 14 {
		// A role is selected only by those of a higher tier, since a cycle's outcome is a race.
		name, tier, role := fmt.Sprint("c", i), i%3, object{"rules": w.rules(true)}
		if tier > 0 && w.IntN(2) == 0 {
			role["aggregationRule"] = object{"clusterRoleSelectors": []object{{
				"matchLabels":      object{"tier": fmt.Sprint(tier - 1)},
				"matchExpressions": []object{{"key": "team", "operator": w.one([]string{"In", "NotIn"}), "values": w.some(names)}},
			}}}
		}
		labels := object{"tier": fmt.Sprint(tier), "team": w.one(names)}
		if i == 0 {
			labels["rbac.authorization.k8s.io/aggregate-to-view"] = "true"
		}
		w.add(rbacV1, "ClusterRole", "", name, role)["labels"] = labels
		clusterRoles = append(clusterRoles, name)
	}
	for _, namespace := range namespaces {
		for _, name := range names[:3] {
			w.add(rbacV1, "Role", namespace, name, object{"rules": w.rules(false)})
		}
	}
	for i := range 24 {
		kind, namespace, role := "RoleBinding", w.one(namespaces), object{"kind": "ClusterRole", "name": w.one(clusterRoles)}
		switch i % 4 {
		case 0:
			kind, namespace = "ClusterRoleBinding", ""
		case 1:
			role = object{"kind": "Role", "name": w.one(names)}
		}
		w.add(rbacV1, kind, namespace, fmt.Sprint("b", i), object{"roleRef": role, "subjects": []object{w.subject(namespace), w.subject(namespace)}})
	}
}

func (w *world) subject(bindingNamespace string) object {
	switch draw := w.IntN(4); {
	case draw == 0:
		return object{"kind": "User", "name": w.one(users)}
	case draw == 1:
		return object{"kind": "Group", "name": w.one(groups)}
	case draw == 2 && bindingNamespace != "":
		return object{"kind": "ServiceAccount", "name": w.one(accounts)}
	default:
		return object{"kind": "ServiceAccount", "name": w.one(accounts), "namespace": w.one(namespaces)}
	}
}

func (w *world) addPods() {
	ref := func() object { return object{"name": w.one(names)} }
	anywhere := func() object { return object{"name": w.one(names), "namespace": w.one(namespaces)} }
	for i, name := range names {
		volumes := []object{
			{"secret": object{"secretName": w.one(names)}},
			{"configMap": ref()},
			{"projected": object{"sources": []object{{"secret": ref()}, {"configMap": ref()}}}},
			{"csi": object{"driver": "d", "nodePublishSecretRef": ref()}},
			{"persistentVolumeClaim": object{"claimName": w.one(names)}},
			{"persistentVolumeClaim": object{"claimName": name}},
		}
		volume := volumes[w.IntN(len(volumes))]
		volume["name"] = "v"
		container := object{"name": "c", "image": "app"}
		spec := object{"nodeName": w.one(nodes), "serviceAccountName": w.one(accounts), "volumes": []object{volume}, "containers": []object{container}}
		switch w.IntN(5) {
		case 0:
			spec["imagePullSecrets"] = []object{ref()}
		case 1:
			container["envFrom"] = []object{{"secretRef": ref()}, {"configMapRef": ref()}}
		case 2:
			spec["initContainers"] = []object{{"name": "i", "image": "app", "env": []object{
				{"name": "E", "valueFrom": object{"secretKeyRef": object{"name": w.one(names), "key": "k"}}}}}}
		}
		namespace := namespaces[i%len(namespaces)]
		w.add("v1", "Pod", namespace, name, object{"spec": spec})
		w.add("v1", "PersistentVolume", "", name, object{"spec": object{
			"capacity": object{"storage": "1Gi"}, "accessModes": []string{"ReadWriteOnce"},
			"claimRef": object{"namespace": namespace, "name": w.one([]string{name, name, w.one(names)})},
			"csi":      object{"driver": "d", "volumeHandle": name, "nodeStageSecretRef": anywhere(), "controllerPublishSecretRef": anywhere()},
		}})
		w.add("storage.k8s.io/v1", "VolumeAttachment", "", name, object{"spec": object{
			"attacher": "d", "nodeName": w.one(nodes), "source": object{"persistentVolumeName": name}}})
	}
}

// addPodCertificateRequests needs 1.37. The server checks what they say only if a kubelet sends them.
func (w *world) addPodCertificateRequests() {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	stub, _ := x509.CreateCertificateRequest(nil, &x509.CertificateRequest{}, key)
	for i, name := range names {
		w.add("certificates.k8s.io/v1", "PodCertificateRequest", namespaces[i%len(namespaces)], name, object{"spec": object{
			"signerName": "example.com/signer", "podName": name, "podUID": "a", "serviceAccountName": "app", "serviceAccountUID": "a",
			"nodeName": w.one(nodes), "nodeUID": "a", "stubPKCS10Request": stub}})
	}
}

type question struct {
	user    rbac.User
	request rbac.Request
}

func (w *world) policyQuestion() question {
	subject := []rbac.Subject{rbac.FromUsername(w.one(users)), rbac.ServiceAccount(w.one(namespaces), w.one(accounts))}[w.IntN(2)]
	user := subject.User()
	switch w.IntN(5) {
	case 0:
		user.Groups = nil
	case 1:
		user.Groups = w.some(groups)
	}
	if w.IntN(8) == 0 {
		return question{user, rbac.Request{Verb: w.one([]string{"get", "post"}), URL: w.one(urls)}}
	}
	return question{user, rbac.Request{
		Verb: w.one(verbs), Group: w.one(apiGroups), Resource: w.one(resources),
		Namespace: w.one(slices.Concat(namespaces, []string{""})), Name: w.one([]string{"", "", "one", "two"}),
	}}
}

// nodeTargets are written group:resource, with a + for a namespaced one.
var nodeTargets = strings.Fields(`:secrets+ :secrets+ :configmaps+ :pods+ :pods/status+ :pods/eviction+ :pods/exec+ :serviceaccounts+
	:serviceaccounts/token+ :persistentvolumeclaims+ :persistentvolumeclaims/status+ :persistentvolumes :nodes :nodes/status :nodes/proxy
	:services+ :endpoints+ :events+ events.k8s.io:events+ coordination.k8s.io:leases+ storage.k8s.io:csinodes storage.k8s.io:csidrivers
	storage.k8s.io:volumeattachments node.k8s.io:runtimeclasses resource.k8s.io:resourceslices resource.k8s.io:resourceclaims+
	certificates.k8s.io:certificatesigningrequests certificates.k8s.io:clustertrustbundles authentication.k8s.io:tokenreviews
	authorization.k8s.io:subjectaccessreviews authorization.k8s.io:localsubjectaccessreviews+
	certificates.k8s.io:podcertificaterequests+ certificates.k8s.io:podcertificaterequests/status+ storage.k8s.io:csinodes/status`)

func (w *world) nodeQuestion() question {
	node := w.one(nodes)
	target, namespaced := strings.CutSuffix(w.one(nodeTargets), "+")
	request := rbac.Request{Verb: w.one(slices.Concat(rbac.StandardVerbs, []string{"get", "get"}))}
	request.Group, request.Resource, _ = strings.Cut(target, ":")
	request.Name = w.one(slices.Concat(names, []string{"", "", node, node, "n1", "kube-root-ca.crt", w.one(accounts)}))
	if namespaced {
		request.Namespace = w.one(slices.Concat(namespaces, namespaces, []string{"", "kube-node-lease"}))
	}
	if w.IntN(4) == 0 {
		request.OnNode = w.one([]string{node, "n1"})
	}
	return question{rbac.Node(node).User(), request}
}

// everyNodeQuestion asks about each verb on each resource, so that a rule that a new version gives
// to every kubelet cannot go unnoticed. The node's own name and selector match the most rules.
func everyNodeQuestion(catalog *snapshot.Catalog) []question {
	const node = "unbound"
	var questions []question
	for _, resource := range catalog.All() {
		for _, verb := range rbac.StandardVerbs {
			request := rbac.Request{Verb: verb, Group: resource.Group, Resource: resource.Name, Name: node, OnNode: node}
			if resource.Namespaced {
				request.Namespace = "kube-node-lease"
			}
			questions = append(questions, question{rbac.Node(node).User(), request})
		}
	}
	return questions
}
