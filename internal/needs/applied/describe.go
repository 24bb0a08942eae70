package applied

import (
	"cmp"
	"strconv"
	"strings"

	"leastwise/internal/lists"
	"leastwise/internal/load"
	"leastwise/internal/load/tree"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

const (
	crdGroup       = "apiextensions.k8s.io"
	kindCRD        = "CustomResourceDefinition"
	admissionGroup = "admissionregistration.k8s.io"

	// allNamespaces and unknownNamespace are values of InstalledObject.Namespace.
	allNamespaces    = "*"
	unknownNamespace = "?"
)

// describe keeps what matters to any tool. namespace is for objects that name none.
func describe(m manifest, namespace string) needs.InstalledObject {
	o := needs.InstalledObject{
		Group: m.group, Kind: m.kind, Namespace: m.namespace(), Name: m.name(), Position: m.at, Listed: m.listed,
		Owned: m.Get("metadata", "ownerReferences").Len() > 0, Finalized: m.Get("metadata", "finalizers").Len() > 0,
	}
	// A variable that nothing has replaced could become anything.
	if strings.Contains(o.Name, "${") {
		o.Name = ""
	}
	if strings.Contains(o.Namespace, "${") {
		o.Namespace = unknownNamespace
	}
	spec := m.Get("spec")
	switch {
	case isRole(&o):
		o.Aggregates = o.Kind == snapshot.KindClusterRole && m.Get("aggregationRule", "clusterRoleSelectors").Len() > 0
		for rule := range m.Get("rules").Items() {
			o.Rules = append(o.Rules, rbac.Rule{
				Verbs: lists.NonNil(rule.Get("verbs").Strings()), APIGroups: rule.Get("apiGroups").Strings(), Resources: rule.Get("resources").Strings(),
				ResourceNames: rule.Get("resourceNames").Strings(), NonResourceURLs: rule.Get("nonResourceURLs").Strings(),
			})
		}
	case o.Group == rbac.APIGroup && m.Get("roleRef").Kind() == tree.Map:
		o.Binds = &needs.BoundRole{Kind: m.Get("roleRef", "kind").Text(), Name: m.Get("roleRef", "name").Text()}
		o.Subjects = boundSubjects(m, cmp.Or(m.namespace(), namespace))
	case o.Group == crdGroup && o.Kind == kindCRD:
		o.Defines = &needs.DefinedKind{Group: spec.Get("group").Text(), Kind: spec.Get("names", "kind").Text(),
			Resource: spec.Get("names", "plural").Text(), Namespaced: !spec.Get("scope").Is("Cluster")}
	case o.Group == "certificates.k8s.io" && o.Kind == "ClusterTrustBundle":
		o.Signer = spec.Get("signerName").Text()
	case o.Group == admissionGroup && spec.Get("paramKind").Kind() == tree.Map:
		o.Params = &needs.PolicyParams{Group: groupOf(spec.Get("paramKind", "apiVersion").Text()), Kind: spec.Get("paramKind", "kind").Text()}
	case o.Group == admissionGroup && spec.Get("paramRef").Kind() == tree.Map:
		o.Params = &needs.PolicyParams{Policy: spec.Get("policyName").Text(), Namespace: spec.Get("paramRef", "namespace").Text(), Name: spec.Get("paramRef", "name").Text()}
	}
	return o
}

// boundSubjects leaves out groups, whose bindings fix never changes.
func boundSubjects(binding manifest, namespace string) []rbac.Subject {
	var subjects []rbac.Subject
	for v := range binding.Get("subjects").Items() {
		subject := rbac.FromUsername(v.Get("name").Text())
		if v.Get("kind").Is("ServiceAccount") {
			subject = rbac.ServiceAccount(cmp.Or(v.Get("namespace").Text(), namespace), v.Get("name").Text())
		}
		// One that the server would refuse could not be read back from saved needs.
		if _, err := rbac.ParseSubject(subject.String()); err == nil && !v.Get("kind").Is("Group") {
			subjects = append(subjects, subject)
		}
	}
	return subjects
}

func isRole(o *needs.InstalledObject) bool {
	return o.Group == rbac.APIGroup && (o.Kind == snapshot.KindRole || o.Kind == snapshot.KindClusterRole)
}

// describeInChart adds what Helm's folders and annotations say.
func describeInChart(m manifest, namespace string) needs.InstalledObject {
	o := describe(m, namespace)
	switch events := m.annotation("helm.sh/hook"); {
	case m.stream.ChartCRDs:
		o.Use, o.Stays = needs.AsChartCRD, true
	case events != "":
		weight, _ := strconv.Atoi(m.annotation("helm.sh/hook-weight")) // Helm takes anything else as 0 too.
		o.Use, o.Stays = needs.AsHook, o.Kind == kindCRD
		o.Hook = &needs.Hook{Weight: weight, Logs: m.annotation("helm.sh/hook-output-log-policy") != ""}
		for event := range strings.SplitSeq(events, ",") {
			o.Hook.Events = append(o.Hook.Events, strings.TrimSuffix(strings.ToLower(strings.TrimSpace(event)), "-success"))
		}
	default:
		o.Stays = strings.EqualFold(strings.TrimSpace(m.annotation("helm.sh/resource-policy")), "keep")
	}
	return o
}

func describeLookup(call load.Lookup) needs.InstalledObject {
	o := needs.InstalledObject{Group: groupOf(call.APIVersion), Kind: call.Kind, Namespace: call.Namespace, Position: call.Position, Use: needs.AsLookup}
	if call.APIVersion == "" || call.Kind == "" {
		o.Group, o.Kind = rbac.Wildcard, rbac.Wildcard
	}
	if call.Lists {
		o.Use = needs.AsListLookup
	}
	if call.AllNamespaces {
		o.Namespace = allNamespaces
	} else if call.Namespace == "" && !call.ReleaseNamespace {
		o.Namespace = unknownNamespace
	}
	return o
}

// describeUnrendered returns the objects of each template that has more of a kind than it rendered.
func describeUnrendered(conditionals []load.Conditional, rendered []needs.InstalledObject) []needs.InstalledObject {
	type source struct{ file, kind string }
	made := lists.GroupBy(rendered, func(o needs.InstalledObject) source { return source{o.File, o.Kind} }).Items
	written := lists.GroupBy(conditionals, func(c load.Conditional) source { return source{c.File, c.Kind} })
	var objects []needs.InstalledObject
	for _, key := range written.Keys {
		if len(made[key]) >= len(written.Items[key]) {
			continue
		}
		c := written.Items[key][0]
		o := needs.InstalledObject{Group: groupOf(c.APIVersion), Kind: c.Kind, Position: c.Position, Use: needs.AsPossible}
		if c.APIVersion == "" {
			o.Group = rbac.Wildcard
		}
		if c.OnUpgrade {
			o.Use = needs.AsUpgradeOnly
		}
		objects = append(objects, o)
	}
	return objects
}
