package running

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leastwise/internal/cli"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/test/testcluster"
)

// lab is a control plane in which pods become ready, and Jobs succeed, with no node.
type lab struct {
	*testcluster.Cluster
	kubectl, helm string
	// home holds the caches of both programs.
	home  string
	users int
}

func startLab(t *testing.T) *lab {
	l := &lab{kubectl: testcluster.ClientProgram(t, "kubectl"), helm: testcluster.ClientProgram(t, "helm"), home: t.TempDir()}
	l.Cluster = testcluster.Start(t, testcluster.Options{ControllerManager: true})
	var running sync.WaitGroup
	running.Go(func() {
		for ctx := t.Context(); ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			l.startPods(ctx)
		}
	})
	t.Cleanup(running.Wait)
	return l
}

// startPods leaves what fails for the next round.
func (l *lab) startPods(ctx context.Context) {
	pods, err := l.Client.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: "status.phase=Pending"})
	for i := 0; err == nil && i < len(pods.Items); i++ {
		pod := &pods.Items[i]
		pod.Status.Phase = corev1.PodSucceeded
		if pod.Spec.RestartPolicy == corev1.RestartPolicyAlways {
			pod.Status.Phase = corev1.PodRunning
			pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(time.Now().Add(-time.Hour))}}
		}
		_, _ = l.Client.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	}
}

// steps are command lines, each starting with the program.
type steps [][]string

// run stops at the first step that fails.
func (l *lab) run(t *testing.T, kubeconfig string, all steps) error {
	for _, step := range all {
		if _, err := l.output(t, kubeconfig, step); err != nil {
			return err
		}
	}
	return nil
}

// output fails for a step that prints a denial too, whatever its status.
func (l *lab) output(t *testing.T, kubeconfig string, step []string) (string, error) {
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), step[0], step[1:]...)
	command.Env, command.Stderr = []string{"KUBECONFIG=" + kubeconfig, "HOME=" + l.home}, &complaints
	output, err := command.Output()
	if err != nil || isDenial(complaints.String()) {
		return "", fmt.Errorf("%s %s: %w\n%.3000s", filepath.Base(step[0]), strings.Join(step[1:], " "), err, complaints.String())
	}
	return string(output), nil
}

func isDenial(text string) bool {
	return strings.Contains(text, "is forbidden") || strings.Contains(text, "(Forbidden)")
}

func (l *lab) newUser() rbac.Subject {
	l.users++
	return rbac.FromUsername(fmt.Sprintf("installer-%d", l.users))
}

// grant applies RBAC, waits until it is in effect, and returns a kubeconfig for the user.
func (l *lab) grant(t *testing.T, user rbac.Subject, manifests string) string {
	t.Helper()
	l.Apply(t, manifests)
	l.awaitRBAC(t)
	return l.UserKubeconfig(t, user.Name)
}

// awaitRBAC writes one more object of each RBAC kind, and waits until the authorizer has seen them.
func (l *lab) awaitRBAC(t *testing.T) {
	t.Helper()
	marker := l.newUser()
	last := []rbac.Permission{{Verb: "get", Resource: "nodes"}, {Verb: "get", Resource: "pods", Scope: rbac.InNamespace("default")}}
	l.Apply(t, rolesFor(t, marker, last))
	l.Eventually(t, func() error {
		for _, p := range last {
			review, err := l.Client.AuthorizationV1().SubjectAccessReviews().Create(t.Context(), &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
				User: marker.Name, ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: p.Verb, Resource: p.Resource, Namespace: p.Scope.Namespace()},
			}}, metav1.CreateOptions{})
			if err != nil || !review.Status.Allowed {
				return fmt.Errorf("%s is not allowed yet: %w", p, err)
			}
		}
		return nil
	})
}

// rolesFor grants exactly the permissions.
func rolesFor(t *testing.T, subject rbac.Subject, permissions []rbac.Permission) string {
	var manifests strings.Builder
	for scope, inScope := range lists.GroupBy(permissions, func(p rbac.Permission) rbac.Scope { return p.Scope }).Items {
		kind := "Role"
		if scope == rbac.ClusterWide {
			kind = "ClusterRole"
		}
		rules, err := json.Marshal(rbac.NewSet(inScope...).Rules())
		must(t, err)
		head := fmt.Sprintf("---\napiVersion: rbac.authorization.k8s.io/v1\nmetadata: {name: %q, namespace: %q}\nkind: %s", subject.Name, scope.Namespace(), kind)
		fmt.Fprintf(&manifests, "%s\nrules: %s\n", head, rules)
		fmt.Fprintf(&manifests, "%sBinding\nroleRef: {kind: %s, name: %q}\nsubjects: [{kind: User, name: %q}]\n", head, kind, subject.Name, subject.Username())
	}
	return manifests.String()
}

// leastwise runs a command that must exit with the status.
func leastwise(t *testing.T, status int, arguments ...string) string {
	t.Helper()
	var out, complaints strings.Builder
	if got := cli.Run(t.Context(), slices.Concat([]string{"leastwise"}, arguments), nil, cli.Streams{Out: &out, Err: &complaints}); got != status {
		t.Fatalf("leastwise %s exits %d, not %d:\n%s%s", strings.Join(arguments, " "), got, status, out.String(), complaints.String())
	}
	return out.String()
}

// needsOf returns what needs reports, with and without a condition.
func needsOf(t *testing.T, arguments ...string) (certain, conditional rbac.Set) {
	t.Helper()
	var saved needs.Saved
	must(t, json.Unmarshal([]byte(leastwise(t, 0, slices.Concat([]string{"needs", "-o", "json"}, arguments)...)), &saved))
	where := func(conditional bool) rbac.Set {
		return rbac.NewSet(lists.Map(lists.Filter(saved.Needs, func(r needs.Record) bool { return (r.When != "") == conditional }), needs.Record.Permission)...)
	}
	return where(false), where(true)
}

func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
