package edit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// An object is a Kubernetes object as it is written.
type object struct {
	place
	kind     string
	document *document
	// list is the List that holds it, if one does, and index its place there or among the document's roots.
	list  place
	index int
}

// objects returns those of a parsed document, with the items of Lists in place of the Lists.
func (d *document) objects() []object {
	var found []object
	var visit func(o object)
	visit = func(o object) {
		items, kind := o.place, o.get("kind").text()
		if o.is(yaml.MappingNode) {
			if items = o.get("items"); !items.is(yaml.SequenceNode) {
				o.kind = cmp.Or(kind, o.kind)
				found = append(found, o)
			}
		}
		for i, item := range items.items() {
			visit(object{place: item, kind: strings.TrimSuffix(kind, "List"), document: d, list: items, index: i})
		}
	}
	for i, root := range d.roots {
		visit(object{place: place{node: root}, document: d, index: i})
	}
	return found
}

func (o object) name() string { return o.get("metadata", "name").text() }

func isNamespaced(kind string) bool {
	return kind == snapshot.KindRole || kind == snapshot.KindRoleBinding
}

// writtenNamespace is "" for an object that leaves its namespace to whoever applies it, or has none.
func (o object) writtenNamespace() string {
	if !isNamespaced(o.kind) {
		return ""
	}
	return o.get("metadata", "namespace").text()
}

// An identity tells roles and bindings apart.
type identity struct {
	kind string
	ref  snapshot.Ref
}

func identityOf(meta *snapshot.Meta) identity { return identity{meta.Kind, meta.Ref()} }

// identity is zero for another API's kind of the same name, such as a cloud provider's Role.
func (o object) identity(installNamespace string) identity {
	if !strings.HasPrefix(o.get("apiVersion").text(), rbac.APIGroup) && o.get("rules").node == nil && o.get("roleRef").node == nil {
		return identity{}
	}
	id := identity{o.kind, snapshot.Ref{Name: o.name()}}
	if isNamespaced(o.kind) {
		id.ref.Namespace = cmp.Or(o.writtenNamespace(), installNamespace)
	}
	return id
}

// readSubject reads a subject of a binding in the namespace.
func readSubject(at place, namespace string) rbac.Subject {
	name := at.get("name").text()
	switch at.get("kind").text() {
	case "ServiceAccount":
		return rbac.ServiceAccount(cmp.Or(at.get("namespace").text(), namespace), name)
	case "User":
		return rbac.FromUsername(name)
	default:
		return rbac.Group(name)
	}
}

// ruleIndexes returns where each of a role's rules stands in the object, or false if the object is
// another definition of that role, which a later one replaces.
func (o object) ruleIndexes(role *snapshot.Role) ([]int, bool) {
	var indexes []int
	for i, item := range o.get("rules").items() {
		if rule := readRule(item); len(indexes) < len(role.Written) && rule.Equal(&role.Written[len(indexes)].Rule) {
			indexes = append(indexes, i)
		}
	}
	return indexes, len(indexes) == len(role.Written)
}

// header starts a new object. It names no namespace if that is the implied one.
func (s style) header(meta *snapshot.Meta, implied string) *node {
	n := s.fields("apiVersion", rbac.APIGroup+"/v1", "kind", meta.Kind)
	metadata := s.fields("name", meta.Name, "namespace", omitIfEqual(meta.Namespace, implied))
	if len(meta.Labels) > 0 {
		s.set(metadata, "labels", s.labels(meta.Labels))
	}
	s.set(n, "metadata", metadata)
	return n
}

func (s style) labels(labels map[string]string) *node {
	n := mapping()
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		s.set(n, key, s.key(labels[key]))
	}
	return n
}

func omitIfEqual(value, implied string) string {
	if value == implied {
		return ""
	}
	return value
}

func (s style) role(role *snapshot.Role, implied string) *node {
	n := s.header(&role.Meta, implied)
	if len(role.Aggregation) > 0 {
		s.set(n, "aggregationRule", s.aggregationRule(role))
	}
	rules := sequence()
	for _, rule := range role.Written {
		rules.entries = append(rules.entries, entry{value: s.rule(rule.Rule)})
	}
	s.set(n, "rules", rules)
	return n
}

func (s style) aggregationRule(role *snapshot.Role) *node {
	var selectors []*node
	for _, selector := range role.Aggregation {
		written, labels, expressions := mapping(), s.labels(selector.MatchLabels), sequence()
		for _, requirement := range selector.MatchExpressions {
			expression := s.fields("key", requirement.Key, "operator", string(requirement.Operator))
			s.set(expression, "values", s.list(requirement.Values))
			expressions.entries = append(expressions.entries, entry{value: expression})
		}
		if len(labels.entries) > 0 {
			s.set(written, "matchLabels", labels)
		}
		if len(expressions.entries) > 0 {
			s.set(written, "matchExpressions", expressions)
		}
		selectors = append(selectors, written)
	}
	n := mapping()
	s.set(n, "clusterRoleSelectors", sequence(selectors...))
	return n
}

// binding leaves out the namespace impliedSubjects from the accounts that are in it.
func (s style) binding(binding *snapshot.Binding, implied, impliedSubjects string) *node {
	n := s.header(&binding.Meta, implied)
	s.set(n, "roleRef", s.fields("apiGroup", rbac.APIGroup, "kind", binding.RoleRef.Kind, "name", binding.RoleRef.Name))
	var subjects []*node
	for _, bound := range binding.Subjects {
		switch subject := bound.Subject; subject.Kind {
		case rbac.KindServiceAccount:
			subjects = append(subjects, s.fields("kind", "ServiceAccount", "name", subject.Name, "namespace", omitIfEqual(subject.Namespace, impliedSubjects)))
		case rbac.KindGroup:
			subjects = append(subjects, s.fields("apiGroup", rbac.APIGroup, "kind", "Group", "name", subject.Name))
		default:
			subjects = append(subjects, s.fields("apiGroup", rbac.APIGroup, "kind", "User", "name", subject.Username()))
		}
	}
	s.set(n, "subjects", sequence(subjects...))
	return n
}

// Manifests writes roles and bindings that have no text of their own, such as a cluster's.
func Manifests(roles []*snapshot.Role, bindings []*snapshot.Binding) []byte {
	layout := plainStyle()
	var documents []string
	for _, role := range roles {
		documents = append(documents, layout.write(layout.role(role, ""))+"\n")
	}
	for _, binding := range bindings {
		documents = append(documents, layout.write(layout.binding(binding, "", ""))+"\n")
	}
	return []byte(strings.Join(documents, "---\n"))
}
