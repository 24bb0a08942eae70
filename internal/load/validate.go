package load

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"leastwise/internal/diag"
	"leastwise/internal/load/tree"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// shape is the type that the API server expects of a value. A nil *shape accepts anything.
type shape struct {
	kind tree.Kind
	// fields are a map's known keys. Without them, element is the shape of every value in it.
	fields  map[string]*shape
	element *shape
}

type fieldShapes = map[string]*shape

func listOf(element *shape) *shape { return &shape{kind: tree.List, element: element} }

func mapOf(fields fieldShapes) *shape { return &shape{kind: tree.Map, fields: fields} }

func objectOf(fields fieldShapes) *shape {
	maps.Copy(fields, fieldShapes{"apiVersion": aString, "kind": aString, "metadata": metadataShape})
	return mapOf(fields)
}

var (
	aString    = &shape{kind: tree.String}
	stringList = listOf(aString)
	dictionary = &shape{kind: tree.Map, element: aString}

	metadataShape = mapOf(fieldShapes{
		"name": aString, "generateName": aString, "namespace": aString, "labels": dictionary, "annotations": dictionary,
		"uid": nil, "resourceVersion": nil, "generation": nil, "selfLink": nil, "creationTimestamp": nil, "deletionTimestamp": nil,
		"deletionGracePeriodSeconds": nil, "ownerReferences": nil, "finalizers": nil, "managedFields": nil,
	})
	rulesShape = listOf(mapOf(fieldShapes{
		"apiGroups": stringList, "resources": stringList, "resourceNames": stringList, "nonResourceURLs": stringList, "verbs": stringList,
	}))
	selectorShape = mapOf(fieldShapes{
		"matchLabels":      dictionary,
		"matchExpressions": listOf(mapOf(fieldShapes{"key": aString, "operator": aString, "values": stringList})),
	})
	bindingShape = objectOf(fieldShapes{
		"roleRef":  mapOf(fieldShapes{"apiGroup": aString, "kind": aString, "name": aString}),
		"subjects": listOf(mapOf(fieldShapes{"apiGroup": aString, "kind": aString, "name": aString, "namespace": aString})),
	})
	rbacShapes = map[string]*shape{
		snapshot.KindRole: objectOf(fieldShapes{"rules": rulesShape}),
		snapshot.KindClusterRole: objectOf(fieldShapes{
			"rules": rulesShape, "aggregationRule": mapOf(fieldShapes{"clusterRoleSelectors": listOf(selectorShape)}),
		}),
		snapshot.KindRoleBinding:        bindingShape,
		snapshot.KindClusterRoleBinding: bindingShape,
	}
	serviceAccountShape = objectOf(fieldShapes{"automountServiceAccountToken": {kind: tree.Bool}, "secrets": nil, "imagePullSecrets": nil})
)

// elements yields the maps in a list, where null is an empty one. A lone map, whose dash was
// forgotten, is a list of one.
func elements(v tree.Value) iter.Seq[tree.Value] {
	return func(yield func(tree.Value) bool) {
		if v.Kind() == tree.Map {
			yield(v)
		}
		for item := range v.Items() {
			if (item.Kind() == tree.Map || item.Kind() == tree.Null) && !yield(item) {
				return
			}
		}
	}
}

// checker warns of what the API server would not take as it is written.
type checker struct {
	*decoder
	title string
}

func (c checker) refusef(v tree.Value, format string, args ...any) {
	c.warnf(v, "the API server would refuse %s: %s", c.title, fmt.Sprintf(format, args...))
}

func (c checker) shape(field string, v tree.Value, expected *shape) {
	switch kind := v.Kind(); {
	case expected == nil, kind == tree.Null:
	case kind != expected.kind && expected.kind == tree.String && kind < tree.List:
		c.refusef(v, "%s in %s is %s; put it in quotes", v.Text(), field, kind)
	case kind != expected.kind:
		c.refusef(v, "%s has %s where %s should be", field, kind, expected.kind)
	case expected.fields != nil:
		c.fields(v, expected.fields)
	default:
		for item := range v.Items() {
			c.shape(field, item, expected.element)
		}
		for _, value := range v.Fields() {
			c.shape(field, value, expected.element)
		}
	}
}

func (c checker) fields(v tree.Value, known fieldShapes) {
	seen := make([]string, 0, 8)
	for key, value := range v.Fields() {
		name := key.Text()
		expected, isKnown := known[name]
		if !isKnown {
			c.unknownField(key, known)
			continue
		}
		if slices.Contains(seen, name) && !key.Merged() {
			c.warnf(key, "%s has the field %q twice; only the last value is used", c.title, name)
		} else if !key.Merged() {
			seen = append(seen, name)
		}
		c.shape(name, value, expected)
	}
}

func (c checker) unknownField(key tree.Value, known fieldShapes) {
	hint := ""
	if meant := diag.Closest(key.Text(), maps.Keys(known)); meant != "" {
		hint = fmt.Sprintf("; did you mean %q?", meant)
	}
	c.warnf(key, "%s has an unknown field %q, which is ignored%s", c.title, key.Text(), hint)
}

func (d *decoder) checkRBAC(o object, isRole bool) {
	namespace := o.metadata.Get("namespace")
	ref := snapshot.Ref{Name: o.name()}
	if o.kind == snapshot.KindRole || o.kind == snapshot.KindRoleBinding {
		ref.Namespace = namespace.Text()
	}
	c := checker{d, strings.TrimSpace(o.kind + " " + ref.String())}
	c.shape("", o.Value, rbacShapes[o.kind])
	if ref.Name == "." || ref.Name == ".." || strings.ContainsAny(ref.Name, "/%") {
		c.refusef(o.metadata, `a name cannot be "." or "..", and cannot contain "/" or "%%"`)
	}
	if ref.Namespace != "" && !isPlainName(ref.Namespace) && len(validation.IsDNS1123Label(ref.Namespace)) > 0 {
		c.refusef(namespace, "%q cannot be a namespace's name", ref.Namespace)
	}
	if isRole {
		c.role(o)
	} else {
		c.binding(o)
	}
}

