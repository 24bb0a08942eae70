package sidecheck

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"leastwise/internal/rbac"
	"leastwise/internal/test/testcluster"
)

type server struct {
	*testcluster.Cluster
	// blanks fills in what the trials' bodies cannot know.
	blanks *strings.Replacer
}

func TestAgainstAnAPIServer(t *testing.T) {
	s := server{Cluster: testcluster.Start(t, testcluster.Options{ControllerManager: true, Flags: []string{
		"--enable-admission-plugins=NodeRestriction,OwnerReferencesPermissionEnforcement",
		"--feature-gates=MutatingAdmissionPolicy=true,ClusterTrustBundle=true,AllowUnsafeMalformedObjectDeletion=true,CoordinatedLeaderElection=true",
		"--runtime-config=api/beta=true",
	}})}
	request := nodeCertificateRequest(t)
	s.Apply(t, strings.ReplaceAll("---"+fixtures, "REQUEST", request))
	pod, err := s.Client.CoreV1().Pods("shop").Get(t.Context(), "old", metav1.GetOptions{})
	must(t, err)
	s.blanks = strings.NewReplacer("REQUEST", request, "POD_UID", string(pod.UID), "CERTIFICATE", strconv.Quote(string(s.Admin.CAData)))

	for i, tr := range trials {
		t.Run(tr.id, func(t *testing.T) {
			request := permission(tr.request)
			alone, kept := fmt.Sprint("alone-", i), fmt.Sprint("kept-", i)
			s.grant(t, alone, request)
			s.grant(t, kept, append(find(For(request, nil), tr.id).Permissions, request)...)
			if tr.id == "node-certificate" {
				s.tryAutomaticApproval(t, tr, alone, kept)
				return
			}
			soon(t, func() error { return answers(s.send(t, tr, kept), tr.allowed) })
			// The authorizer has seen the later grant, so this refusal is not for the request itself.
			must(t, answers(s.send(t, tr, alone), tr.refusal))
		})
	}
	t.Run("which writes create", s.tryEveryWriteOfAMissingObject)
}

// tryAutomaticApproval needs no refusal text: the server accepts both requests, and one stays pending.
func (s server) tryAutomaticApproval(t *testing.T, tr trial, alone, kept string) {
	approved := func(name string) bool {
		request, err := s.Client.CertificatesV1().CertificateSigningRequests().Get(t.Context(), name, metav1.GetOptions{})
		must(t, err)
		return len(request.Status.Conditions) > 0
	}
	for _, sender := range []string{alone, kept} {
		soon(t, func() error { return s.send(t, tr, sender) })
	}
	soon(t, func() error {
		if !approved(kept) {
			return errors.New("the request is not approved")
		}
		return nil
	})
	if approved(alone) {
		t.Error("the request is approved without the kept permissions")
	}
}

// tryEveryWriteOfAMissingObject compares the table with every resource that the server has. The
// server answers 404 before it validates the body, unless the write can create the object.
func (s server) tryEveryWriteOfAMissingObject(t *testing.T) {
	_, served, err := s.Client.Discovery().ServerGroupsAndResources()
	must(t, err)
	for _, list := range served {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		must(t, err)
		for _, resource := range list.APIResources {
			for _, verb := range []string{"update", "patch"} {
				base, subresource := rbac.SplitResource(resource.Name)
				if !slices.Contains(resource.Verbs, verb) || subresource == "proxy" {
					continue
				}
				root, bodyVersion := "/apis/"+list.GroupVersion, list.GroupVersion
				if version.Group == "" {
					root = "/api/v1"
				}
				if resource.Namespaced {
					root += "/namespaces/shop"
				}
				if resource.Version != "" {
					bodyVersion = path.Join(resource.Group, resource.Version)
				}
				answer := call(s.Client, verb, path.Join(root, base, "missing", subresource), object(bodyVersion, resource.Kind, "missing", "")).
					Param("dryRun", "All").Do(t.Context()).Error()
				request := rbac.Permission{Verb: verb, Group: version.Group, Resource: resource.Name}
				keeps := slices.ContainsFunc(For(request, nil), func(k Kept) bool { return strings.HasPrefix(k.ID, "create-on-") })
				if keeps == apierrors.IsNotFound(answer) {
					t.Errorf("%s: create is kept: %t, but the server answers: %v", request, keeps, answer)
				}
			}
		}
	}
}

