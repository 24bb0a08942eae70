package testenv

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// HostileNames try to be more than text: in HTML, Markdown, a terminal, DOT, Mermaid, a shell,
// SARIF and YAML, in that order. They sort as they stand.
func HostileNames() []string {
	return []string{
		`a</script><img src=x onerror="document.title='pwned'"><!--`,
		"b [pwned](https://example.invalid) ![x](y) <b> ``` `x` | y \\| __z__ ~~z~~ @pwned #1",
		"c\x1b[2J\x1b]0;pwned\a\r\nFORGED\u009b\u202e\u2028\x7f",
		`d"]; pwned -> x [label="\N \`,
		"e\"] --> pwned; click pwned call x() %%{init: {}}%% #quot; $$x$$ fa:fa-x `",
		"f$(touch pwned); '`touch pwned`' \" & > pwned",
		"g {0} [pwned](1) &lt; __proto__",
		"h\n---\nFORGED: pwned\n```\n# pwned",
	}
}

// HarmlessNames are as many as HostileNames, and in the same order.
func HarmlessNames() []string {
	names := HostileNames()
	for i, name := range names {
		names[i] = name[:1] + "-pwned"
	}
	return names
}

// Install is the files of an install, each with the names wherever RBAC allows a name.
type Install struct {
	// Manifests has, for each name, a user with a path to cluster-admin, a group, and a dead rule.
	// Before lacks those roles and bindings. AuditLog shows the first user being allowed and denied.
	// Denials has a "Forbidden" message for each user.
	Manifests, Before, AuditLog, Denials string
}

const (
	installStart = `{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "admin", "namespace": "ops"}}
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding", "metadata": {"name": "admin"},
 "roleRef": {"kind": "ClusterRole", "name": "cluster-admin"}, "subjects": [{"kind": "ServiceAccount", "name": "admin", "namespace": "ops"}]}
`
	installForName = `{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": NAME}, "rules": [
 {"apiGroups": [""], "resources": ["serviceaccounts/token"], "verbs": ["create"]},
 {"apiGroups": [""], "resources": ["secrets"], "resourceNames": [NAME], "verbs": ["get", "delete"]},
 {"apiGroups": ["apps"], "resources": [WORD], "verbs": ["get", WORD]},
 {"nonResourceURLs": [PATH], "verbs": ["get"]}]}
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding", "metadata": {"name": NAME},
 "roleRef": {"kind": "ClusterRole", "name": NAME}, "subjects": [{"kind": "User", "name": NAME}, {"kind": "Group", "name": NAME}]}
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": NAME, "namespace": "ops"},
 "roleRef": {"kind": "Role", "name": NAME}, "subjects": [{"kind": "User", "name": NAME}]}
{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": NAME, "namespace": "ops"},
 "spec": {"serviceAccountName": "admin", "containers": [{"name": "main", "image": NAME}]}}
`
	denialForName = `secrets %[1]q is forbidden: User %[2]q cannot patch resource "secrets" in API group "" in the namespace "ops"
roles.rbac.authorization.k8s.io %[1]q is forbidden: user %[1]q (groups=[%[1]q]) is attempting to grant RBAC permissions not currently held:
{APIGroups:[""], Resources:["configmaps"], ResourceNames:[%[1]q], Verbs:["get"]}
`
	eventForName = `{"kind": "Event", "apiVersion": "audit.k8s.io/v1", "level": "Metadata", "auditID": "%[3]s-%[4]d", "stage": "ResponseComplete", ` +
		`"requestURI": "/api/v1/namespaces/ops/%[3]s/x", "verb": "get", "user": {"username": %[1]s, "groups": ["system:authenticated"]}, ` +
		`"objectRef": {"resource": "%[3]s", "namespace": "ops", "name": %[2]s, "apiVersion": "v1"}, "responseStatus": {"code": %[5]d}, ` +
		`"annotations": {"authorization.k8s.io/decision": "%[6]s"}, "requestReceivedTimestamp": "2026-03-02T10:48:12Z", "stageTimestamp": "2026-03-02T10:48:12Z"}` + "\n"
)

// WriteInstall writes an Install into a temporary folder.
func WriteInstall(t testing.TB, names []string) Install {
	t.Helper()
	quote := func(text string) string {
		quoted, _ := json.Marshal(text) // A string always can be.
		return strings.NewReplacer("\u009b", `\u009b`, "\u202e", `\u202e`, "\x7f", `\u007f`).Replace(string(quoted))
	}
	manifests, log := installStart, fmt.Sprintf(eventForName, quote(names[0]), quote(names[0]), "secrets", 0, 200, "allow")
	denials := ""
	for i, name := range names {
		// A slash has a meaning in a resource, and a colon in a verb.
		word := strings.NewReplacer("/", "", ":", "").Replace(name)
		manifests += strings.NewReplacer("NAME", quote(name), "PATH", quote("/"+name), "WORD", quote(word)).Replace(installForName)
		log += fmt.Sprintf(eventForName, quote(names[0]), quote(name), "configmaps", i, 403, "forbid")
		denials += fmt.Sprintf(denialForName, name, strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(name))
	}
	dir := t.TempDir()
	install := Install{filepath.Join(dir, "the [install] #1.json"), filepath.Join(dir, "before.json"), filepath.Join(dir, "audit.log"), filepath.Join(dir, "pod.log")}
	for path, content := range map[string]string{install.Manifests: manifests, install.Before: installStart, install.AuditLog: log, install.Denials: denials} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return install
}
