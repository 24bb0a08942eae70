package gosource_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leastwise/internal/needs"
	"leastwise/internal/needs/auditlog"
	"leastwise/internal/rbac"
	"leastwise/internal/test/testcluster"
)

const widgetInstall = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.shop.example}
spec:
  group: shop.example
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - {name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: v1
kind: Secret
metadata: {name: prices, namespace: shop}
stringData: {cog: "3"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: widgets, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: widgets}
subjects: [{kind: User, name: widgets}]
`

func TestControllerRunsUnderItsInferredRole(t *testing.T) {
	t.Parallel()
	binary := filepath.Join(t.TempDir(), "widgets")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-C", "testdata/idioms", "-ldflags=-w", "-o", binary, "./widgets").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	role := inferredRole(t, "idioms/widgets")
	cluster := testcluster.Start(t, testcluster.Options{AuditLog: true, Flags: []string{"--enable-admission-plugins=OwnerReferencesPermissionEnforcement"}})
	cluster.Apply(t, role+"\n---"+widgetInstall)
	cluster.Apply(t, "{apiVersion: shop.example/v1, kind: Widget, metadata: {name: cog, namespace: shop}, spec: {}}")

	var output bytes.Buffer
	controller := exec.CommandContext(t.Context(), binary)
	controller.Env = append(os.Environ(), "POD_NAMESPACE=shop", "KUBECONFIG="+cluster.UserKubeconfig(t, "widgets"))
	controller.Stderr = &output
	if err := controller.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if _ = controller.Wait(); t.Failed() {
			t.Log(output.String())
		}
	})

	var logged needs.Profile
	cluster.Eventually(t, func() (err error) {
		if logged, err = auditlog.Read(t.Context(), []string{cluster.AuditLog}, auditlog.Options{}); err != nil {
			return err
		}
		for _, last := range []string{"update widgets.shop.example/status in shop", "create events.events.k8s.io in shop"} {
			if !slices.ContainsFunc(logged.Needs, func(n needs.Need) bool { return n.Subject.Name == "widgets" && n.Permission.String() == last }) {
				return fmt.Errorf("it has yet to %s; denied: %v", last, needs.Permissions(logged.Denied).Slice())
			}
		}
		return nil
	})
	for _, n := range logged.Denied {
		t.Errorf("denied: %s", n.Permission)
	}
	if label, err := cluster.Client.CoreV1().ConfigMaps("shop").Get(t.Context(), "cog", metav1.GetOptions{}); err != nil || label.Data["price"] != "3" {
		t.Errorf("the controller did not do its work: %v, %v", label, err)
	}
}

// inferredRole returns a Role in the namespace shop with exactly a program's needs.
func inferredRole(t *testing.T, program string) string {
	t.Helper()
	role := rbacv1.Role{
		TypeMeta:   metav1.TypeMeta{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "Role"},
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "widgets"},
	}
	found := slices.DeleteFunc(slices.Clone(mustAnalyzeIdioms(t).Needs), func(n needs.Need) bool { return n.Program != program })
	if i := slices.IndexFunc(found, func(n needs.Need) bool { return n.Permission.Scope != rbac.RunTimeNamespace }); i >= 0 {
		t.Fatalf("a Role cannot grant %s", found[i].Permission)
	}
	for _, rule := range needs.Permissions(found).Rules() {
		role.Rules = append(role.Rules, rbacv1.PolicyRule{Verbs: rule.Verbs, APIGroups: rule.APIGroups, Resources: rule.Resources, ResourceNames: rule.ResourceNames})
	}
	text, err := json.Marshal(role)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
