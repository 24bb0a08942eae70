package cli

import (
	"sync"
	"time"

	"github.com/briandowns/spinner"
	pretty "github.com/jedib0t/go-pretty/v6/text"

	"leastwise/internal/report/text"
)

// progress shows the latest message on standard error while that is a terminal, and nothing for
// work that ends at once. update is safe for concurrent use. Call stop before printing anything.
func (inv *invocation) progress() (update func(message string), stop func()) {
	file, ok := asTerminal(inv.Err)
	if !ok || inv.getenv("TERM") == "dumb" {
		return func(string) {}, func() {}
	}
	const frameTime, quietTime, mostColumns = 100 * time.Millisecond, 300 * time.Millisecond, 76
	wheel := spinner.New(spinner.CharSets[9], frameTime, spinner.WithWriterFile(file), spinner.WithHiddenCursor(false))
	started := make(chan struct{})
	timer := time.AfterFunc(quietTime, func() {
		wheel.Start()
		close(started)
	})
	update = func(message string) {
		wheel.Lock()
		defer wheel.Unlock()
		wheel.Suffix = " " + pretty.Snip(text.Printable(message), mostColumns, "…")
	}
	return update, sync.OnceFunc(func() {
		if !timer.Stop() {
			<-started
			wheel.Stop()
		}
	})
}
