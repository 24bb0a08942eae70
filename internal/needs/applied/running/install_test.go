package running

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// install is one set of manifests, and the commands that use it.
type install struct {
	// path and flags are for Leastwise.
	path      string
	flags     []string
	namespace string
	// lives each install, upgrade, wait for and remove the manifests in another way.
	lives map[string]steps
	// quick is a life that waits for as little as it can, and reset undoes any part of one.
	quick, reset steps
}

func (l *lab) withKubectl(t *testing.T, path, namespace string) install {
	t.Helper()
	objects := readObjects(t, path, namespace)
	var waits steps
	for _, o := range objects {
		if slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, o.GetKind()) {
			waits = append(waits, []string{l.kubectl, "rollout", "status", "--timeout=3m", "-n", o.GetNamespace(), o.GetKind() + "/" + o.GetName()})
		}
	}
	first, second := writeObjects(t, objects, "1"), writeObjects(t, objects, "2")
	// A namespace takes seconds to go, and its Roles go with it.
	inside := writeObjects(t, slices.DeleteFunc(objects, func(o *unstructured.Unstructured) bool { return o.GetKind() == "Namespace" }), "2")
	life := func(flags ...string) steps {
		apply := func(file string) []string { return append([]string{l.kubectl, "apply", "-f", file}, flags...) }
		// The namespace controller may be quicker than kubectl.
		return slices.Concat(steps{apply(first)}, waits, steps{apply(second), {l.kubectl, "delete", "--timeout=3m", "--ignore-not-found", "-f", second}})
	}
	return install{
		path: path, namespace: namespace, flags: []string{"--install-namespace", namespace},
		lives: map[string]steps{"client-side": life(), "server-side": life("--server-side", "--force-conflicts")},
		quick: steps{{l.kubectl, "apply", "-f", first}, {l.kubectl, "apply", "-f", second}, {l.kubectl, "delete", "--dry-run=server", "-f", second}},
		reset: steps{{l.kubectl, "delete", "--timeout=3m", "--ignore-not-found", "-f", inside}},
	}
}

// readObjects gives every object a namespace, since kubectl -n refuses objects of any other.
func readObjects(t *testing.T, path, namespace string) []*unstructured.Unstructured {
	text, err := os.ReadFile(path)
	must(t, err)
	var objects []*unstructured.Unstructured
	add := func(item runtime.Object) error {
		o := item.(*unstructured.Unstructured)
		if o.GetNamespace() == "" {
			o.SetNamespace(namespace)
		}
		objects = append(objects, o)
		return nil
	}
	for decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(string(text)), 4096); ; {
		document := &unstructured.Unstructured{}
		err := decoder.Decode(&document.Object)
		if errors.Is(err, io.EOF) {
			return objects
		}
		must(t, err)
		if document.IsList() {
			must(t, document.EachListItem(add))
		} else if len(document.Object) > 0 {
			must(t, add(document))
		}
	}
}

// writeObjects labels every object with a version, so that an upgrade changes each of them.
func writeObjects(t *testing.T, objects []*unstructured.Unstructured, version string) string {
	var text []byte
	for _, o := range objects {
		labels := map[string]string{"example.com/version": version}
		for key, value := range o.GetLabels() {
			labels[key] = value
		}
		o = o.DeepCopy()
		o.SetLabels(labels)
		document, err := o.MarshalJSON()
		must(t, err)
		text = append(text, document...)
	}
	return writeFile(t, "manifests.json", string(text))
}

// withHelm takes a --set that makes an upgrade change objects.
func (l *lab) withHelm(t *testing.T, chart, namespace, change string) install {
	t.Helper()
	helm := func(arguments ...string) []string {
		return slices.Concat([]string{l.helm}, arguments, []string{"--namespace", namespace})
	}
	life := func(timeout string, flags ...string) steps {
		return steps{
			slices.Concat(helm("install", "test", chart, timeout), flags),
			slices.Concat(helm("upgrade", "test", chart, timeout, "--install", "--set", change), flags),
			slices.Concat(helm("rollback", "test", "1", timeout), flags[:min(len(flags), 1)]),
			slices.Concat(helm("uninstall", "test", timeout), flags[:min(len(flags), 1)]),
		}
	}
	rendered, err := l.output(t, l.AdminKubeconfig, helm("template", "test", chart, "--include-crds", "--kube-version", l.Version))
	must(t, err)
	return install{
		path: chart, namespace: namespace, flags: []string{"--install-namespace", namespace, "--release", "test", "--kube-version", l.Version},
		lives: map[string]steps{"helm": life("--timeout=3m", "--wait", "--create-namespace")},
		quick: slices.Delete(life("--timeout=20s"), 2, 3),
		reset: steps{
			{l.kubectl, "delete", "--ignore-not-found", "-f", writeObjects(t, readObjects(t, writeFile(t, "rendered.yaml", rendered), namespace), "1")},
			{l.kubectl, "delete", "secrets,configmaps", "-n", namespace, "-l", "owner=helm"},
			{l.kubectl, "delete", "configmaps", "-n", namespace, "-l", "app.kubernetes.io/managed-by=Helm"},
		},
	}
}
