package html_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"leastwise/internal/test/testenv"
)

// printed prints the page to a PDF, and returns its words with one space between them.
func (p *page) printed() string {
	p.t.Helper()
	command := exec.CommandContext(p.ctx, testenv.Program(p.t, "pdftotext"), "-layout", "-", "-")
	pdf, err := chromedp.Run(p.ctx, chromedp.PrintToPDF())
	if err != nil {
		p.t.Fatal(err)
	}
	command.Stdin = bytes.NewReader(pdf)
	text, err := command.Output()
	if err != nil {
		p.t.Fatal(err)
	}
	return strings.Join(strings.Fields(string(text)), " ")
}

func TestPrintingGivesEverything(t *testing.T) {
	const users = 20
	p := open(t, append(shopWithLog(t), "-f", deployers(t, users))...)
	p.click("#findings .chips button", "high")
	p.click("#findings summary b", "")
	p.click(".subjects a", "sa:shop/ci")
	const state = `JSON.stringify([location.hash, scrollY, document.activeElement.id, document.body.outerHTML])`
	before := evaluate[string](p, state)

	text := p.printed()
	if evaluate[string](p, state) != before {
		t.Error("printing changed the page")
	}
	_, rest, _ := strings.Cut(text, "Paths to cluster-admin")
	graph, findings, _ := strings.Cut(rest, fmt.Sprintf("Findings %d problems", users+5))
	for i := range users {
		if step := fmt.Sprintf("by RoleBinding shop/dev-%02d ", i); !strings.Contains(graph, step) {
			t.Errorf("the graph lacks %q", step)
		}
		if problem := fmt.Sprintf("RoleBinding shop/dev-%02[1]d, for user:dev-%02[1]d ", i); !strings.Contains(findings, problem) {
			t.Errorf("the findings lack %q", problem)
		}
	}
	// Each deployer has two findings, and the shop has seven that differ in more than their subject.
	if opened := strings.Count(findings, " Why "); opened != 2*users+7 {
		t.Errorf("%d findings are printed in full", opened)
	}
	if folded := regexp.MustCompile(`and \d+ more|Show \d+|Granted permissions`).FindString(rest); folded != "" {
		t.Errorf("the paper has %q", folded)
	}
	if !strings.Contains(text, "A log shows only what happened in its time window") {
		t.Error("the paper lacks the gap")
	}
}

func TestManyProblemsArePrintedBriefly(t *testing.T) {
	const users = 200
	text := open(t, "-f", shop(t), "-f", deployers(t, users)).printed()
	for i := range users {
		if line := fmt.Sprintf("workload-write: create, patch deployments.apps in shop. For user:dev-%02d.", i); !strings.Contains(text, line) {
			t.Fatalf("the paper lacks %q", line)
		}
	}
	if fixes := strings.Count(text, "Fix Bind a role that lists only what the subject uses"); fixes != 1 {
		t.Errorf("a rule's fix is printed %d times", fixes)
	}
}

// A headless browser prints as soon as the page has loaded, and the data of a large report is unpacked in the background.
func TestALargeReportIsReadyWhenItHasLoaded(t *testing.T) {
	p := open(t, "-f", shop(t), "-f", deployers(t, 1500))
	if !evaluate[bool](p, `document.getElementById("data").text.startsWith('"')`) {
		t.Fatal("the report is too small to be compressed")
	}
	const watch = `addEventListener("load", () => (window.readyAtLoad = !document.getElementById("plain")))`
	if _, err := chromedp.Call(p.ctx, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: watch}); err != nil {
		t.Fatal(err)
	}
	p.reload()
	p.until("window.readyAtLoad === true")
}
