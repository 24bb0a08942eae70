package html_test

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"leastwise/internal/cli"
	"leastwise/internal/test/testenv"
)

// patience is long because a loaded machine is slow to start a browser. A passing test never waits it out.
const patience = 2 * time.Minute

// page is a report open in Chromium. A console message or a request for anything else fails the test.
type page struct {
	t   *testing.T
	ctx context.Context
	// address is the file's, and size is its size in bytes.
	address string
	size    int
}

func startBrowser(t *testing.T) context.Context {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Program(t, "chromium", "chromium-browser", "google-chrome")), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// Chromium does not start as root with its sandbox on.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		// No name resolves, so neither the browser nor a faulty page can reach anything.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	ctx, stopWaiting := context.WithTimeout(context.Background(), patience)
	ctx, stopAllocator := chromedp.NewExecAllocator(ctx, options...)
	ctx, stopBrowser := chromedp.NewContext(ctx)
	t.Cleanup(func() {
		stopBrowser()
		stopAllocator()
		stopWaiting()
	})
	return ctx
}

// open audits with these arguments and opens the report.
func open(t *testing.T, args ...string) *page {
	t.Helper()
	p := &page{t: t, ctx: startBrowser(t)}
	var report, errs bytes.Buffer
	if status := cli.Run(t.Context(), append([]string{"leastwise", "audit", "-o", "html"}, args...), nil, cli.Streams{Out: &report, Err: &errs}); status != 0 {
		t.Fatalf("audit exited %d: %s", status, &errs)
	}
	file := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(file, report.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	address := (&url.URL{Scheme: "file", Path: filepath.ToSlash(file)}).String()
	p.address, p.size = address, report.Len()
	p.watch(address)
	p.do(chromedp.Navigate(address))
	p.expect("h1", "cluster")
	return p
}

// watch fails the test, at its end, for each console message and each request but that for the file.
func (p *page) watch(address string) {
	var lock sync.Mutex
	var faults []string
	loaded := false
	err := chromedp.Listen(p.ctx, func(event any) {
		lock.Lock()
		defer lock.Unlock()
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			loaded = loaded || event.Request.URL == address
			if event.Request.URL != address && event.Request.URL != "data:," {
				faults = append(faults, "a request for "+event.Request.URL)
			}
		case *runtime.EventExceptionThrown:
			faults = append(faults, (&chromedp.ExceptionError{ExceptionDetails: event.ExceptionDetails}).Error())
		case *runtime.EventConsoleAPICalled:
			faults = append(faults, fmt.Sprint("a call of console.", event.Type))
		case *log.EventEntryAdded:
			faults = append(faults, event.Entry.Text)
		}
	})
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() {
		lock.Lock()
		defer lock.Unlock()
		if !loaded {
			p.t.Error("the request for the file itself was not seen, so no other would have been")
		}
		for _, fault := range faults {
			p.t.Errorf("the page caused %s", fault)
		}
	})
}

func (p *page) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, actions...); err != nil {
		p.t.Fatal(err)
	}
}

func evaluate[T any](p *page, format string, args ...any) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
	if err != nil {
		p.t.Fatalf("%s: %v", fmt.Sprintf(format, args...), err)
	}
	return value
}

// text joins the visible text of all that a selector finds.
func (p *page) text(selector string) string {
	p.t.Helper()
	return evaluate[string](p, `[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.innerText).join("\n")`, selector)
}

func (p *page) count(selector string) int {
	p.t.Helper()
	return evaluate[int](p, `document.querySelectorAll(%q).length`, selector)
}

// expect waits for the text of what a selector finds to match a pattern.
func (p *page) expect(selector, pattern string) {
	p.t.Helper()
	matches := regexp.MustCompile("(?s)" + pattern).MatchString
	for deadline := time.Now().Add(patience / 8); !matches(p.text(selector)); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("%s does not match %q:\n%s", selector, pattern, p.text(selector))
		}
	}
}

// await waits for an element to be shown.
func (p *page) await(selector, words string) {
	p.t.Helper()
	p.until(`[...document.querySelectorAll(%q)].find(e => (e.innerText + e.title).includes(%q))?.getClientRects().length > 0`, selector, words)
}

// click clicks, with the mouse, the first element that a selector finds whose text or label holds the words.
func (p *page) click(selector, words string) {
	p.t.Helper()
	p.await(selector, words)
	at := evaluate[[]float64](p, `(() => {
		const element = [...document.querySelectorAll(%q)].find(e => (e.innerText + e.title).includes(%q));
		element.scrollIntoView({block: "center"});
		const box = element.getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2];
	})()`, selector, words)
	p.do(chromedp.MouseClickXY(at[0], at[1]))
}

// search types over what a section's search box holds.
func (p *page) search(section, words string) {
	p.t.Helper()
	p.await(section+" input[type=search]", "")
	evaluate[bool](p, `(input => (input.focus(), input.select(), true))(document.querySelector(%q))`, section+" input[type=search]")
	p.press("\b" + words)
}

func (p *page) press(keys ...string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(strings.Join(keys, "")))
}

// choose picks a menu's choice by its label.
func (p *page) choose(name, label string) {
	p.t.Helper()
	const pick = `(menu => {
		menu.selectedIndex = [...menu.options].findIndex(option => option.text === %q);
		menu.dispatchEvent(new Event("change"));
		return menu.selectedIndex >= 0 && menu.checkVisibility();
	})(document.querySelector("select[name=%s]"))`
	if !evaluate[bool](p, pick, label, name) {
		p.t.Fatalf("the menu %s does not offer %q", name, label)
	}
}

// until waits for an expression to be true.
func (p *page) until(format string, args ...any) {
	p.t.Helper()
	for deadline := time.Now().Add(patience / 8); !evaluate[bool](p, format, args...); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("at %q, this is false: %s", evaluate[string](p, "location.hash"), fmt.Sprintf(format, args...))
		}
	}
}

// expectInView waits for an element to be whole in the window, with nothing over it.
func (p *page) expectInView(selector string) {
	p.t.Helper()
	p.until(`(element => {
		const box = element?.getBoundingClientRect();
		return !!box && [box.top + 2, box.bottom - 2].every(y => element.contains(document.elementFromPoint(box.x + box.width / 2, y)));
	})([...document.querySelectorAll(%q)].at(-1))`, selector)
}

// visit loads the report anew, at a fragment.
func (p *page) visit(fragment string) {
	p.t.Helper()
	p.do(chromedp.Navigate("about:blank"), chromedp.Navigate(p.address+fragment))
	p.expect("h1", "cluster-admin")
}

func (p *page) reload() {
	p.t.Helper()
	p.do(chromedp.Reload())
	p.expect("h1", "cluster-admin")
}

// travel moves through the history, and waits for the fragment that is expected there.
func (p *page) travel(steps int, fragment string) {
	p.t.Helper()
	evaluate[bool](p, "history.go(%d), true", steps)
	p.until("location.hash === %q", fragment)
}
