package fix_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"leastwise/internal/fix/narrow"
	"leastwise/internal/rbac"
)

// The words of random policies are few, so that rules, needs and subjects overlap often.
var (
	verbs      = []string{"get", "list", "create", "update"}
	groups     = []string{"", "apps"}
	resources  = []string{"pods", "secrets", "nodes", "deployments", "deployments/scale"}
	names      = []string{"one", "two"}
	urls       = []string{"/metrics", "/debug/vars"}
	namespaces = []string{"a", "b"}
	accounts   = []rbac.Subject{rbac.ServiceAccount("a", "x"), rbac.ServiceAccount("a", "y"), rbac.ServiceAccount("b", "x"), rbac.FromUsername("dana")}
	bound      = append([]rbac.Subject{rbac.Group("system:serviceaccounts:a"), rbac.Group("ops")}, accounts...)
)

type object = map[string]any

type generator struct{ *rand.Rand }

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func pick[T any](g generator, from []T) T { return from[g.IntN(len(from))] }

func some[T any](g generator, from []T, most int) []T {
	chosen := slices.Clone(from)
	g.Shuffle(len(chosen), func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
	return chosen[:1+g.IntN(min(most, len(from)))]
}

func (g generator) words(from []string, wildcards ...string) []string {
	if g.oneIn(6) {
		from = slices.Concat(from, wildcards, wildcards)
	}
	return some(g, from, 3)
}

func (g generator) rules(clusterWide bool) []object {
	rules := []object{}
	for range g.IntN(4) {
		rule := object{"apiGroups": g.words(groups, "*"), "resources": g.words(resources, "*", "*/scale"), "verbs": g.words(verbs, "*")}
		if g.oneIn(6) {
			rule["resourceNames"] = some(g, names, 2)
		} else if clusterWide && g.oneIn(6) {
			rule = object{"nonResourceURLs": g.words(urls, "/debug/*", "*"), "verbs": g.words([]string{"get", "post"}, "*")}
		}
		rules = append(rules, rule)
	}
	return rules
}

func manifest(kind, namespace, name string, fields object) object {
	metadata := object{"name": name}
	if namespace != "" {
		metadata["namespace"] = namespace
	} else {
		kind = "Cluster" + kind
	}
	fields["apiVersion"], fields["kind"], fields["metadata"] = "rbac.authorization.k8s.io/v1", kind, metadata
	return fields
}

func (g generator) policy() []object {
	var objects []object
	roles := []string{"r", "s", "t", "r-x"}
	for _, name := range roles {
		role := manifest("Role", "", name, object{"rules": g.rules(true)})
		labels := []string{"aggregate-to-one", "aggregate-to-one", "aggregate-to-two", "rbac.authorization.k8s.io/aggregate-to-view"}
		metadata, _ := role["metadata"].(object)
		if g.oneIn(4) {
			metadata["labels"] = object{pick(g, labels): "true"}
		}
		if g.oneIn(6) {
			role["aggregationRule"] = object{"clusterRoleSelectors": []object{{"matchLabels": object{pick(g, labels[:3]): "true"}}}}
		}
		objects = append(objects, role)
	}
	objects = append(objects, manifest("Role", "a", "r", object{"rules": g.rules(false)}))
	for i := range 1 + g.IntN(4) {
		namespace, roleRef := pick(g, []string{"", "", "a", "b"}), object{"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": pick(g, roles)}
		if g.oneIn(6) {
			roleRef["name"] = pick(g, []string{"view", "cluster-admin", "absent"})
		} else if namespace == "a" && g.oneIn(2) {
			roleRef["kind"], roleRef["name"] = "Role", "r"
		}
		objects = append(objects, manifest("RoleBinding", namespace, roles[i], object{"roleRef": roleRef, "subjects": g.subjects()}))
	}
	g.Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
	return objects
}

func (g generator) subjects() []object {
	chosen := accounts[:1]
	if g.oneIn(2) {
		chosen = some(g, bound, 3)
	}
	var subjects []object
	for _, subject := range chosen {
		switch {
		case subject.Kind == rbac.KindGroup:
			subjects = append(subjects, object{"kind": "Group", "name": subject.Name})
		case subject.Kind == rbac.KindUser || g.oneIn(8):
			subjects = append(subjects, object{"kind": "User", "name": subject.Username()})
		default:
			subjects = append(subjects, object{"kind": "ServiceAccount", "name": subject.Name, "namespace": subject.Namespace})
		}
	}
	return subjects
}

func (g generator) goals() []narrow.Goal {
	var goals []narrow.Goal
	for _, subject := range append(accounts[:1:1], some(g, accounts[1:], 3)[1:]...) {
		var keep []rbac.Permission
		for range g.IntN(16) {
			p := rbac.Permission{Verb: g.words(verbs, "*")[0], Group: g.words(groups, "*")[0], Resource: g.words(resources, "*")[0]}
			if g.oneIn(2) {
				p.Scope = rbac.InNamespace(pick(g, namespaces))
			}
			if g.oneIn(6) && p.Verb != "create" {
				p.Name = pick(g, names)
			} else if g.oneIn(8) {
				p = rbac.Permission{Verb: "get", URL: pick(g, urls)}
			}
			keep = append(keep, p)
		}
		goals = append(goals, narrow.Goal{Subject: subject, Keep: rbac.NewSet(keep...)})
	}
	return goals
}

// write gives the objects one of the many texts that they could have.
func (g generator) write(t failer, objects []object) string {
	documents := []any{object{"apiVersion": "v1", "kind": "List", "items": objects}}
	if g.oneIn(2) {
		documents = nil
		for _, o := range objects {
			documents = append(documents, o)
		}
	}
	var texts []string
	if g.oneIn(5) {
		for _, document := range documents {
			texts = append(texts, string(must(json.MarshalIndent(document, "", pick(g, []string{"", "  ", "\t"})))(t)))
		}
		return strings.Join(texts, "\n")
	}
	for _, document := range documents {
		var tree yaml.Node
		var text bytes.Buffer
		encoder := yaml.NewEncoder(&text)
		encoder.SetIndent(2 + g.IntN(3))
		if g.oneIn(2) {
			encoder.CompactSeqIndent()
		}
		must(0, tree.Encode(document))(t)
		g.restyle(t, &tree, map[string]*yaml.Node{}, false)
		must(0, encoder.Encode(&tree))(t)
		texts = append(texts, text.String())
	}
	return "# A policy.\n" + strings.Join(texts, "---\n")
}

// restyle adds flow style, quotation marks, comments, and aliases for values that were seen before.
func (g generator) restyle(t failer, n *yaml.Node, seen map[string]*yaml.Node, inFlow bool) {
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 {
			continue
		}
		key := string(must(yaml.Marshal(child))(t))
		if earlier := seen[key]; earlier != nil && g.oneIn(4) {
			if earlier.Anchor == "" {
				earlier.Anchor = fmt.Sprint("a", g.Uint32())
			}
			n.Content[i] = &yaml.Node{Kind: yaml.AliasNode, Value: earlier.Anchor, Alias: earlier}
			continue
		}
		switch {
		case child.Kind != yaml.ScalarNode && g.oneIn(4):
			child.Style = yaml.FlowStyle
		case child.Kind == yaml.ScalarNode && g.oneIn(4):
			child.Style = pick(g, []yaml.Style{yaml.SingleQuotedStyle, yaml.DoubleQuotedStyle, yaml.FoldedStyle})
		case child.Kind == yaml.ScalarNode && !inFlow && g.oneIn(8):
			child.LineComment = "# a note, with [brackets]"
		}
		g.restyle(t, child, seen, inFlow || child.Style == yaml.FlowStyle)
		seen[key] = child
	}
}

// requests returns every request that the words can make, and some with words that no policy has.
func requests() []rbac.Request {
	var all []rbac.Request
	for _, verb := range append([]string{"post"}, verbs...) {
		for _, url := range append([]string{"/other"}, urls...) {
			all = append(all, rbac.Request{Verb: verb, URL: url})
		}
		for _, group := range groups {
			for _, resource := range append([]string{"others"}, resources...) {
				for _, namespace := range append([]string{""}, namespaces...) {
					for _, name := range []string{"", "one"} {
						if resource != "nodes" || namespace == "" {
							all = append(all, rbac.Request{Verb: verb, Group: group, Resource: resource, Namespace: namespace, Name: name})
						}
					}
				}
			}
		}
	}
	return all
}
