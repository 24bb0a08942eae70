package running

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/cli"
	"leastwise/internal/test/programs"
	"leastwise/internal/test/testenv"
)

var (
	count = flag.Int("programs", 0, "run this many programs with consecutive seeds, in place of the quick set")
	seed  = flag.Uint("seed", 1, "the first seed for -programs")
	keep  = flag.String("keep", "", "keep every program in this `folder`")
	wide  = flag.Bool("wide", false, "run the programs under their wide roles, without fix")
)

const (
	quickCount = 60
	// The least percentages that make fix useful.
	leastRemoved  = 90
	leastConfined = 80
	// fewestMeasured is the size below which a percentage says nothing.
	fewestMeasured = 50
)

func chosenPrograms() []*programs.Program {
	if *count == 0 {
		return programs.Covering(quickCount)
	}
	var chosen []*programs.Program
	for i := range *count {
		chosen = append(chosen, programs.Generate(int(*seed)+i))
	}
	return chosen
}

func runFix(t *testing.T, flags ...string) (string, error) {
	var out, complaints strings.Builder
	args := append([]string{"leastwise", "fix", "--no-config"}, flags...)
	if status := cli.Run(t.Context(), args, os.Environ(), cli.Streams{In: strings.NewReader(""), Out: &out, Err: &complaints}); status != 0 {
		return "", fmt.Errorf("fix exited with status %d:\n%s", status, &complaints)
	}
	return out.String(), nil
}

func TestProgramsRunUnderTheirFixedRoles(t *testing.T) {
	judge := programs.Judge{
		Libraries: filepath.Join(testenv.Root(t), "internal", "needs", "gosource", "testdata", "idioms"),
		Keep:      *keep,
	}
	if *wide {
		judge.Run(t, chosenPrograms())
		return
	}
	judge.Fix = func(manifests, module string) (string, error) {
		return runFix(t, "-f", manifests, "--source", module, "-o", "yaml")
	}
	score := judge.Run(t, chosenPrograms())

	t.Logf("by part:\n%s", score.Table())
	t.Logf("broken: %v programs", score.Broken)
	t.Logf("removed: %.1f%% of %d permissions on resources that a program never names", score.Unremoved.Good(), score.Unremoved.Of)
	t.Logf("confined: %.1f%% of %d operations whose namespace can be known", score.Unconfined.Good(), score.Unconfined.Of)
	if score.Broken.Of < fewestMeasured {
		return
	}
	if score.Unremoved.Good() < leastRemoved {
		t.Errorf("fix must remove at least %d%%", leastRemoved)
	}
	if score.Unconfined.Good() < leastConfined {
		t.Errorf("fix must confine at least %d%%", leastConfined)
	}
}

func TestQuickSetUsesEveryPart(t *testing.T) {
	var used []string
	for _, p := range programs.Covering(quickCount) {
		used = append(used, p.AllParts()...)
	}
	for _, part := range programs.Parts() {
		if !slices.Contains(used, part) {
			t.Errorf("no program of the quick set has %s", part)
		}
	}
}
