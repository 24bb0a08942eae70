package programs

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// policy is the RBAC in a YAML stream.
type policy []rbacObject

// rbacObject is a role or a binding, of either scope.
type rbacObject struct {
	Kind     string
	Metadata struct{ Namespace, Name string }
	Rules    []rbacv1.PolicyRule
	RoleRef  rbacv1.RoleRef
	Subjects []rbacv1.Subject

	json json.RawMessage
}

func readPolicy(manifests string) (policy, error) {
	var all policy
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests))
	for {
		var o rbacObject
		if err := decoder.Decode(&o.json); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		if len(o.json) == 0 {
			continue
		}
		if err := json.Unmarshal(o.json, &o); err != nil {
			return nil, err
		}
		if strings.Contains(o.Kind, "Role") {
			all = append(all, o)
		}
	}
}

func (all policy) objects() []object {
	var objects []object
	for _, o := range all {
		k := kind{group: rbacGroup, resource: strings.ToLower(o.Kind) + "s", clusterScoped: strings.HasPrefix(o.Kind, "Cluster")}
		objects = append(objects, object{k.collection(o.Metadata.Namespace), o.Metadata.Name, string(o.json)})
	}
	return objects
}

// of returns a program's bindings and their roles.
func (all policy) of(p *Program) policy {
	var own policy
	for _, binding := range all {
		if slices.ContainsFunc(binding.Subjects, func(s rbacv1.Subject) bool { return s.Name == p.Name }) {
			own = append(append(own, binding), all.roleOf(binding))
		}
	}
	return own
}

func (all policy) roleOf(binding rbacObject) rbacObject {
	for _, role := range all {
		if role.Kind == binding.RoleRef.Kind && role.Metadata.Name == binding.RoleRef.Name &&
			(role.Kind == "ClusterRole" || role.Metadata.Namespace == binding.Metadata.Namespace) {
			return role
		}
	}
	// Nothing shows that a role from elsewhere is narrow.
	return rbacObject{Rules: []rbacv1.PolicyRule{rule("*", "*", "*")}}
}

// grants says whether any binding grants a verb on a resource, in any group and for any name, and
// whether one does so cluster-wide. It only measures usefulness: the server judges safety.
func (all policy) grants(verb, resource string) (anywhere, clusterWide bool) {
	has := func(words []string, word string) bool {
		return slices.Contains(words, word) || slices.Contains(words, "*")
	}
	for _, binding := range all {
		if len(binding.Subjects) == 0 {
			continue
		}
		for _, r := range all.roleOf(binding).Rules {
			if has(r.Verbs, verb) && has(r.Resources, resource) {
				anywhere, clusterWide = true, clusterWide || binding.Kind == "ClusterRoleBinding"
			}
		}
	}
	return anywhere, clusterWide
}

func (all policy) String() string {
	var documents []string
	for _, o := range all {
		documents = append(documents, string(o.json)+"\n")
	}
	return strings.Join(documents, "---\n")
}
