package launch_test

import (
	"flag"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"leastwise/internal/needs/launch"
)

func TestFlags(t *testing.T) {
	text, boolean := launch.Flag{Name: "own-name", Short: "n"}, launch.Flag{Name: "own-name", Short: "n", Boolean: true}
	for _, c := range []struct {
		flag                      launch.Flag
		args, goes, posix, either string
	}{
		{text, `--other, x`, "", "", ""},
		{text, `--own-name=a=b, --on, --own-name, c, --own-name=`, "a=b|c|", "a=b|c|", "a=b|c|"},
		{text, `-own-name, a`, "a", "a|...", "a|..."},
		{text, `--own_name=a`, "a|...", "a|...", "a|..."},
		{text, `--own-name=a, serve`, "a", "a", "a"},
		{text, `serve, --own-name=a`, "a|...", "a", "a|..."},
		{text, `--other, x, --own-name=a`, "a|...", "a", "a|..."},
		{text, `--, --own-name=a`, "a|...", "a|...", "a|..."},
		{text, `--own-name, --other`, "?|...", "?|...", "?|..."},
		{text, `-n, a, -nb, -n=c`, "", "a|b|c", "a|b|c|..."},
		{text, `-vn, a`, "", "a|...", "a|..."},
		{text, `-v=n`, "", "", ""},
		{text, `"@flags"`, "", "...", "..."},
		{launch.Flag{Name: "v"}, `-v, "2", --v=3`, "2|3", "2|3|...", "2|3"},
		{launch.Flag{Name: "v"}, `-v2`, "2|...", "", "2|..."},

		{boolean, `--own-name, "false"`, "true", "true", "true"},
		{boolean, `--own-name=false`, "false", "false", "false"},
		{boolean, `--no-own-name`, "", "false|...", "false|..."},
		{boolean, `-nv`, "", "true", "true|..."},

		{text, `--own-name=$(S), --own-name, $(S)`, "?|?", "?|?", "?|?"},
		{text, `--other=$(S), --els$(S), "--other=${X}", x$(S)`, "", "", ""},
		{text, `--on, $(S)`, "...", "...", "..."},
		{text, `--own$(S)`, "...", "...", "..."},
		{text, `"--${X}=a"`, "...", "...", "..."},
		{text, `-v$(S)`, "", "...", "..."},
		{text, `-n$(S)`, "", "?|...", "?|..."},
		{text, `--own-name=$(UNSET)`, "?", "?", "?"},
	} {
		l := first(install(t, deployment(variables+"command: [/manager], args: ["+c.args+"]")))
		for syntax, want := range map[launch.Syntax]string{launch.Go: c.goes, launch.Posix: c.posix, "": c.either} {
			c.flag.Syntax = syntax
			if got := list(l.Flag(c.flag)); got != want {
				t.Errorf("%+v in %s: got %q, want %q", c.flag, c.args, got, want)
			}
		}
	}
}

// recorder is a flag's value that keeps what it is set to.
type recorder struct {
	boolean bool
	values  []launch.Value
}

func (r *recorder) String() string   { return "" }
func (r *recorder) Type() string     { return "recorder" }
func (r *recorder) IsBoolFlag() bool { return r.boolean }

func (r *recorder) Set(text string) error {
	r.values = append(r.values, launch.Value{Text: text, Known: true})
	return nil
}

// parseReally returns what a real parser gives the first of the flags, or false if it refuses the words.
func parseReally(random *rand.Rand, syntax launch.Syntax, flags []launch.Flag, words []string) ([]launch.Value, bool) {
	goFlags, posixFlags := flag.NewFlagSet("", flag.ContinueOnError), pflag.NewFlagSet("", pflag.ContinueOnError)
	goFlags.SetOutput(io.Discard)
	posixFlags.SetOutput(io.Discard)
	posixFlags.ParseErrorsAllowlist.UnknownFlags = random.IntN(2) == 0
	if random.IntN(2) == 0 {
		posixFlags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
			return pflag.NormalizedName(strings.ReplaceAll(name, "_", "-"))
		})
	}
	recorders := make([]recorder, len(flags))
	for i, f := range flags {
		recorders[i].boolean = f.Boolean
		goFlags.Var(&recorders[i], f.Name, "")
		if added := posixFlags.VarPF(&recorders[i], f.Name, f.Short, ""); f.Boolean {
			added.NoOptDefVal = "true"
		}
	}
	if syntax == launch.Posix {
		err := posixFlags.Parse(words)
		return recorders[0].values, err == nil
	}
	err := goFlags.Parse(words)
	if hasSubcommand := random.IntN(2) == 0; err == nil && hasSubcommand && goFlags.NArg() > 0 {
		err = goFlags.Parse(goFlags.Args()[1:])
	}
	return recorders[0].values, err == nil
}

func TestFlagsAreReadAsTheRealParsersDo(t *testing.T) {
	// The other flag that takes a value always comes with it, and that value has no dash.
	phrases := []string{
		"--own-name", "-own-name", "--own_name", "--own-name=a", "-own-name=b", "--own_name=c", "--own-name=", "--own-name d", "--own-names=e",
		"-n", "-n f", "-ng", "-n=h", "-n=", "-nb", "-bn", "-bn i", "-bnj", "-bn=k", "-nn", "-sn", "-s=n", "-s l", "-b", "-b=false",
		"--on", "-on", "--on=false", "--some m", "-some o", "--some=--own-name", "--", "-", "", "serve", "own-name",
	}
	random := rand.New(rand.NewPCG(1, 2))
	parsed, certain := 0, 0
	for range 40_000 {
		var words []string
		for range random.IntN(5) {
			words = append(words, strings.Split(phrases[random.IntN(len(phrases))], " ")...)
		}
		syntax := []launch.Syntax{launch.Go, launch.Posix}[random.IntN(2)]
		own := launch.Flag{Name: "own-name", Short: "n", Boolean: random.IntN(2) == 0, Syntax: []launch.Syntax{syntax, ""}[random.IntN(2)]}
		want, ok := parseReally(random, syntax, []launch.Flag{own, {Name: "on", Short: "b", Boolean: true}, {Name: "some", Short: "s"}}, words)
		if !ok {
			continue
		}
		parsed++
		got, complete := launch.ForTest("shop", words, nil).Flag(own)
		if complete {
			certain++
		}
		if complete && !slices.Equal(got, want) {
			t.Fatalf("%+v in %q: got %v, but the %s parser gives %v", own, words, got, syntax, want)
		}
	}
	if certain < parsed/2 {
		t.Errorf("only %d of %d answers were complete", certain, parsed)
	}
}
