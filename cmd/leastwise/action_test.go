package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"leastwise/internal/test/testenv"
)

type actionStep struct {
	ID, Run string
	Env     map[string]string
}

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []actionStep }
}

func readAction(t *testing.T) action {
	t.Helper()
	var a action
	if err := yaml.Unmarshal(readFile(t, filepath.Join(testenv.Root(t), "action.yml")), &a); err != nil {
		t.Fatal(err)
	}
	return a
}

// run does what the runner does with the action's last step, in a folder, and returns the log.
func (a action) run(t *testing.T, dir string, with map[string]string) (log string, status int) {
	t.Helper()
	step := a.Runs.Steps[len(a.Runs.Steps)-1]
	cmd := exec.CommandContext(t.Context(), "bash", "-e", "-c", step.Run)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GITHUB_ACTION_PATH="+testenv.Root(t), "RUNNER_TEMP="+dir, "KUBECONFIG="+noCluster(t),
		"GITHUB_OUTPUT="+filepath.Join(dir, "outputs"), "GITHUB_STEP_SUMMARY="+filepath.Join(dir, "summary"), "LEASTWISE=leastwise")
	for variable, expression := range step.Env {
		if match := regexp.MustCompile(`^\$\{\{ inputs\.(\S+) }}$`).FindStringSubmatch(expression); match != nil {
			value, given := with[match[1]]
			if !given {
				value = a.Inputs[match[1]].Default
			}
			cmd.Env = append(cmd.Env, variable+"="+value)
		}
	}
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return string(output), cmd.ProcessState.ExitCode()
}

func TestActionPastesNothingIntoAShell(t *testing.T) {
	for _, step := range readAction(t).Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("an expression is pasted into the script %q; pass it in env", step.Run)
		}
	}
}

func TestActionGates(t *testing.T) {
	const file = "shop $(touch pwned) *.yaml"
	for name, c := range map[string]struct {
		with   map[string]string
		status int
		// holds gives a text that each file must hold.
		holds map[string]string
	}{
		"a finding fails, with every report written": {
			map[string]string{"files": "\n  " + file + "\r\n", "sarif-file": "out.sarif", "html-file": "out.html"}, 1,
			map[string]string{"out.sarif": `"ruleId": "cluster-admin"`, "out.html": "sa:shop/backup", "summary": "`shop-backup`", "outputs": "status=1\n"},
		},
		"a baseline passes":       {map[string]string{"files": file, "baseline": "old.json"}, 0, map[string]string{"summary": "Passed"}},
		"so does a base":          {map[string]string{"files": file, "base": file}, 0, map[string]string{"summary": "The change"}},
		"arguments are passed on": {map[string]string{"files": file, "args": "--only\ndead-rule"}, 0, map[string]string{"summary": "dead-rule"}},
		"diff":                    {map[string]string{"command": "diff", "args": file + "\n" + file}, 0, nil},
		"a missing file":          {map[string]string{"files": "absent.yaml"}, 2, map[string]string{"outputs": "status=2\n"}},
		"an unwritable report":    {map[string]string{"files": file, "fail-on": "never", "sarif-file": "absent/out.sarif"}, 2, nil},
		"another command":         {map[string]string{"command": "fix", "files": file}, 2, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			writeFile(t, filepath.Join(dir, file), readFile(t, filepath.Join(testenv.Root(t), "examples", "shop.yaml")))
			if baseline := c.with["baseline"]; baseline != "" {
				readAction(t).run(t, dir, map[string]string{"files": file, "fail-on": "never", "json-file": baseline})
			}
			if log, status := readAction(t).run(t, dir, c.with); status != c.status {
				t.Fatalf("exit status %d, want %d:\n%s", status, c.status, log)
			}
			for path, want := range c.holds {
				if got := string(readFile(t, filepath.Join(dir, path))); !strings.Contains(got, want) {
					t.Errorf("%s lacks %q:\n%.2000s", path, want, got)
				}
			}
			if _, err := os.Stat(filepath.Join(dir, "pwned")); err == nil {
				t.Error("a file's name was run as a command")
			}
		})
	}
}

func gitInit(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if output, err := exec.CommandContext(t.Context(), testenv.Program(t, "git"), "init", "--quiet", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return dir
}

func TestActionGivesSARIFPathsFromTheTopOfTheRepository(t *testing.T) {
	dir := filepath.Join(gitInit(t), "apps", "shop")
	writeFile(t, filepath.Join(dir, "rbac.yaml"), readFile(t, filepath.Join(testenv.Root(t), "examples", "shop.yaml")))
	log, _ := readAction(t).run(t, dir, map[string]string{"files": "rbac.yaml", "sarif-file": "out.sarif"})
	if got := string(readFile(t, filepath.Join(dir, "out.sarif"))); !strings.Contains(got, `"apps/shop/rbac.yaml"`) || strings.Contains(got, `"rbac.yaml"`) {
		t.Errorf("%s\n%.2000s", log, got)
	}
}

func TestActionIdentifiesItsSourceWhereverThatIs(t *testing.T) {
	digest := func(dir, code string) string {
		for name, text := range map[string]string{"go.mod": "a", "go.sum": "b", "cmd/a b.go": "c", "internal/a.go": code} {
			writeFile(t, filepath.Join(dir, name), []byte(text))
		}
		outputs := filepath.Join(t.TempDir(), "outputs")
		cmd := exec.CommandContext(t.Context(), "bash", "-eo", "pipefail", "-c", readAction(t).Runs.Steps[0].Run)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GITHUB_OUTPUT="+outputs)
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return string(readFile(t, outputs))
	}
	vendored := filepath.Join(gitInit(t), "tools", "leastwise")
	if alone, same, changed := digest(t.TempDir(), "d"), digest(vendored, "d"), digest(vendored, "e"); same != alone || changed == alone {
		t.Errorf("alone %s, in a subfolder %s, changed %s", alone, same, changed)
	}
}

func TestPreCommitHookFailsOnAFinding(t *testing.T) {
	root := testenv.Root(t)
	var hooks []struct {
		Entry string
		Args  []string
	}
	if err := yaml.Unmarshal(readFile(t, filepath.Join(root, ".pre-commit-hooks.yaml")), &hooks); err != nil {
		t.Fatal(err)
	}
	words := append(strings.Fields(hooks[0].Entry), hooks[0].Args...)
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "KUBECONFIG="+noCluster(t))
	writeFile(t, filepath.Join(cmd.Dir, "shop.yaml"), readFile(t, filepath.Join(root, "examples", "shop.yaml")))
	if output, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), "shop-backup") {
		t.Errorf("%v, want exit status 1 and the finding:\n%s", err, output)
	}
}