// isPlainName accepts the usual DNS labels without the cost of Kubernetes' regular expressions.
func isPlainName(name string) bool {
	for i, c := range []byte(name) {
		if isInner := i > 0 && i < len(name)-1; (c < 'a' || c > 'z') && (c < '0' || c > '9') && (c != '-' || !isInner) {
			return false
		}
	}
	return name != "" && len(name) <= validation.DNS1123LabelMaxLength
}

func (c checker) role(o object) {
	for rule := range elements(o.Get("rules")) {
		for _, list := range rule.Fields() {
			for item := range list.Items() {
				c.refusePlaceholder(o, item)
			}
		}
		has := func(field string) bool { return rule.Get(field).Len() > 0 || !rule.Get(field).Is("") }
		switch urls := has("nonResourceURLs"); {
		case !has("verbs"):
			c.refusef(rule, "a rule has no verbs")
		case urls && o.kind == snapshot.KindRole:
			c.refusef(rule, "only a ClusterRole may have nonResourceURLs")
		case urls && (has("apiGroups") || has("resources") || has("resourceNames")):
			c.refusef(rule, "a rule names both resources and nonResourceURLs")
		case !urls && !has("apiGroups"):
			c.refusef(rule, `a rule has no apiGroups; the core group is written [""]`)
		case !urls && !has("resources"):
			c.refusef(rule, "a rule has no resources")
		}
	}
	aggregation := o.Get("aggregationRule")
	if aggregation.Kind() == tree.Map && aggregation.Get("clusterRoleSelectors").Len() == 0 {
		c.refusef(aggregation, "its aggregationRule has no clusterRoleSelectors")
	}
	for selector := range elements(aggregation.Get("clusterRoleSelectors")) {
		if _, err := metav1.LabelSelectorAsSelector(new(labelSelector(selector))); err != nil {
			c.refusef(selector, "a selector is not valid")
		}
	}
}

func (c checker) binding(o object) {
	roleRef := o.Get("roleRef")
	kind, group := roleRef.Get("kind").Text(), roleRef.Get("apiGroup").Text()
	at := cmp.Or(roleRef, o.Value)
	switch {
	case roleRef.Get("name").Is(""):
		c.refusef(at, "its roleRef names no role")
	case kind != snapshot.KindClusterRole && o.kind == snapshot.KindClusterRoleBinding:
		c.refusef(cmp.Or(roleRef.Get("kind"), at), "its roleRef has kind %q, not ClusterRole", kind)
	case kind != snapshot.KindClusterRole && kind != snapshot.KindRole:
		c.refusef(cmp.Or(roleRef.Get("kind"), at), "its roleRef has kind %q, not Role or ClusterRole", kind)
	case group != "" && group != rbac.APIGroup:
		c.refusef(roleRef.Get("apiGroup"), "its roleRef has apiGroup %q, not %s", group, rbac.APIGroup)
	}
	for subject := range elements(o.Get("subjects")) {
		c.subject(subject)
	}
}

// subject leaves an account with no namespace to snapshot.New, which knows where it would land.
func (c checker) subject(v tree.Value) {
	kind, name, group := v.Get("kind").Text(), v.Get("name").Text(), v.Get("apiGroup").Text()
	switch isAccount := kind == "ServiceAccount"; {
	case !isAccount && kind != "User" && kind != "Group":
		c.refusef(v, "a subject has kind %q, not ServiceAccount, User or Group", kind)
	case name == "":
		c.refusef(v, "a subject has no name")
	case isAccount && !isPlainName(name) && len(validation.IsDNS1123Subdomain(name)) > 0:
		c.refusef(v, "%q cannot be a service account's name", name)
	case isAccount && group != "":
		c.refusef(v, `a ServiceAccount subject has apiGroup %q, not ""`, group)
	case !isAccount && group != "" && group != rbac.APIGroup:
		c.refusef(v, "a %s subject has apiGroup %q, not %s", kind, group, rbac.APIGroup)
	}
}

// identityKinds are those beside RBAC whose loss would change who exists and what runs as them.
var identityKinds = []string{"CronJob", "DaemonSet", "Deployment", "Job", "Namespace", "Pod", "ServiceAccount", "StatefulSet"}

// checkIncomplete warns of an object that is skipped because it has no apiVersion or no name.
func (d *decoder) checkIncomplete(o object) {
	switch hasMetadata := o.metadata.Kind() == tree.Map; {
	case !slices.Contains(identityKinds, o.kind):
	case o.apiVersion != "":
		d.warnf(o.Value, "a %s with no name was not read", o.kind)
	case hasMetadata:
		d.warnf(o.Value, "a %s with no apiVersion was not read", o.kind)
	}
}

// checkKind warns of a core object that is skipped because of a typo in its kind.
func (d *decoder) checkKind(o object) {
	if o.apiVersion != "v1" || slices.Contains(identityKinds, o.kind) {
		return
	}
	if meant := diag.Closest(o.kind, slices.Values([]string{"Namespace", "Pod", "ServiceAccount"})); meant != "" {
		d.warnf(o.Get("kind"), "%s has the unknown kind %q and was not read; did you mean %s?", o.name(), o.kind, meant)
	}
}
