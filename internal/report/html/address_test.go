package html_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// deployers is a file that lets each of so many users run pods in the shop, and so become cluster-admin.
func deployers(t *testing.T, users int) string {
	t.Helper()
	var manifests strings.Builder
	for i := range users {
		fmt.Fprintf(&manifests, "---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: dev-%02[1]d, namespace: shop}, "+
			"roleRef: {kind: Role, name: deployer}, subjects: [{kind: User, name: dev-%02[1]d}]}\n", i)
	}
	return tempFile(t, "deployers.yaml", manifests.String())
}

func TestFiltersSurviveReloadAndHistory(t *testing.T) {
	p := open(t, "-f", shop(t))
	entries := evaluate[int](p, "history.length")
	p.click("#findings .chips button", "high")
	p.search("#findings", "log-agent")
	p.choose("rule", "secret-read")
	p.choose("namespace", "logging")
	p.click(".subjects a", "log-agent")
	p.search("#subject", "list secrets")
	const findings = "#severity=high&search=log-agent&rule=secret-read&namespace=logging"
	p.until("location.hash === %q", findings+"&subject=sa:logging/log-agent&permission=list+secrets")
	if added := evaluate[int](p, "history.length") - entries; added != 6 {
		t.Errorf("six changes, two of them typed, made %d entries in the history", added)
	}

	p.reload()
	p.expect("#subject .legend", `^●\s*1 granted$`)
	p.expect("#findings output", `^1 of 5 problems, 1 finding$`)
	p.expect(".chips [aria-pressed=true]", "^high$")
	p.until(`["search", "rule", "namespace", "permission"].map(name => document.getElementsByName(name)[0].value).join() === "log-agent,secret-read,logging,list secrets"`)

	p.press(kb.Escape)
	p.until("location.hash === %q", findings)
	p.travel(-2, findings+"&subject=sa:logging/log-agent")
	p.expect("#subject .legend", `^●\s*9 granted$`)
	p.travel(-4, "#severity=high")
	p.expect("#subject", "^$")
	p.until(`document.getElementsByName("search")[0].value === ""`)
	p.travel(-1, "")
	p.expect("#findings output", "^5 problems")
	p.travel(4, findings)
	p.expect("#findings output", `^1 of 5 problems, 1 finding$`)
}

func TestAFindingHasAnAddress(t *testing.T) {
	p := open(t, "-f", shop(t), "-f", deployers(t, 30))
	p.click("#findings .rows > .more button", "more")
	p.click("#findings summary", "log-agent")
	ofRow := evaluate[string](p, "location.hash")
	p.click("#findings .finding:first-child .own-address", "")
	p.expect(".finding[aria-current]", "secret-read")
	p.click("#findings .finding:last-child .own-address", "")
	ofFinding := evaluate[string](p, "location.hash")
	if !strings.HasPrefix(ofRow, "#finding=") || ofFinding == ofRow {
		t.Fatalf("a problem has the address %q, and its second finding %q", ofRow, ofFinding)
	}
	p.reload()
	p.expect(".finding[aria-current]", "daemonset-token")
	p.expectInView(".finding[aria-current] h3")
	p.travel(-2, "")
	p.expect("#findings details[open]", "^$")

	// The problem is past the first page.
	p.visit(ofRow)
	p.expect("#findings details[open]", "log-agent.*secret-read")
	p.expectInView("#findings details[open] summary")
	p.click("#findings details[open] summary", "")
	p.until(`location.hash === ""`)

	p.visit("#severity=low")
	p.click(".fixes a", "Is cluster-admin")
	p.expect("#findings details[open]", "shop-backup")
	p.travel(-1, "#severity=low")
}

func TestAPathHasAnAddressAndShowsItsSteps(t *testing.T) {
	p := open(t, "-f", shop(t), "-f", deployers(t, 30))
	p.do(chromedp.EmulateViewport(1280, 640))
	p.click(".vertex.rest", "more")
	for _, user := range []string{"dev-00", "dev-15"} {
		p.click(".vertex", user)
		p.expect(".walk h3", "How user:"+user)
		p.expectInView(".walk")
		p.expectInView(".vertex[aria-pressed=true]")
	}
	p.reload()
	p.expect(".walk h3", "How user:dev-15")
	p.expectInView(".walk")
	p.travel(-1, "#path=user:dev-00")
	p.expect(".walk h3", "How user:dev-00")

	p.do(chromedp.EmulateViewport(500, 640))
	p.visit("#pathsSearch=dev&namespace=logging")
	p.click(`.reach a[href="#path=group:shop-developers"]`, "")
	p.expect(".walk h3", "How group:shop-developers")
	p.expectInView(".walk")
}

func TestADamagedAddress(t *testing.T) {
	p := open(t, "-f", shop(t))
	for _, fragment := range []string{
		"#finding=gone&path=user:gone&subject=user:gone&namespace=gone&rule=gone",
		"#severity=high,,severe&common=2&kind=__proto__&constructor=1&%E0%A4%A=%&=&&<img>",
	} {
		p.visit(fragment)
		p.expect("#ignored", "^This report does not have (finding=gone.*rule=gone|severity=.*<img>), so")
		p.expect("#findings output", "^5 problems")
		p.expect(".walk h3", "^How ")
		p.expect("#subject", "^$")
	}
	// What is still valid counts, also in an address that is edited by hand.
	evaluate[string](p, `location.hash = "rule=gone&severity=low&gaps"`)
	p.expect("#findings output", "^1 of 5 problems")
	p.expectInView("#gaps h2")
	p.click("#ignored button", "Close")
	p.expect("#ignored", "^$")
	p.until(`location.hash === "#severity=low"`)
}
