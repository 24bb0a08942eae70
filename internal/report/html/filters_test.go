package html_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestSeverityFiltersFindings(t *testing.T) {
	p := open(t, "-f", shop(t))
	// The only medium findings are in a problem that is critical.
	p.expect(".tally .medium", `^2\s+medium findings$`)
	p.click(".tally button", "medium")
	p.expect("#findings output", "^1 of 5 problems, 2 findings$")
	p.click("#findings summary b", "")
	p.expect("#findings summary > .badge", "^medium$")
	p.expect("#findings .finding h3 code", "^workload-write$")
	p.click("#findings .chips button", "low")
	p.expect("#findings summary > .badge", "^medium\nlow$")
}

func TestNamespaceFilter(t *testing.T) {
	p := open(t, "-f", shop(t), "-f", tempFile(t, "billing.yaml", `
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: guests, namespace: billing},
 roleRef: {kind: ClusterRole, name: edit}, subjects: [{kind: ServiceAccount, name: log-agent, namespace: logging}, {kind: User, name: ann}]}`))
	p.choose("namespace", "billing")
	p.expect("#verdict", "This summary is about every namespace")
	p.expect("#findings summary .note", "^RoleBinding billing/guests[^\n]*$")
	p.expect(".subjects .subject", "^sa:logging/log-agent\nuser:ann$")
	p.expect("#paths .namespace-note", "^2 paths in billing.*Show 3 more paths with cluster-wide access")

	p.click("#findings .namespace-note label", "with cluster-wide access, which can affect billing too")
	p.expect("#findings .rows", "shop-backup.*shop/deployers.*ClusterRoleBinding log-agent")
	if rows := p.text("#findings .rows"); strings.Contains(rows, "storefront") {
		t.Errorf("a grant that stays in another namespace is shown:\n%s", rows)
	}

	// A service account's namespace has its grants elsewhere, but not those of others.
	p.visit("#namespace=logging")
	p.expect("#findings summary .note", "billing/guests, for sa:logging/log-agent(\n|$)")
	p.click(".subjects a", "log-agent")
	p.expect("#subject thead th:first-child", "^Cluster-wide$")
	p.click("#subject button", "Show every namespace")
	p.expect("#subject thead th:first-child", "^Cluster-wide\nIn billing$")
}

func TestPermissionFilter(t *testing.T) {
	p := open(t, "-f", shop(t))
	p.visit("#search=logging+secrets")
	p.expect("#findings summary .note", "^ClusterRoleBinding log-agent[^\n]*$")
	p.visit("#search=delete+secrets+in+logging")
	p.expect("#findings summary .note", "^ClusterRoleBinding shop-backup[^\n]*$")
	p.click(".subjects a", "sa:shop/backup")
	p.search("#subject", "delete secrets")
	p.expect("#subject tbody th", "^every resource[^\n]*\nClusterRoleBinding shop-backup$")
	p.expect(".understood", "allow delete on secrets")

	p.visit("#subject=sa:shop/ci")
	for filter, rows := range map[string]string{
		"patch deploy": "^deployments$", "get po": "^pods$", "delete secrets": "^$", "list pods in logging": "^$",
		"deployme": "^deployments$", "pods/l": "^pods/log$", "granted apps": "^deployments$", "unused": "^$",
	} {
		evaluate[string](p, "location.hash = %q", "subject=sa:shop/ci&permission="+filter)
		p.until(`document.getElementsByName("permission")[0].value === %q`, filter)
		p.expect("#subject tbody th code", rows)
	}
}

func TestRowsNameTheirBindingsAndPositions(t *testing.T) {
	p := open(t, "-f", shop(t), "-f", tempFile(t, "viewer.yaml", `# The rules of view are not in any file.
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: viewer, namespace: shop},
 roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: ServiceAccount, name: ci, namespace: shop}]}`))
	p.expect("#findings summary", `shop-backup[^\n]*\nbinding at \S+shop\.yaml:59.*shop/deployers[^\n]*\nrule at \S+shop\.yaml:85`)
	p.visit("#subject=sa:shop/ci&permission=deployments")
	p.expect("#subject .by", `^RoleBinding shop/deployers, RoleBinding shop/viewer \(get, list, watch\)$`)
	p.click("#subject .cell", "get deployments")
	p.expect(".evidence", `shop/deployers[^\n]* binding at \S+shop\.yaml:96 rule at \S+shop\.yaml:85\n[^\n]*shop/viewer[^\n]* binding at \S+viewer\.yaml:2\s*$`)
}

func TestMoreShowsThatMany(t *testing.T) {
	var manifests strings.Builder
	for i := range 16 {
		fmt.Fprintf(&manifests, "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: job-%d, namespace: shop}, spec: {template: {spec: {serviceAccountName: ci}}}}\n", i)
	}
	p := open(t, "-f", shop(t), "-f", deployers(t, 30), "-f", tempFile(t, "jobs.yaml", manifests.String()))
	expand := func(button, items string) {
		t.Helper()
		var promised int
		if _, err := fmt.Sscanf(p.text(button), "and %d more", &promised); err != nil {
			t.Fatalf("%s says %q", button, p.text(button))
		}
		before := p.count(items)
		p.click(button, "")
		if added := p.count(items) - before; added != promised {
			t.Errorf("%s promised %d more, and showed %d", button, promised, added)
		}
	}
	expand(".reach button", ".reach .subject")
	expand(".fixes button", ".fixes .subject")
	expand(".vertex.rest", ".vertex[title]")
	expand("#findings summary button", "#findings summary code")
	expand("#findings .rows > .more button", "#findings summary")
	expand(".alike button", ".subjects a")
	p.click(".subjects a", "sa:shop/ci")
	expand("#subject > .facts button", "#subject > .facts code")
}
