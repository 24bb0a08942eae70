package advice_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"leastwise/internal/advice"
	"leastwise/internal/snapshot"
)

// manifests are edited as kubectl would edit a cluster, without any of the code that checks the advice.
type manifests []*unstructured.Unstructured

// readManifests gives objects of the namespaced kinds that advice changes the namespace, if they have none.
func readManifests(t testing.TB, text, namespace string) (all manifests) {
	t.Helper()
	var add func(object map[string]any)
	add = func(object map[string]any) {
		items, isList := object["items"].([]any)
		for _, item := range items {
			add(item.(map[string]any))
		}
		u := &unstructured.Unstructured{Object: object}
		if isList || len(object) == 0 {
			return
		}
		if u.GetNamespace() == "" && slices.Contains(strings.Fields("Role RoleBinding ServiceAccount Secret ConfigMap Deployment StatefulSet"), u.GetKind()) {
			u.SetNamespace(namespace)
		}
		all = append(all, u)
	}
	for decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096); ; {
		var object map[string]any
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			return all
		} else if err != nil {
			t.Fatal(err)
		}
		add(object)
	}
}

func (m manifests) text(t testing.TB) []byte {
	t.Helper()
	var text bytes.Buffer
	for _, object := range m {
		text.WriteString("---\n")
		must(t, json.NewEncoder(&text).Encode(object.Object))
	}
	return text.Bytes()
}

func (m manifests) find(meta *snapshot.Meta) int {
	return slices.IndexFunc(m, func(u *unstructured.Unstructured) bool {
		return u.GetKind() == meta.Kind && u.GetNamespace() == meta.Namespace && u.GetName() == meta.Name
	})
}

func (m manifests) with(t testing.TB, edit advice.Edit) manifests {
	t.Helper()
	m = slices.Clone(m)
	i := m.find(edit.Object)
	switch {
	case i < 0 && edit.Object.Kind == "Namespace":
		i, m = len(m), append(m, &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": edit.Object.Name}}})
	case i < 0 || edit.Action == advice.Create:
		t.Fatalf("cannot %s %s", edit.Action, edit.Object.Title())
	}
	m[i] = m[i].DeepCopy()
	switch edit.Action {
	case advice.Delete:
		return slices.Delete(m, i, i+1)
	case advice.Label:
		for key, value := range edit.Labels {
			must(t, unstructured.SetNestedField(m[i].Object, value, "metadata", "labels", key))
		}
	case advice.Move:
		m[i].SetNamespace(edit.To)
	case advice.Patch:
		operations, err := json.Marshal(edit.Patch)
		must(t, err)
		patch, err := jsonpatch.DecodePatch(operations)
		must(t, err)
		before, err := m[i].MarshalJSON()
		must(t, err)
		after, err := patch.Apply(before)
		must(t, err)
		must(t, m[i].UnmarshalJSON(after))
	}
	return m
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