// grant gives the permissions to a group.
func (s server) grant(t *testing.T, group string, permissions ...rbac.Permission) {
	rules := map[string][]rbacv1.PolicyRule{}
	for _, p := range permissions {
		rule := rbacv1.PolicyRule{Verbs: []string{p.Verb}, APIGroups: []string{p.Group}, Resources: []string{p.Resource}, ResourceNames: strings.Fields(p.Name)}
		if p.URL != "" {
			rule = rbacv1.PolicyRule{Verbs: rule.Verbs, NonResourceURLs: []string{p.URL}}
		}
		rules[p.Scope.Namespace()] = append(rules[p.Scope.Namespace()], rule)
	}
	client, subjects := s.Client.RbacV1(), []rbacv1.Subject{{Kind: "Group", Name: group}}
	for namespace, rules := range rules {
		meta := metav1.ObjectMeta{Name: group + namespace}
		_, err := client.ClusterRoles().Create(t.Context(), &rbacv1.ClusterRole{ObjectMeta: meta, Rules: rules}, metav1.CreateOptions{})
		must(t, err)
		role := rbacv1.RoleRef{Kind: "ClusterRole", Name: meta.Name}
		if namespace == "" {
			_, err = client.ClusterRoleBindings().Create(t.Context(), &rbacv1.ClusterRoleBinding{ObjectMeta: meta, RoleRef: role, Subjects: subjects}, metav1.CreateOptions{})
		} else {
			_, err = client.RoleBindings(namespace).Create(t.Context(), &rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: role, Subjects: subjects}, metav1.CreateOptions{})
		}
		must(t, err)
	}
}

// send makes the trial's request as a member of the group.
func (s server) send(t *testing.T, tr trial, group string) error {
	user, groups := group, []string{group}
	if tr.fromNode {
		user, groups = "system:node:worker", append(groups, "system:nodes")
	}
	config, request := s.CertificateConfig(s.Certificate(t, time.Now().Add(time.Hour), user, groups...)), permission(tr.request)
	if request.Verb == "impersonate" {
		config.Impersonate = rest.ImpersonationConfig{UserName: request.Name, UID: "a", Groups: []string{"guests"}, Extra: map[string][]string{"team": {"a"}}}
	}
	client, err := kubernetes.NewForConfig(config)
	must(t, err)
	sent := call(client, request.Verb, tr.path, strings.ReplaceAll(s.blanks.Replace(tr.body), "SENDER", group))
	if tr.id != "node-certificate" {
		sent.Param("dryRun", "All")
	}
	return sent.Do(t.Context()).Error()
}

func call(client kubernetes.Interface, verb, path, body string) *rest.Request {
	api := client.CoreV1().RESTClient()
	if verb == "patch" {
		return api.Patch(types.ApplyYAMLPatchType).AbsPath(path).Param("fieldManager", "test").Body([]byte(body))
	}
	if verb == "impersonate" {
		return api.Get().AbsPath(path)
	}
	method := map[string]string{"create": http.MethodPost, "update": http.MethodPut, "delete": http.MethodDelete}[verb]
	return api.Verb(method).AbsPath(path).SetHeader("Content-Type", "application/yaml").Body([]byte(body))
}

// answers returns nil if the answer has the text, or is a success where no text is expected.
func answers(answer error, text string) error {
	if text == "" {
		return answer
	}
	if got := fmt.Sprint(answer); !strings.Contains(got, text) {
		return fmt.Errorf("got %s, want an answer with %q", got, text)
	}
	return nil
}

func nodeCertificateRequest(t *testing.T) string {
	_, key, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	subject := pkix.Name{CommonName: "system:node:worker", Organization: []string{"system:nodes"}}
	request, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{Subject: subject}, key)
	must(t, err)
	return base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: request}))
}

// soon waits for the authorizer to see a new grant. It gives up long before Cluster.Eventually,
// because a wrong record never passes.
func soon(t *testing.T, condition func() error) {
	t.Helper()
	err := condition()
	for deadline := time.Now().Add(10 * time.Second); err != nil && time.Now().Before(deadline); err = condition() {
		time.Sleep(20 * time.Millisecond)
	}
	must(t, err)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
