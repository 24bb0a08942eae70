// Command bench measures Leastwise as a whole process, beside any peers that it is pointed at.
// It makes its own inputs. docs/performance.md describes the cases and the environment variables.
//
//	go run ./bench [-runs N] [-timeout DURATION] [CASE...]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// benchCase is a group of measurements that are compared with each other.
type benchCase struct {
	name string
	run  func(*bench, context.Context) error
}

var cases = []benchCase{
	{"can", (*bench).can},
	{"small", (*bench).small},
	{"large", (*bench).large},
	{"shapes", (*bench).shapes},
	{"yaml", (*bench).yamlList},
	{"reviews", (*bench).reviews},
	{"audit-log", (*bench).auditLog},
	{"subjects", (*bench).subjects},
	{"source", (*bench).source},
	{"operators", (*bench).operators},
	{"fleet", (*bench).fleet},
	{"gitops", (*bench).gitOps},
	{"live", (*bench).live},
}

// bench is one run of the command.
type bench struct {
	runs    int
	timeout time.Duration
	// leastwise is the binary. Scratch is removed at the end; inputs is kept if it was given.
	leastwise, scratch, inputs string
	missed                     bool
}

func main() {
	b := &bench{}
	flag.IntVar(&b.runs, "runs", 3, "how often to run a command that takes under 20 s; the median counts")
	flag.DurationVar(&b.timeout, "timeout", 5*time.Minute, "how long one command may take")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := b.run(ctx, flag.Args())
	stop()
	switch {
	case err != nil:
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	case b.missed:
		os.Exit(1)
	}
}

func (b *bench) run(ctx context.Context, names []string) (err error) {
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	b.scratch, err = os.MkdirTemp("", "leastwise-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()
	if err := b.prepare(ctx); err != nil {
		return err
	}
	fmt.Printf("%s/%s, %d cores, %s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	for _, c := range chosen {
		fmt.Printf("\n%-62s %9s %9s %12s\n", c.name, "time", "CPU", "peak memory")
		if err := c.run(b, ctx); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	return nil
}

func choose(names []string) ([]benchCase, error) {
	var known []string
	for _, c := range cases {
		known = append(known, c.name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%q is not a case: choose from %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(cases), func(c benchCase) bool { return len(names) > 0 && !slices.Contains(names, c.name) }), nil
}

// prepare finds a place for the inputs and builds the binary, unless either is given.
func (b *bench) prepare(ctx context.Context) error {
	b.inputs = os.Getenv("LEASTWISE_BENCH_INPUTS")
	if b.inputs == "" {
		b.inputs = b.scratch
	}
	if err := os.MkdirAll(b.inputs, 0o750); err != nil {
		return err
	}
	b.leastwise = os.Getenv("LEASTWISE_BINARY")
	if b.leastwise != "" {
		return nil
	}
	b.leastwise = filepath.Join(b.scratch, "leastwise")
	if output, err := exec.CommandContext(ctx, "go", "build", "-o", b.leastwise, "leastwise/cmd/leastwise").CombinedOutput(); err != nil {
		return fmt.Errorf("building: %w\n%s", err, output)
	}
	return nil
}

// input returns the path of an input, and makes it if it is not there. It appears only when whole.
func (b *bench) input(name string, write func(path string) error) (string, error) {
	path := filepath.Join(b.inputs, name)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if err := write(path + ".partial"); err != nil {
		return "", err
	}
	return path, os.Rename(path+".partial", path)
}

// optionalEnv returns an environment variable's value, and says what is left out if it has none.
func optionalEnv(variable, what string) (string, bool) {
	value := os.Getenv(variable)
	if value == "" {
		fmt.Printf("  skipped: %s, since %s is not set\n", what, variable)
	}
	return value, value != ""
}
