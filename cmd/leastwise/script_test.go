package main

import (
	"errors"
	"flag"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"leastwise/internal/test/testenv"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"leastwise": main})
}

// TestScripts runs testdata/script. There, $ROOT is the checkout.
func TestScripts(t *testing.T) {
	runScripts(t, "script", nil)
}

// TestCorpusScripts runs testdata/corpus, whose scripts also have the corpus as $CORPUS.
func TestCorpusScripts(t *testing.T) {
	runScripts(t, "corpus", map[string]string{"CORPUS": testenv.Corpus(t)})
}

func runScripts(t *testing.T, dir string, variables map[string]string) {
	t.Helper()
	root := testenv.Root(t)
	testscript.Run(t, testscript.Params{
		Dir:           filepath.Join("testdata", dir),
		UpdateScripts: *update,
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", root)
			for name, value := range variables {
				env.Setenv(name, value)
			}
			return nil
		},
	})
}

// exits runs a command and requires one exit status: exits 1 leastwise can ...
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS COMMAND [ARGUMENT...]")
	}
	status := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}
