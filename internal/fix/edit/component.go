package edit

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"leastwise/internal/fix/narrow"
	"leastwise/internal/load"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Component returns a kustomization.yaml of kind Component that carries the plan out on the objects
// in the streams, and as base the objects that it concerns. Each patch first tests what it changes,
// so that a later version of the install fails to build rather than lose the wrong rule.
func Component(plan *narrow.Plan, streams []load.Stream, installNamespace string) (text, base string, err error) {
	c, index := component{style: plainStyle()}, newPlanIndex(plan, installNamespace)
	c.inlineLists = true
	for _, stream := range slices.SortedStableFunc(slices.Values(streams), func(a, b load.Stream) int { return strings.Compare(a.Name, b.Name) }) {
		decoded, _ := stream.Decoded()
		c.plan = index.in(stream.Namespace)
		for _, d := range parseMentioning(string(decoded), snapshot.KindRole) {
			for _, o := range d.objects() {
				c.patchObject(o)
			}
		}
	}
	text = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches:" + c.afterKey(sequence(c.patches...)) + "\n"
	if len(c.placeholders) > 0 {
		text += "# One file cannot list resources, so each new object starts as a placeholder that is then rewritten.\n" +
			"configMapGenerator:" + c.afterKey(sequence(c.placeholders...)) + "\ntransformers:" + c.afterKey(sequence(c.rewrites...)) + "\n"
	}
	return text, strings.Join(c.base, "---\n"), index.checkAllFound()
}

type component struct {
	style
	plan                            *planIndex
	patches, placeholders, rewrites []*node
	base                            []string
}

func (c *component) patchObject(o object) {
	id := o.identity(c.plan.namespace)
	role, isRole := c.plan.roles[id]
	binding, isBinding := c.plan.bindings[id]
	if c.plan.found[id] || !isRole && !isBinding && c.plan.additions[id] == nil {
		return
	}
	target := c.fields("group", rbac.APIGroup, "kind", o.kind, "name", regexp.QuoteMeta(o.name()), "namespace", o.writtenNamespace())
	switch {
	case role.Delete || binding.Delete:
		deletion := c.fields("$patch", "delete", "apiVersion", rbac.APIGroup+"/v1", "kind", o.kind)
		c.set(deletion, "metadata", c.fields("name", o.name()))
		c.patch(target, deletion)
	case isRole:
		indexes, found := o.ruleIndexes(role.Role)
		if !found {
			return
		}
		c.patch(target, c.ruleOperations(o, role, indexes))
	case isBinding:
		c.patch(target, c.subjectOperations(o, binding))
	}
	if additions := c.plan.additions[id]; additions != nil {
		for _, n := range c.additions(o, additions) {
			c.create(n)
		}
	}
	c.plan.found[id] = true
	c.base = append(c.base, c.write(c.typed(o))+"\n")
}

// typed returns the object with the apiVersion and kind that an item of a typed List may leave out.
func (c *component) typed(o object) *node {
	n := c.fields("apiVersion", rbac.APIGroup+"/v1", "kind", o.kind)
	for _, key := range []string{"metadata", "aggregationRule", "rules", "roleRef", "subjects"} {
		if value := o.get(key); value.node != nil {
			c.set(n, key, value.node)
		}
	}
	return n
}

func (c *component) patch(target, body *node) {
	n := mapping()
	c.set(n, "target", target)
	c.set(n, "patch", c.embedded(body, c.step))
	c.patches = append(c.patches, n)
}

// embedded returns a value's YAML as a string, in a block with this indentation.
func (c *component) embedded(n *node, indent string) *node {
	return &node{kind: yaml.ScalarNode, literal: indentAfterFirst("|-\n"+c.write(n), indent)}
}

func (c *component) operation(op, path string, value *node) *node {
	n := c.fields("op", op, "path", path)
	if value != nil {
		c.set(n, "value", value)
	}
	return n
}

// ruleOperations goes from the last rule to the first, so that the indexes stay true.
func (c *component) ruleOperations(o object, change narrow.RoleChange, indexes []int) *node {
	rules := o.get("rules")
	var operations []*node
	for i, index := range slices.Backward(indexes) {
		if !change.Changes(i) {
			continue
		}
		path := func(offset int) string { return "/rules/" + strconv.Itoa(index+offset) }
		written := rules.enter(rules.entries[index].value)
		for _, key := range ruleFields {
			if values := written.get(key).texts(); len(values) > 0 {
				operations = append(operations, c.operation("test", path(0)+"/"+key, c.list(values)))
			}
		}
		operations = append(operations, c.operation("remove", path(0), nil))
		for offset, rule := range change.Rules[i] {
			operations = append(operations, c.operation("add", path(offset), c.rule(rule)))
		}
	}
	for _, operation := range operations {
		operation.flow = operation.entries[0].value.value != "add"
	}
	return sequence(operations...)
}

func (c *component) subjectOperations(o object, change narrow.BindingChange) *node {
	var operations []*node
	for i, item := range o.get("subjects").items() {
		if slices.Contains(change.Remove, readSubject(item, change.Binding.Namespace)) {
			path := "/subjects/" + strconv.Itoa(i)
			test, removal := c.operation("test", path+"/name", c.key(item.get("name").text())), c.operation("remove", path, nil)
			test.flow, removal.flow = true, true
			operations = slices.Insert(operations, 0, test, removal)
		}
	}
	return sequence(operations...)
}

// create rewrites a placeholder with a transformer. After an entry of "patches", Kustomize would
// remember that it was a ConfigMap, and an overlay's namePrefix would not reach its roleRef.
func (c *component) create(n *node) {
	created := place{node: n}
	name := fmt.Sprintf("leastwise-%d-%s", len(c.placeholders)+1, slugPattern.ReplaceAllString(created.get("metadata", "name").text(), "-"))
	placeholder, options := c.fields("name", name), mapping()
	c.set(options, "disableNameSuffixHash", &node{kind: yaml.ScalarNode, literal: "true"})
	c.set(placeholder, "options", options)
	c.placeholders = append(c.placeholders, placeholder)

	var operations []*node
	for _, field := range n.entries {
		operations = append(operations, c.operation("add", "/"+field.key.value, field.value))
	}
	rewrite := c.fields("apiVersion", "builtin", "kind", "PatchJson6902Transformer")
	c.set(rewrite, "metadata", c.fields("name", name))
	c.set(rewrite, "target", c.fields("version", "v1", "kind", "ConfigMap", "name", name))
	c.set(rewrite, "jsonOp", c.embedded(sequence(operations...), c.step))
	c.rewrites = append(c.rewrites, c.embedded(rewrite, ""))
}

var slugPattern = regexp.MustCompile(`[^a-z0-9]+`)
