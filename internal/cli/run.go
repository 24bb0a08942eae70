// Package cli reads the command line, wires the other packages together and chooses the exit status.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"leastwise/internal/config"
	"leastwise/internal/diag"
	"leastwise/internal/report"
	"leastwise/internal/report/text"
)

// The exit statuses, which are the same in every format.
const (
	exitClean      = 0
	exitAct        = 1 // no, or something to act on
	exitFailed     = 2
	exitIncomplete = 3
)

// interruptGrace is how long an interrupted command gets to undo a write that is under way.
const interruptGrace = time.Second

// Streams are a process's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// invocation is one run of the program.
type invocation struct {
	Streams
	env []string
	// program is how the user calls it: "leastwise" or "kubectl leastwise".
	program string
	// config is the configuration file, or the zero Config without one.
	config config.Config
	// read names what the command has read so far.
	read   report.Input
	status int
}

// Run runs a command line, whose first word is the program's name, and returns the exit status.
func Run(ctx context.Context, args, env []string, streams Streams) int {
	inv := &invocation{Streams: streams, env: env, program: programName(args[0])}
	root := newRoot(inv)
	root.SetArgs(append(impliedArguments(args[0]), args[1:]...))

	done := make(chan error, 1)
	go func() { done <- root.ExecuteContext(ctx) }()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		select {
		case err = <-done:
		case <-time.After(interruptGrace):
			err = ctx.Err()
		}
	}
	if err == nil {
		return inv.status
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	inv.printError(err)
	return exitFailed
}

func (inv *invocation) printError(err error) {
	lines := strings.Split(strings.TrimSpace(err.Error()), "\n")
	if located, ok := errors.AsType[*diag.Error](err); ok && located.Remedy != "" {
		lines = append(lines, strings.Split(located.Remedy, "\n")...)
	}
	prefix := "leastwise: "
	for _, line := range lines {
		inv.tell(prefix + line)
		prefix = "  "
	}
}

// tell writes one line to standard error, with control characters escaped. A failure to write cannot be
// reported.
func (inv *invocation) tell(line string) {
	_, _ = fmt.Fprintln(inv.Err, text.Printable(line))
}

func (inv *invocation) getenv(name string) string {
	for _, entry := range slices.Backward(inv.env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
