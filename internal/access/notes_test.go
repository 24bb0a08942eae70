package access_test

import (
	"strings"
	"testing"

	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

func TestARefusalNotesTheOtherWay(t *testing.T) {
	const manifests = `
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: r}, rules: [
  {verbs: [get], apiGroups: [""], resources: [nodes/proxy]},
  {verbs: [watch], apiGroups: [""], resources: [secrets]},
  {verbs: ["impersonate:user-info"], apiGroups: [authentication.k8s.io], resources: [users]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: r}, roleRef: {kind: ClusterRole, name: r}, subjects: [{kind: User, name: ann}]}`
	ann := rbac.FromUsername("ann").User()
	for _, c := range []struct {
		version        snapshot.Version
		verb, resource string
		want           string
	}{
		{37, "get", "nodes/pods", "a kubelet accepts"},
		{37, "get", "nodes/metrics", ""},
		{37, "list", "secrets", "watch-list"},
		{33, "list", "secrets", ""},
		{37, "list", "pods", ""},
		{36, "impersonate", "users", "impersonate-on"},
		{35, "impersonate", "users", ""},
		{36, "impersonate", "serviceaccounts", ""},
	} {
		a, request := authorizerFor(t, manifests, snapshot.Options{Version: c.version}), rbac.Request{Verb: c.verb, Resource: c.resource}
		got := strings.Join(a.Notes(ann, request, a.Authorize(ann, request)), "; ")
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s, %s %s: got %q, want %q", c.version, c.verb, c.resource, got, c.want)
		}
	}
}

func TestAKubeletGetsOnlyItsOwnPodCertificateRequests(t *testing.T) {
	const request = `{apiVersion: certificates.k8s.io/v1, kind: PodCertificateRequest, metadata: {name: web, namespace: shop}, spec: {nodeName: n1}}`
	get := rbac.Request{Verb: "get", Group: "certificates.k8s.io", Resource: "podcertificaterequests", Namespace: "shop", Name: "web"}
	now, before := authorizerFor(t, request, snapshot.Options{Version: 37}), authorizerFor(t, request, snapshot.Options{Version: 36})
	if !now.Allowed(rbac.Node("n1").User(), get) || now.Allowed(rbac.Node("n2").User(), get) || before.Allowed(rbac.Node("n1").User(), get) {
		t.Error("want it allowed for n1 on 1.37 alone")
	}
}
