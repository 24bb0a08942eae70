package cli

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"leastwise/internal/diag"
	"leastwise/internal/report"
	"leastwise/internal/report/sheet"
	"leastwise/internal/report/text"
)

// The formats that every command with a view has.
const (
	formatTable    = "table"
	formatJSON     = "json"
	formatMarkdown = "markdown"
)

// formatFlag is the value of -o. It refuses an unknown format before any work is done.
type formatFlag struct {
	name    string
	allowed []string
}

func (f *formatFlag) String() string { return f.name }

func (f *formatFlag) Type() string { return "FORMAT" }

func (f *formatFlag) Set(name string) error {
	if !slices.Contains(f.allowed, name) {
		return fmt.Errorf("choose one of %s", strings.Join(f.allowed, ", "))
	}
	f.name = name
	return nil
}

// outputFlags choose how a result is shown.
type outputFlags struct {
	format    formatFlag
	all       bool
	allowGaps bool
	stamp     bool
}

// register adds the flags, with any formats beyond table, json and markdown.
func (f *outputFlags) register(cmd *cobra.Command, extraFormats ...string) {
	f.format = formatFlag{formatTable, append([]string{formatTable, formatJSON, formatMarkdown}, extraFormats...)}
	cmd.Flags().VarP(&f.format, "output", "o", "one of "+strings.Join(f.format.allowed, ", "))
	cmd.Flags().BoolVar(&f.all, "all", false, "show all results, not only the most important (JSON always has all results)")
	cmd.Flags().BoolVar(&f.allowGaps, "allow-gaps", false, "do not exit 3 when some input could not be read and might change the result")
	cmd.Flags().BoolVar(&f.stamp, "stamp", false, "add the time to the result; without it, the same input gives the same bytes")
	complete(cmd, "output", f.format.allowed...)
}

// result is what a command found.
type result struct {
	document report.Document
	// view builds the page for table and markdown. The document's gaps and input are added to it.
	view func() *text.Page
	// sheet builds the rows for csv, if the command has that format.
	sheet func() sheet.Table
	// writers hold the command's extra formats, each of which shows the gaps in its own way.
	writers map[string]func(io.Writer) error
}

// emit prints a result, with its warnings on standard error, and sets the exit status.
func (inv *invocation) emit(flags *outputFlags, r result) error {
	header := r.document.Head()
	if header.Input = inv.read; flags.stamp {
		header.CreatedAt = time.Now().UTC().Truncate(time.Second)
	}
	inv.warn(header.Warnings, flags.all)
	inv.setStatus(header.Outcome, flags.allowGaps)
	page := func() *text.Page {
		page := r.view()
		text.Ending(page, header, flags.all)
		return page
	}
	writers := map[string]func(io.Writer) error{
		formatTable:    func(w io.Writer) error { return inv.terminal().Write(w, page()) },
		formatMarkdown: func(w io.Writer) error { return text.WriteMarkdown(w, page()) },
		formatCSV: func(w io.Writer) error {
			inv.tellGaps(header.Gaps)
			return r.sheet().Write(w, header)
		},
		formatJSON: func(w io.Writer) error { return text.WriteJSON(w, r.document) },
	}
	if !flags.all {
		writers[formatMarkdown] = func(w io.Writer) error {
			ending := &text.Page{}
			text.Ending(ending, header, false)
			return text.WriteComment(w, r.view(), ending)
		}
	}
	maps.Copy(writers, r.writers)
	if err := writers[flags.format.name](inv.Out); err != nil {
		return fmt.Errorf("writing the result: %w", err)
	}
	return nil
}

func (inv *invocation) setStatus(outcome report.Outcome, allowGaps bool) {
	switch {
	case outcome.Incomplete && !allowGaps:
		inv.status = exitIncomplete
	case outcome.Act:
		inv.status = exitAct
	}
}

func (inv *invocation) warn(warnings []diag.Warning, all bool) {
	const most = 20
	for i, warning := range warnings {
		if i == most && !all {
			inv.tell(fmt.Sprintf("warning: %d more warnings; --all or -o json lists them", len(warnings)-i))
			break
		}
		inv.tell("warning: " + warning.String())
	}
}

// tellGaps lists gaps on standard error, for a format that has no place for them.
func (inv *invocation) tellGaps(gaps []diag.Gap) {
	for _, gap := range gaps {
		inv.tell("gap: " + diag.Warning{Message: gap.Message, Position: gap.Position}.String())
	}
}

func asTerminal(stream any) (*os.File, bool) {
	file, ok := stream.(*os.File)
	return file, ok && term.IsTerminal(int(file.Fd()))
}

// terminal fits the page to standard output, with colour only if that is a terminal.
func (inv *invocation) terminal() text.Terminal {
	file, ok := asTerminal(inv.Out)
	if !ok {
		return text.Terminal{Width: text.DefaultWidth}
	}
	const narrowest, widest = 60, 120
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil || width == 0 {
		width = text.DefaultWidth
	}
	return text.Terminal{
		Width:  min(max(width, narrowest), widest),
		Colour: inv.getenv("NO_COLOR") == "" && inv.getenv("TERM") != "dumb",
	}
}
