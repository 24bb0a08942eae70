package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"slices"
	"time"
)

const mib = 1 << 20

// command is a process to measure.
type command struct {
	label string
	args  []string
	env   []string
	// dir is its working directory, if that is not this process's.
	dir string
	// stdin, if set, writes the process's standard input.
	stdin func(io.Writer) error
	// stdout, if set, receives its output. Otherwise that goes to the null device.
	stdout io.Writer
	// statuses are the exit statuses that are answers, besides 0.
	statuses []int
	// once is for a command whose second run would differ from its first.
	once bool
	// isPeer lets it run out of time, and the timeout then counts as its time.
	isPeer bool
}

// figures are one run's. CPU and memory include the processes that it waited for.
type figures struct {
	seconds, cpuSeconds, mib float64
	timedOut                 bool
}

// measure prints and returns the figures of the run with the median time.
func (b *bench) measure(ctx context.Context, c command) (figures, error) {
	const longRunSeconds = 20
	var runs []figures
	for len(runs) == 0 || len(runs) < b.runs && !c.once && runs[0].seconds < longRunSeconds {
		run, err := b.measureOnce(ctx, c)
		if err != nil {
			return figures{}, fmt.Errorf("%s: %w", c.label, err)
		}
		runs = append(runs, run)
	}
	slices.SortFunc(runs, func(a, b figures) int { return cmp.Compare(a.seconds, b.seconds) })
	median, note := runs[len(runs)/2], ""
	if median.timedOut {
		note = "  stopped with no answer"
	}
	fmt.Printf("  %-60s %7.3f s %7.2f s %8.0f MiB%s\n", c.label, median.seconds, median.cpuSeconds, median.mib, note)
	return median, nil
}

func (b *bench) measureOnce(ctx context.Context, c command) (figures, error) {
	limited, cancel := context.WithTimeout(ctx, b.timeout)
	defer cancel()
	var stderr bytes.Buffer
	process := exec.CommandContext(limited, c.args[0], c.args[1:]...)
	process.Env, process.Stdout, process.Stderr = append(os.Environ(), c.env...), c.stdout, &stderr
	process.Dir = c.dir
	if c.stdin != nil {
		reader, writer := io.Pipe()
		defer reader.Close()
		go func() { writer.CloseWithError(c.stdin(writer)) }()
		process.Stdin = reader
	}
	start := time.Now()
	err := process.Run()
	seconds, state := time.Since(start).Seconds(), process.ProcessState
	timedOut := c.isPeer && limited.Err() != nil && ctx.Err() == nil
	if state == nil || err != nil && !timedOut && !slices.Contains(c.statuses, state.ExitCode()) {
		return figures{}, fmt.Errorf("%w\n%s", err, stderr.Bytes())
	}
	return figures{seconds, (state.UserTime() + state.SystemTime()).Seconds(), float64(peakMemory(state)) / mib, timedOut}, nil
}

// atMost and atLeast print a figure beside its goal.
func (b *bench) atMost(what string, figure, goal float64) {
	b.reportGoal(figure <= goal, "%s: %.6g, goal at most %g", what, round(figure), goal)
}

func (b *bench) atLeast(what string, figure, goal float64) {
	b.reportGoal(figure >= goal, "%s: %.7g, goal at least %g", what, round(figure), goal)
}

func (b *bench) reportGoal(met bool, format string, args ...any) {
	verdict := "met   "
	if !met {
		verdict, b.missed = "MISSED", true
	}
	fmt.Printf("  %s %s\n", verdict, fmt.Sprintf(format, args...))
}

// round keeps two decimals of a small figure, and none of a large one.
func round(figure float64) float64 {
	if figure >= 100 {
		return math.Round(figure)
	}
	return math.Round(figure*100) / 100
}
