package risk_test

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"strings"
	"testing"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/load"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
)

// actor is the account that most tests grant something to. It is always defined.
const actor = "sa:app/actor"

// grant writes a role and its binding, in a namespace or cluster-wide for "". A rule reads
// "VERBS RESOURCES [NAMES]", each a list with commas, and a resource as resource[.group][/subresource].
func grant(subject, namespace string, rules ...string) string {
	name := fmt.Sprintf("g%x", crc32.ChecksumIEEE(fmt.Append(nil, subject, namespace, rules)))
	return namedGrant(name, subject, namespace, rules...)
}

func namedGrant(name, subject, namespace string, rules ...string) string {
	kind := "Role"
	if namespace == "" {
		kind = "ClusterRole"
	}
	return role(name, namespace, rules...) + binding(name, namespace, kind, name, subject)
}

func role(name, namespace string, rules ...string) string {
	var written []rbac.Rule
	for _, text := range rules {
		fields := append(strings.Fields(text), "")
		for target := range strings.SplitSeq(fields[1], ",") {
			rule := rbac.Rule{Verbs: strings.Split(fields[0], ","), NonResourceURLs: []string{target}}
			if qualified, _, _ := strings.Cut(target, "/"); qualified != "" {
				resource, group, _ := strings.Cut(qualified, ".")
				rule.APIGroups, rule.Resources, rule.NonResourceURLs = []string{group}, []string{resource + target[len(qualified):]}, nil
			}
			if fields[2] != "" {
				rule.ResourceNames = strings.Split(strings.ReplaceAll(fields[2], `""`, ""), ",")
			}
			written = append(written, rule)
		}
	}
	list, _ := json.Marshal(written)
	return rbacObject("Role", name, namespace, "rules: "+string(list))
}

func binding(name, namespace, roleKind, roleName string, subjects ...string) string {
	body := fmt.Sprintf("roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %s, name: %q}\nsubjects:", roleKind, roleName)
	for _, text := range subjects {
		switch subject := subjectOf(text); subject.Kind {
		case rbac.KindServiceAccount:
			body += fmt.Sprintf("\n- {kind: ServiceAccount, namespace: %s, name: %s}", subject.Namespace, subject.Name)
		case rbac.KindGroup:
			body += fmt.Sprintf("\n- {kind: Group, name: %q}", subject.Name)
		default:
			body += fmt.Sprintf("\n- {kind: User, name: %q}", subject.Username())
		}
	}
	return rbacObject("RoleBinding", name, namespace, body)
}

// builtIn binds one of Kubernetes' ClusterRoles.
func builtIn(roleName, subject, namespace string) string {
	return binding("to-"+roleName, namespace, "ClusterRole", roleName, subject)
}

func rbacObject(kind, name, namespace, body string) string {
	if namespace == "" {
		kind = "Cluster" + kind
	}
	return object("rbac.authorization.k8s.io/v1", kind, fmt.Sprintf("name: %q, namespace: %q", name, namespace), body)
}

func object(apiVersion, kind, metadata, body string) string {
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {%s}\n%s\n", apiVersion, kind, metadata, body)
}

func account(subject string) string {
	s := subjectOf(subject)
	return object("v1", "ServiceAccount", fmt.Sprintf("name: %s, namespace: %s", s.Name, s.Namespace), "")
}

// workload writes an apps/v1 workload. pod adds fields to its pod's spec.
// workload runs as the actor.
func workload(kind, name, pod string) string {
	s := subjectOf(actor)
	return object("apps/v1", kind, fmt.Sprintf("name: %s, namespace: %s", name, s.Namespace),
		fmt.Sprintf("spec: {template: {spec: {serviceAccountName: %s, containers: [{name: main, image: example.com/%s}], %s}}}", s.Name, name, pod))
}

func subjectOf(text string) rbac.Subject {
	subject, err := rbac.ParseSubject(text)
	if err != nil {
		panic(err)
	}
	return subject
}

func objectsOf(t testing.TB, manifests string) *snapshot.Objects {
	t.Helper()
	objects, err := load.Parse(load.Stream{Name: "input.yaml", Text: []byte(account(actor) + manifests)})
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func authorizerOf(t testing.TB, manifests string) *access.Authorizer {
	t.Helper()
	return access.New(snapshot.New(objectsOf(t, manifests), snapshot.Options{}), access.Options{})
}

func auditWith(t testing.TB, a *access.Authorizer, options risk.Options) *risk.Result {
	t.Helper()
	result, err := risk.Audit(t.Context(), a, func() *reach.Graph {
		return reach.New(a, reach.Options{Subjects: risk.NamedSubjects(options.Invariants)})
	}, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func audit(t testing.TB, manifests string, options risk.Options) *risk.Result {
	t.Helper()
	return auditWith(t, authorizerOf(t, manifests), options)
}

func ofRule(result *risk.Result, id string) []*risk.Finding {
	var findings []*risk.Finding
	for _, f := range result.Findings {
		if f.Rule.ID == id {
			findings = append(findings, f)
		}
	}
	return findings
}

// summary reads as "high secret-read; low wildcard", for the findings of a status.
func summary(result *risk.Result, status diag.Status) string {
	var lines []string
	for _, f := range result.Findings {
		if f.Status == status {
			lines = append(lines, f.Severity.String()+" "+f.Rule.ID)
		}
	}
	return strings.Join(lines, "; ")
}
