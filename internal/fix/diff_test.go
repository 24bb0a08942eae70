package fix_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"leastwise/internal/test/testenv"
)

func TestTheDiffAppliesAndShowsNoOtherObject(t *testing.T) {
	const neighbour = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: S3CR3T}\ndata: {password: S3CR3T}\n"
	programs := [][]string{{testenv.Program(t, "git"), "apply", "-p0"}, {testenv.Program(t, "patch"), "-p0", "--fuzz=0", "--binary"}}
	applied := 0
	for _, c := range readCases(t) {
		inputs := []string{c.input}
		if strings.HasPrefix(c.input, "apiVersion") {
			crowded := neighbour + "---\n" + strings.ReplaceAll(c.input, "\n---\n", "\n---\n"+neighbour+"---\n") + "---\n" + neighbour
			inputs = append(inputs, crowded, strings.ReplaceAll(crowded, "\n", "\r\n"), strings.TrimSuffix(c.input, "\n"))
		}
		for _, input := range inputs {
			edited := run(t, input, c.goals, c.only).Edited[0]
			diff := must(edited.Diff("rbac.yaml"))(t)
			if strings.Contains(diff, "S3CR3T") {
				t.Errorf("%s: the diff shows another object:\n%s", c.path, diff)
			}
			if diff == "" || strings.Contains(diff, "(its RBAC, as YAML)") {
				continue
			}
			for _, words := range programs {
				path := filepath.Join(t.TempDir(), "rbac.yaml")
				if err := os.WriteFile(path, []byte(input), 0o600); err != nil {
					t.Fatal(err)
				}
				command := exec.CommandContext(t.Context(), words[0], words[1:]...)
				command.Dir, command.Stdin = filepath.Dir(path), strings.NewReader(diff)
				output, err := command.CombinedOutput()
				if got, _ := os.ReadFile(path); err != nil || string(got) != string(edited.Text) {
					t.Errorf("%s: %s gives another text: %v\n%s\n%s", c.path, words[0], err, output, diff)
				}
				applied++
			}
		}
	}
	if applied == 0 {
		t.Error("no diff was a patch")
	}
}
