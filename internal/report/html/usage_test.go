package html_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"leastwise/internal/test/testenv"
)

const shopLog = `the audit log \S+shop\.audit\.jsonl, with \d+ kube-apiserver requests from 20[-\d :]+ to 20[-\d :]+ UTC`

func shopWithLog(t *testing.T) []string {
	return []string{"-f", shop(t), "--audit-log", filepath.Join(testenv.Root(t), "examples", "shop.audit.jsonl")}
}

// agentBoundTo gives the subject of the shop's log another role.
func agentBoundTo(t *testing.T, role string) string {
	return tempFile(t, "agent.yaml", "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: more}, "+
		"roleRef: {kind: ClusterRole, name: "+role+"}, subjects: [{kind: ServiceAccount, name: log-agent, namespace: logging}]}")
}

func TestALogAloneShowsNothingUnused(t *testing.T) {
	p := open(t, append(shopWithLog(t), "-f", agentBoundTo(t, "cluster-admin"))...)
	p.expect(".evidence-note", shopLog+".*A log alone cannot show that a permission is unused")
	p.expect("#gaps", "never unused.*"+shopLog)
	p.click(".subjects a", "log-agent")
	p.expect("#subject > .note", shopLog)
	p.click("#subject .cell", "* *.*: unknown")
	p.expect(".evidence", "A part of it is needed, and the rest is unknown: not in the log")
	if claims := p.text(".badge, .legend"); strings.Contains(claims, "unused") {
		t.Errorf("the page claims more than a log shows:\n%s", claims)
	}
}

func TestAllNeededOnlyWithoutDoubt(t *testing.T) {
	const usage = `.subjects a[href$="%s"] > :last-child`
	p := open(t, shopWithLog(t)...)
	p.expect(fmt.Sprintf(usage, "storefront"), "^all needed$")
	p.expect(fmt.Sprintf(usage, "log-agent"), `^1 missing \d+ unknown$`)

	p = open(t, append(shopWithLog(t), "-f", tempFile(t, "other.yaml", "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: other}, "+
		"roleRef: {kind: ClusterRole, name: not-in-the-input}, subjects: [{kind: ServiceAccount, name: storefront, namespace: shop}]}"), "--allow-gaps")...)
	p.expect(fmt.Sprintf(usage, "storefront"), "^partly unknown$")
}

func TestATrustedLogIsNamedWithWhatIsUnused(t *testing.T) {
	p := open(t, append(shopWithLog(t), "--trust-log", "-f", agentBoundTo(t, "edit"))...)
	p.expect(".evidence-note", shopLog+".*might be needed at another time")
	p.expect("#gaps > .note", "might be needed outside the log's time window")
	p.choose("usage", "unused")
	p.click("#findings summary b", "")
	p.expect("#findings .finding", "unused in the log.*"+shopLog+".*If the log covers all that the subject does, remove")
	p.click(".subjects a", "log-agent")
	p.click("#subject .cell", "delete configmaps: unused in the log")
	p.expect(".evidence", shopLog)
	if claims := p.text(".badge, .legend"); strings.Count(claims, "unused") != strings.Count(claims, "unused in the log") {
		t.Errorf("something is called unused without the log:\n%s", claims)
	}
}

func TestABroadGrantSaysHowLittleIsUsed(t *testing.T) {
	admin := testenv.Testdata(t, "people", "admin-who-reads")
	p := open(t, "-f", filepath.Join(admin, "rbac.yaml"), "--audit-log", filepath.Join(admin, "audit.jsonl"), "--trust-log")
	p.click("#findings summary b", "")
	p.expect("#findings .finding h3", `uses 1 of \d\d\d`)
}
