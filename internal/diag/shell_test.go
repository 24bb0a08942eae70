package diag

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"leastwise/internal/test/testenv"
)

func TestShellWordIsOneArgument(t *testing.T) {
	names := []string{"", "two words", "$(echo a)`echo b`;c", `it's "so" \`, "a\nb\x1b[2J", "{a,b}", "\u202ea", "\U000e0041", "é", "\xffa",
		"it's !!", "\t'!!", "\t\\\"\\'", "\x01f"}
	for c := rune(1); c < 128; c++ {
		names = append(names, string(c), string(c)+"a", "a"+string(c)+"b")
	}
	// History expansion is on where a user pastes.
	script := "set -o history -o histexpand\n"
	for _, name := range names {
		word := ShellWord(name)
		if strings.ContainsFunc(word, func(r rune) bool { return r < ' ' || r == 0x7f || r == '\u202e' }) {
			t.Errorf("%q holds a control character", word)
		}
		script += `printf '%s\0' ` + word + "\n"
	}
	bash := exec.Command(testenv.Program(t, "bash"))
	bash.Dir, bash.Stdin, bash.Env = t.TempDir(), strings.NewReader(script), append(os.Environ(), "LC_ALL=C.UTF-8", "HISTFILE=")
	output, err := bash.CombinedOutput()
	got := strings.Split(string(output), "\x00")
	if err != nil || len(got) != len(names)+1 {
		t.Fatalf("%d names became %q (%v)", len(names), got, err)
	}
	for i, name := range names {
		if got[i] != name {
			t.Errorf("%q, quoted as %s, reached the command as %q", name, ShellWord(name), got[i])
		}
	}
}

func TestShellWordStaysReadable(t *testing.T) {
	for name, want := range map[string]string{"sa:shop/ci": "sa:shop/ci", "a@b.example": "a@b.example", "sa:shop/*": "'sa:shop/*'", "a\x00": `'a\x00'`} {
		if got := ShellWord(name); got != want {
			t.Errorf("%q is quoted as %s, want %s", name, got, want)
		}
	}
}
