package gitops

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leastwise/internal/diag/redact"
	"leastwise/internal/load"
	"leastwise/internal/snapshot"
)

// identity names an object in one cluster. The cluster is "" for the one that the input is applied to.
type identity struct{ cluster, kind, namespace, name string }

// object is a GitOps object, or an object that one may name.
type object struct {
	identity
	document *load.Document
	// installer is set for a GitOps object, and parent is the object that installs it.
	installer *snapshot.Installer
	parent    *object
	specText  string
	// start is the part of the input that led to it.
	start *load.Part
	taint
}

// taint is what variables have done to an object.
type taint struct {
	// doubt says why a value in it is not known, or is "".
	doubt string
	// hasSecret is set if a value in it comes from a Secret.
	hasSecret bool
}

func (o *object) text(path ...string) string {
	text, _, _ := unstructured.NestedString(o.document.Fields, path...)
	return text
}

func (o *object) spec(into any) error { return decodeJSON(o.specText, into) }

// decodeJSON gives an error that never quotes a value.
func decodeJSON(text string, into any) error {
	err := json.Unmarshal([]byte(text), into)
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("the field %s has the wrong type", wrongType.Field[strings.LastIndex(wrongType.Field, ".")+1:])
	}
	return redact.Error(err)
}

// reference names another object. An empty namespace is that of the object that holds the reference.
type reference struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

func (o *object) resolve(ref reference) identity {
	id := identity{o.cluster, ref.Kind, ref.Namespace, ref.Name}
	if id.namespace == "" {
		id.namespace = o.namespace
	}
	return id
}

func (id identity) String() string {
	return id.kind + " " + snapshot.Ref{Namespace: id.namespace, Name: id.name}.String()
}

func jsonText(value any) string {
	text, _ := json.Marshal(value) // Only NaN and infinity fail, and give "".
	return string(text)
}
