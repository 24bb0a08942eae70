package reach_test

import (
	"fmt"
	"hash/fnv"
	"strings"
	"testing"

	"leastwise/internal/access"
	"leastwise/internal/load"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/snapshot"
)

// The functions here write manifests. In them, "$" ends each name that must be unique in a
// cluster, so that many cases can share one server.

const (
	actor = "sa:app$/actor"
	plain = "sa:ops$/plain"
	root  = "sa:ops$/root"

	rbacAPI = ".rbac.authorization.k8s.io"
	csr     = "certificatesigningrequests.certificates.k8s.io"
)

// base has the actor, and in another namespace one account with nothing and one with everything.
var base = namespace("app$", "restricted") + namespace("ops$", "restricted") + object("v1", "Node", "n1$", "") +
	account("app$/actor", "") + account("ops$/plain", "") + account("ops$/root", "") + bind(root, "", "ClusterRole", "cluster-admin")

// object takes "namespace/name" or "name", which may go on with further metadata after a comma.
func object(apiVersion, kind, name, body string) string {
	name, more, _ := strings.Cut(name, ",")
	if namespace, rest, ok := strings.Cut(name, "/"); ok {
		name, more = rest, "namespace: "+namespace+","+more
	}
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {name: %q, %s}\n%s\n", apiVersion, kind, name, more, body)
}

func namespace(name, level string) string {
	return object("v1", "Namespace", name+", labels: {pod-security.kubernetes.io/enforce: "+level+"}", "")
}

func account(name, body string) string { return object("v1", "ServiceAccount", name, body) }

func tokenSecret(name, account, metadata string) string {
	return object("v1", "Secret", name+", annotations: {kubernetes.io/service-account.name: "+account+"}, "+metadata,
		"type: kubernetes.io/service-account-token")
}

// role takes rules written "VERBS RESOURCES [NAMES]", each a list with commas.
func role(name string, rules ...string) string {
	kind, body := snapshot.KindClusterRole, "rules:\n"
	if plainName, _, _ := strings.Cut(name, ","); strings.Contains(plainName, "/") {
		kind = snapshot.KindRole
	}
	quoted := func(list string) string { return `["` + strings.ReplaceAll(list, ",", `", "`) + `"]` }
	for _, rule := range rules {
		words := append(strings.Fields(rule), "")
		for target := range strings.SplitSeq(words[1], ",") {
			qualified, _, _ := strings.Cut(target, "/")
			resource, group, _ := strings.Cut(qualified, ".")
			body += fmt.Sprintf("- {verbs: %s, apiGroups: [%q], resources: [%q]", quoted(words[0]), group, resource+target[len(qualified):])
			if words[2] != "" {
				body += ", resourceNames: " + quoted(words[2])
			}
			body += "}\n"
		}
	}
	return object("rbac.authorization.k8s.io/v1", kind, name, body)
}

func uniqueName(parts ...string) string {
	hash := fnv.New32a()
	fmt.Fprint(hash, parts)
	return fmt.Sprintf("r%x$", hash.Sum32())
}

func subjectFields(text string) string {
	subject := mustParse(text)
	switch subject.Kind {
	case rbac.KindServiceAccount:
		return fmt.Sprintf(`{"kind": "ServiceAccount", "namespace": %q, "name": %q}`, subject.Namespace, subject.Name)
	case rbac.KindGroup:
		return fmt.Sprintf(`{"kind": "Group", "name": %q}`, subject.Name)
	default:
		return fmt.Sprintf(`{"kind": "User", "name": %q}`, subject.Username())
	}
}

func binding(name, subject, roleKind, role string) string {
	kind := snapshot.KindClusterRoleBinding
	if strings.Contains(name, "/") {
		kind = snapshot.KindRoleBinding
	}
	return object("rbac.authorization.k8s.io/v1", kind, name, fmt.Sprintf(
		"roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %s, name: %q}\nsubjects: [%s]", roleKind, role, subjectFields(subject)))
}

// bind binds a role in a namespace, or cluster-wide for "".
func bind(subject, where, roleKind, role string) string {
	return binding(strings.TrimPrefix(where+"/", "/")+uniqueName(subject, role), subject, roleKind, role)
}

// grant binds a new ClusterRole with the rules.
func grant(subject, where string, rules ...string) string {
	name := uniqueName(append([]string{subject, where}, rules...)...)
	return role(name, rules...) + bind(subject, where, "ClusterRole", name)
}

func inOps(rules ...string) string      { return grant(actor, "ops$", rules...) }
func inApp(rules ...string) string      { return grant(actor, "app$", rules...) }
func everywhere(rules ...string) string { return grant(actor, "", rules...) }

const (
	confined = `"securityContext": {"allowPrivilegeEscalation": false, "runAsNonRoot": true,
  "capabilities": {"drop": ["ALL"]}, "seccompProfile": {"type": "RuntimeDefault"}}`
	privileged = `"securityContext": {"privileged": true}`
)

// podSpec takes one container's fields, and any further fields of the pod.
func podSpec(account, container string, more ...string) string {
	return fmt.Sprintf(`{"serviceAccountName": %q, "containers": [{"name": "main", "image": "example.com/app", %s}]%s}`,
		account, container, strings.Join(append([]string{""}, more...), ", "))
}

const (
	onN1    = `"nodeName": "n1$"`
	noToken = `"automountServiceAccountToken": false`
)

func pod(name, spec string) string { return object("v1", "Pod", name, "spec: "+spec) }

func template(spec string) string {
	return `{"selector": {"matchLabels": {"app": "it"}}, "template": {"metadata": {"labels": {"app": "it"}}, "spec": ` + spec + `}}`
}

func workload(kind, name, spec string) string {
	return object("apps/v1", kind, name, "spec: "+template(spec))
}

var (
	rootPod   = pod("ops$/root", podSpec("root", confined, onN1))
	plainPod  = pod("ops$/plain", podSpec("plain", confined, onN1))
	rootToken = tokenSecret("ops$/root-token", "root", "")
	// becomesPlain gives the actor a second identity.
	becomesPlain = inOps("create serviceaccounts/token plain")
)

func mustParse(text string) rbac.Subject {
	subject, err := rbac.ParseSubject(text)
	if err != nil {
		panic(err)
	}
	return subject
}

func subject(text string) rbac.Subject { return mustParse(strings.ReplaceAll(text, "$", "")) }

// server is how the API server departs from the newest with its usual settings.
type server struct {
	version snapshot.Version
	access.Options
}

func parse(t testing.TB, manifests string) *snapshot.Objects {
	t.Helper()
	objects, err := load.Parse(load.Stream{Name: "case.yaml", Text: []byte(strings.ReplaceAll(manifests, "$", ""))})
	if err != nil {
		t.Fatalf("%v in\n%s", err, manifests)
	}
	return objects
}

func (s server) authorizer(objects *snapshot.Objects) *access.Authorizer {
	return access.New(snapshot.New(objects, snapshot.Options{Version: s.version}), s.Options)
}

func graphOf(t testing.TB, manifests string) *reach.Graph {
	t.Helper()
	return reach.New(server{}.authorizer(parse(t, manifests)), reach.Options{})
}

func sentences(steps []reach.Step) string {
	var lines []string
	for _, step := range steps {
		lines = append(lines, step.Text)
	}
	return strings.Join(lines, "\n")
}
