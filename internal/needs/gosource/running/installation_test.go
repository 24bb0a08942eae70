package running

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"leastwise/internal/rbac"
	"leastwise/internal/test/testcluster"
	"leastwise/internal/test/testenv"
	"leastwise/internal/test/testpod"
)

// installation is an operator in a cluster of its own.
type installation struct {
	t           *testing.T
	operator    operator
	server      *testpod.Server
	ports       *strings.Replacer
	deployments map[string]corev1.PodSpec
	// mountedSecrets has the name of the Secret for each folder.
	mountedSecrets map[string]string
}

func install(t *testing.T, o operator, manifests string) *installation {
	in := &installation{
		t: t, operator: o, deployments: map[string]corev1.PodSpec{}, mountedSecrets: map[string]string{},
		server: testpod.StartServer(t, testcluster.Options{ControllerManager: true, GarbageCollector: true}),
	}
	ports, err := testcluster.FreePorts(3)
	check(t, err)
	in.ports = strings.NewReplacer("{webhook}", ports[0], "{metrics}", ports[1], "{events}", ports[2])

	in.apply(in.withoutNodes(manifests))
	if o.definitions != "" {
		files, err := filepath.Glob(filepath.Join(testenv.Source(t, o.checkout, o.definitions), "*.yaml"))
		check(t, err)
		for _, file := range files {
			in.applyFile(file)
		}
	}
	in.server.AwaitRBAC(t)
	return in
}

// withoutNodes adapts manifests to a cluster without nodes. It sets the Deployments aside, and sends
// the calls to webhooks to loopback.
func (in *installation) withoutNodes(manifests string) string {
	webhookPort, err := strconv.ParseInt(in.ports.Replace("{webhook}"), 10, 32)
	check(in.t, err)
	var adapted strings.Builder
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests)); ; {
		var object unstructured.Unstructured
		err := decoder.Decode(&object.Object)
		if errors.Is(err, io.EOF) {
			return adapted.String()
		}
		check(in.t, err)
		switch object.GetKind() {
		case "", "Job", "APIService", "ServiceMonitor":
			continue
		case "Deployment":
			var deployment appsv1.Deployment
			check(in.t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &deployment))
			in.deployments[deployment.Name] = deployment.Spec.Template.Spec
			continue
		case "Service":
			object.Object["spec"] = map[string]any{"type": "ExternalName", "externalName": "127.0.0.1"}
		case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration":
			for _, webhook := range object.Object["webhooks"].([]any) {
				check(in.t, unstructured.SetNestedField(webhook.(map[string]any), webhookPort, "clientConfig", "service", "port"))
			}
		}
		document, err := object.MarshalJSON()
		check(in.t, err)
		adapted.Write(document)
	}
}

// start runs a component with a root folder of its own, so the binary finds its token and its
// volumes where they are in a pod.
func (in *installation) start(c component) {
	t, root, spec := in.t, in.t.TempDir(), in.deployments[c.deployment]
	pod := testpod.Pod{
		Namespace: in.operator.namespace, Name: c.deployment + "-0", Account: spec.ServiceAccountName,
		Container: spec.Containers[0], Files: testpod.Files{"/etc/hosts": []byte("127.0.0.1 localhost\n")},
	}
	for _, mount := range pod.Container.VolumeMounts {
		volume := spec.Volumes[slices.IndexFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })]
		if volume.ConfigMap != nil {
			config, err := in.server.Client.CoreV1().ConfigMaps(pod.Namespace).Get(t.Context(), volume.ConfigMap.Name, metav1.GetOptions{})
			check(t, err)
			pod.Files[mount.MountPath] = []byte(in.ports.Replace(strings.NewReplacer(c.fileChanges...).Replace(config.Data[mount.SubPath])))
			continue
		}
		folder := filepath.Join(root, mount.MountPath)
		check(t, os.MkdirAll(folder, 0o755))
		if volume.Secret != nil {
			in.mountedSecrets[folder] = volume.Secret.SecretName
		}
	}
	in.refreshMountedSecrets()
	args, env, err := in.server.Prepare(t.Context(), pod, root)
	check(t, err)
	for _, arg := range c.extraArgs {
		args = append(args, in.ports.Replace(arg))
	}
	binary, err := os.ReadFile(testenv.Operator(t, c.binary))
	check(t, err)
	check(t, os.WriteFile(filepath.Join(root, c.binary), binary, 0o700))

	inRoot := []string{testenv.Program(t, "unshare"), "--map-root-user", "--root=" + root, "/" + c.binary}
	check(t, in.server.Run(c.binary, "env", slices.Concat([]string{"-i"}, env, inRoot, args)...))
	t.Cleanup(func() {
		if output, err := os.ReadFile(in.server.Log(c.binary)); err == nil && t.Failed() {
			t.Logf("the output of %s ends with:\n%s", c.binary, output[max(0, len(output)-6000):])
		}
	})
}

// refreshMountedSecrets is for operators that write their own certificate, and wait for it to be mounted.
func (in *installation) refreshMountedSecrets() {
	for folder, name := range in.mountedSecrets {
		secret, err := in.server.Client.CoreV1().Secrets(in.operator.namespace).Get(in.t.Context(), name, metav1.GetOptions{})
		check(in.t, err)
		for key, content := range secret.Data {
			if mounted, _ := os.ReadFile(filepath.Join(folder, key)); !slices.Equal(mounted, content) {
				check(in.t, testpod.Files{key: content}.Write(folder))
			}
		}
	}
}

// request leaves out the object's name, which may differ between runs.
type request struct{ user, verb, group, resource, namespace string }

// denials describes one denial of each request.
type denials map[request]string

func (in *installation) denials() denials {
	denied := denials{}
	for _, c := range in.operator.components {
		user := rbac.ServiceAccount(in.operator.namespace, c.deployment).Username()
		events, err := in.server.Audit.EventsOf(user)
		check(in.t, err)
		if len(events) == 0 {
			in.t.Errorf("the audit log has no request of %s", user)
		}
		count := 0
		for _, e := range events {
			if e.ResponseStatus.Code == http.StatusForbidden {
				object := e.ObjectRef
				resource := cmp.Or(path.Join(object.Resource, object.Subresource), e.RequestURI)
				denied[request{user, e.Verb, object.APIGroup, resource, object.Namespace}] = fmt.Sprintf("%s: %s", c.deployment, e)
				count++
			}
		}
		in.t.Logf("%s: %d audit events, %d denials", c.deployment, len(events), count)
	}
	return denied
}
