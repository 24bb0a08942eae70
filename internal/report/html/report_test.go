package html_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"leastwise/internal/test/testenv"
)

func shop(t *testing.T) string { return filepath.Join(testenv.Root(t), "examples", "shop.yaml") }

func tempFile(t *testing.T, name, content string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestFlux(t *testing.T) {
	p := open(t, "-f", testenv.Corpus(t, "installs", "flux.yaml"))
	p.expect("h1", `^2 subjects are cluster-admin and \d more can become it`)
	p.expect(".fixes", "cluster-reconciler-flux-system")

	p.search("#findings", "notification-controller secrets")
	p.expect("#findings output", `^1 of \d+ problems`)
	p.click("#findings summary", "crd-controller-flux-system")
	p.expect("#findings .finding", `flux\.yaml:\d+`)

	p.click(".vertex", "notification-controller")
	p.expect(".walk", `How sa:flux-system/notification-controller can become cluster-admin.*crd-controller-flux-system`)

	p.click(".walk a", "notification-controller")
	p.expect("#subject h2", "^sa:flux-system/notification-controller$")
	p.click("#subject button.cell", "list secrets: granted")
	p.expect(".evidence", `list secrets cluster-wide.*ClusterRoleBinding crd-controller-flux-system → ClusterRole crd-controller-flux-system.*flux\.yaml:\d+`)
	if p.count(`#subject [title^="delete deployments"]`) > 0 {
		t.Error("the matrix lets notification-controller delete Deployments")
	}
}

func TestFilterFollowAndOpen(t *testing.T) {
	p := open(t, "-f", shop(t))
	p.expect(".advice > li:first-child", "^Move CronJob shop/backup.*closes 2 subjects.*sa:shop/ci.*Might break")
	p.click(".advice summary", "5 commands")
	p.expect(".advice pre", "kubectl create namespace shop-backup")

	p.click(".tally button", "low")
	p.expect("#findings output", `^1 of \d+ problems`)
	p.expect("#findings summary", "shop/deployer")
	p.click("#findings .chips button", "low")
	p.search("#findings", "no such thing")
	p.expect("#findings .rows", "^No finding matches")
	p.click(".fixes a", "Is cluster-admin")
	p.expect("#findings details[open]", "Is cluster-admin.*Why.*Fix")

	p.click(`.reach a[href="#path=sa:shop/ci"]`, "")
	p.expect(".walk", `How sa:shop/ci can become.*deployments\.apps in shop, by RoleBinding shop/deployers.*shop\.yaml:\d+`)
	p.expect(".vertex[aria-pressed=true]", "backup.*ci")

	p.click(".subjects a", "sa:shop/storefront")
	p.expect("#subject", "Deployment storefront.*configmaps.*secrets.*named payment-keys")
	p.expect("#subject .legend", `^●\s*4 granted$`)
	p.click("#subject .check", "")
	p.expect("#subject", "selfsubjectaccessreviews")
}

func TestKeyboard(t *testing.T) {
	p := open(t, "-f", shop(t))
	p.search("#subjects", "storefront")
	p.press(kb.Tab, kb.Tab, kb.Tab, kb.Enter)
	p.expect("#subject h2", "storefront")

	p.search("#subject", "")
	p.press(kb.Tab, kb.Tab, kb.ArrowRight, kb.Enter)
	p.expect(".evidence", "list configmaps in shop")
	p.press(kb.ArrowDown, " ")
	p.expect(".evidence", "get secrets named payment-keys in shop")

	p.press(kb.Escape)
	p.expect("#subject", "^$")
	p.expect(":focus", "sa:shop/storefront")
	p.press(kb.Enter)
	p.expect("#subject h2", "storefront")
}

func TestNarrowAndDark(t *testing.T) {
	p := open(t, "-f", shop(t))
	const background = "getComputedStyle(document.body).backgroundColor"
	before := evaluate[string](p, background)
	p.click("#theme", "")
	if after := evaluate[string](p, background); after == before {
		t.Errorf("the other theme has the same background, %s", after)
	}
	p.do(chromedp.EmulateViewport(360, 700))
	p.click(".subjects a", "group:shop-support")
	p.expect("#subject", "deployments")
	for _, element := range []string{"html", "#subject"} {
		if excess := evaluate[int](p, "(e => e.scrollWidth - e.clientWidth)(document.querySelector(%q))", element); excess > 0 {
			t.Errorf("%s is %d pixels too wide for a phone", element, excess)
		}
	}
}

func TestHostileNamesAndEvidence(t *testing.T) {
	names := testenv.HostileNames()
	install := testenv.WriteInstall(t, names)
	p := open(t, "-f", install.Manifests, "--audit-log", install.AuditLog, "--trust-log")
	for _, name := range names {
		// Each name is known by its first characters, and shown whole where it has only printable ones.
		shown := regexp.QuoteMeta(regexp.MustCompile(`^[ -~]+`).FindString(name))
		p.search("#findings", "user:"+name[:1])
		p.click("#findings summary", "user:"+name[:1])
		p.expect("#findings .finding", shown)
		p.search("#subjects", "user:"+name[:1])
		p.click(".subjects a", "")
		p.expect("#subject h2", "^user:"+shown)
		p.click("#subject a", "see its path")
		p.expect(".walk h3", "How user:"+shown)
	}
	p.search("#subjects", "user:a")
	p.click(".subjects a", "")
	p.click("#subject .cell", "get secrets: too wide")
	p.expect(".evidence", "1 request in the audit log")
	p.click("#subject .cell", "delete secrets: unused")
	p.expect(".evidence", "No logged request used it")
	p.click("#subject .cell", "get configmaps: missing")

	if p.count("img, body script:not(body > script)") > 0 || evaluate[string](p, "document.title") == "pwned" {
		t.Error("a name became markup")
	}
	if text := p.text("body"); strings.ContainsAny(text, "\x1b\u202e\u009b") {
		t.Errorf("the page shows a control character:\n%q", text)
	}
}

// TestFiveThousandSubjects holds the file and the page to a size, which is what keeps them quick.
func TestFiveThousandSubjects(t *testing.T) {
	const subjects = 5000
	var manifests strings.Builder
	for i := range subjects {
		fmt.Fprintf(&manifests, `{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "app-%[1]d", "namespace": %[2]q},
 "roleRef": {"kind": "ClusterRole", "name": "edit"}, "subjects": [{"kind": "User", "name": "app-%[1]d"}]}
`, i, []string{"shop", "other"}[min(i%5, 1)])
	}
	p := open(t, "-f", shop(t), "-f", tempFile(t, "many.json", manifests.String()))
	p.search("#paths", "app-4995")
	p.expect(".walk", "How user:app-4995 can become")
	p.search("#paths", "")
	p.click(".vertex.rest", "more")
	p.search("#findings", "app-4999")
	p.expect("#findings output", `^1 of 5,0\d\d problems`)
	p.search("#subjects", "app-4999")
	p.click(".subjects a", "")
	p.expect("#subject", "In other.*deployments")
	if elements := p.count("*"); elements > 4000 || p.size > 3<<20 {
		t.Errorf("%d subjects take %d elements and %d bytes", subjects, elements, p.size)
	}
}

func TestAlikeNamespacesAndSubjectsShareARow(t *testing.T) {
	var manifests strings.Builder
	for _, namespace := range []string{"east", "north", "west"} {
		fmt.Fprintf(&manifests, "---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: devs, namespace: %s}, "+
			"roleRef: {kind: ClusterRole, name: edit}, subjects: [{kind: User, name: ann}, {kind: User, name: bob}]}\n", namespace)
	}
	p := open(t, "-f", tempFile(t, "teams.yaml", manifests.String()))
	p.click("#findings summary", "west/devs")
	p.expect("#findings details[open]", "Permissions.*secrets in west")
	p.click(".subjects button", "and 1 more with the same permissions")
	p.click(".subjects a", "user:bob")
	p.expect("#subject .matrix th", "^In east and 2 more namespaces")
	p.click("#subject .matrix th button", "")
	p.expect("#subject .matrix th", "^In east, north, west")
	p.search("#subject", "west")
	p.click("#subject button.cell", "list secrets: granted")
	p.expect(".evidence", "list secrets in west.*RoleBinding west/devs")
}

func TestAddOnsComeAfterTheOwnersProblems(t *testing.T) {
	p := open(t, "-f", testenv.Corpus(t, "installs", "flux.yaml"), "-f", testenv.Corpus(t, "cases", "flux-tenant.yaml"), "--stamp")
	p.expect("#verdict > .note", `flux-tenant\.yaml.*made at 2`)
	p.expect(".advice > li:first-child", "--default-service-account.*closes 1 subject.*only together")
	p.expect("#findings details:first-child summary", "tenant/dev")
	p.click(".add-ons button", "4 problems")
	p.expect("#findings output", "^4 of 5 problems")
}

func TestFleetOverview(t *testing.T) {
	p := open(t, "-f", testenv.Testdata(t, "people", "two-clusters"))
	p.expect("h1", `^\d+ problems? in 2 clusters$`)
	p.expect(".fleet tbody tr:first-child", `^a-prod.*1\.34`)
	p.expect(".reach li", "group:devs.*only in a-prod")
	p.click(".fixes a", "ClusterRoleBinding devs")
	p.expect("#findings details[open]", "Is cluster-admin.*In.*a-prod")
}

func TestAManagedClusterHasItsProviderApart(t *testing.T) {
	p := open(t, "-f", testenv.Testdata(t, "people", "provider-roles.yaml"))
	p.expect("#verdict h1", `^None of your own subjects has a known path to cluster-admin, by RBAC alone$`)
	p.expect("#verdict", `(?s)2 subjects of EKS.*Your own problems.*web.*Provider.*EKS`)
}
