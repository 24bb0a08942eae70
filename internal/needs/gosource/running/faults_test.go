package running

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/cli"
	"leastwise/internal/lists"
	"leastwise/internal/needs/assume"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

const faults = "../testdata/faults"

func leastwise(t *testing.T, stdin string, args ...string) (out string, status int) {
	t.Helper()
	var stdout, stderr strings.Builder
	status = cli.Run(t.Context(), slices.Concat([]string{"leastwise"}, args, []string{"--no-config"}), os.Environ(),
		cli.Streams{In: strings.NewReader(stdin), Out: &stdout, Err: &stderr})
	if status > 1 {
		t.Fatalf("%v exited with status %d:\n%s", args, status, &stderr)
	}
	return stdout.String(), status
}

func decode[T any](t *testing.T, text string) (document T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	return document
}

// savedByProgram analyses a module once, and returns a file of saved needs for each of its programs.
func savedByProgram(t *testing.T, module string) map[string]string {
	t.Helper()
	out, _ := leastwise(t, "", "needs", "--source", filepath.Join(faults, module), "-o", "json")
	type record = map[string]any
	saved := decode[struct{ Programs, Requests, Needs, Gaps []record }](t, out)
	files := map[string]string{}
	for _, program := range saved.Programs {
		own := func(records []record) []record {
			return slices.DeleteFunc(append([]record{}, records...), func(r record) bool { return r["program"] != program["path"] })
		}
		text, err := json.Marshal(record{"schemaVersion": 1, "programs": []record{program},
			"requests": own(saved.Requests), "needs": own(saved.Needs), "gaps": own(saved.Gaps)})
		name := path.Base(program["path"].(string))
		files[name] = filepath.Join(t.TempDir(), name+".json")
		if err != nil || os.WriteFile(files[name], text, 0o600) != nil {
			t.Fatalf("cannot save the needs of %s", name)
		}
	}
	return files
}

// expectation is a program's expected.json.
type expectation struct {
	Subject   string
	MustAllow []rbac.Permission
	// MustRefuse are granted, and fix must remove them.
	MustRefuse []rbac.Permission
	// Missing is all that check must report, with the conditions. Without it, nothing may be certain.
	Missing []string
}

func expectationOf(t *testing.T, dir string) expectation {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	if err != nil {
		t.Fatal(err)
	}
	return decode[expectation](t, string(text))
}

// wrongAfterFix returns the requests in a program's expected.json that its fixed role decides wrongly.
func wrongAfterFix(t *testing.T, dir, saved string, flags ...string) []string {
	t.Helper()
	expected := expectationOf(t, dir)
	fixed, _ := leastwise(t, "", slices.Concat([]string{"fix", "-f", filepath.Join(dir, "role.yaml"), "--needs", saved, "--subject", expected.Subject, "-o", "yaml"}, flags)...)
	shown, _ := leastwise(t, fixed, "show", expected.Subject, "-f", "-", "--all", "-o", "json")
	granted := rbac.NewSet(decode[struct{ Permissions []rbac.Permission }](t, shown).Permissions...)
	refused := lists.Filter(expected.MustAllow, func(p rbac.Permission) bool { return !granted.Contains(p) })
	return lists.Map(append(refused, lists.Filter(expected.MustRefuse, granted.Contains)...), rbac.Permission.String)
}

func TestAwkwardProgramsLoseNothing(t *testing.T) {
	t.Parallel()
	saved := savedByProgram(t, "programs")
	if len(saved) < 60 {
		t.Fatalf("found only %d programs", len(saved))
	}
	for name, file := range saved {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(faults, "programs", name)
			if wrong := wrongAfterFix(t, dir, file); len(wrong) > 0 {
				t.Errorf("fix is wrong about %s", strings.Join(wrong, "; "))
			}
			out, status := leastwise(t, "", "check", "-f", filepath.Join(dir, "role.yaml"), "--needs", file, "-o", "json")
			missing := lists.Map(decode[report.Check](t, out).Missing, func(m report.Missing) string {
				return strings.TrimSuffix(m.Permission().String()+" when "+m.When, " when ")
			})
			if want := expectationOf(t, dir).Missing; want == nil && status != 0 || want != nil && !slices.Equal(slices.Sorted(slices.Values(missing)), slices.Sorted(slices.Values(want))) {
				t.Errorf("check exits with status %d, and finds missing:\n%s", status, strings.Join(missing, "\n"))
			}
		})
	}
	// An assumption that no program breaks would be no guess, and one that changes nothing would be no offer.
	for _, a := range assume.Table() {
		if name := path.Base(a.Sample); a.Sample != "" && len(wrongAfterFix(t, filepath.Join(faults, a.Sample), saved[name], "--assume", a.ID)) == 0 {
			t.Errorf("%s loses nothing under the assumption %s", name, a.ID)
		}
	}
}

func TestLibraryCallsNeedTheirWholeRoles(t *testing.T) {
	t.Parallel()
	saved := savedByProgram(t, "libraries")
	if len(saved) < 17 {
		t.Fatalf("found only %d programs", len(saved))
	}
	for name, file := range saved {
		t.Run(name, func(t *testing.T) {
			out, status := leastwise(t, "", "check", "-f", filepath.Join(faults, "libraries", name, "rbac.yaml"), "--needs", file, "--subject", "sa:shop/app", "-o", "json")
			checked := decode[report.Check](t, out)
			confined := slices.DeleteFunc(checked.TooWide.All(), func(p report.CheckedPermission) bool {
				return slices.ContainsFunc(p.Keep, func(kept rbac.Permission) bool { return kept.Scope == p.Permission().Scope })
			})
			for _, p := range slices.Concat(checked.Unused.All(), confined) {
				t.Errorf("%s is unused or too wide", p.Permission())
			}
			if status != 0 {
				t.Errorf("check exits with status %d, and %v is missing", status, checked.Missing)
			}
		})
	}
}

func TestAnOldCobraIsNoEndlessLoop(t *testing.T) {
	t.Parallel()
	out, _ := leastwise(t, "", "needs", "--source", filepath.Join(faults, "old-cobra"), "-o", "json")
	if found := decode[struct{ Programs, Needs, Gaps []any }](t, out); len(found.Programs) != 1 || len(found.Needs)+len(found.Gaps) > 0 {
		t.Errorf("got %s", out)
	}
}

func TestAMetricsServerThatIsOffSendsNoReviews(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(faults, "metrics-off")
	if out, status := leastwise(t, "", "check", "-f", filepath.Join(dir, "rbac.yaml"), "--source", dir); status != 0 {
		t.Errorf("check is certain of a denial:\n%s", out)
	}
}
