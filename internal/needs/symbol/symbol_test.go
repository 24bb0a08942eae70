package symbol

import (
	"fmt"
	"strings"
	"testing"

	"leastwise/internal/needs/launch"
)

func flag(name string, form Form, byDefault *Expr) *Expr {
	return &Expr{Op: Flag, Text: name, Form: form, Of: []*Expr{byDefault}}
}

func call(name string, operands ...*Expr) *Expr { return &Expr{Op: Call, Text: name, Of: operands} }

func each(list *Expr) *Expr { return &Expr{Op: Each, Of: []*Expr{list}} }

func TestTexts(t *testing.T) {
	tenant, team := flag("tenant", "", Constant("shop")), &Expr{Op: Variable, Text: "TEAM"}
	for _, test := range []struct {
		value           *Expr
		arguments, want string
	}{
		{tenant, "", `["shop"]`},
		{tenant, "--tenant=a --tenant billing", `["billing"]`},
		{tenant, "--tenant=", `[""]`},
		{flag("tenant", "", team), "", `["Blue"]`},
		{flag("tenant", "", &Expr{Op: Unknown}), "", "unknown"},
		{flag("all", Boolean, Constant("false")), "--all", `["true"]`},
		{each(flag("in", Separated, &Expr{Op: List})), "--in=b,a --in=c", `["a" "b" "c"]`},
		{each(flag("in", Repeated, &Expr{Op: List})), "--in=b,a", `["b,a"]`},
		{each(flag("in", Separated, &Expr{Op: List})), "", `[]`},
		{each(flag("in", Separated, &Expr{Op: List})), `--in="a,b"`, "unknown"},
		{call(Concatenate, call("strings.ToLower", team), Constant("-jobs")), "", `["blue-jobs"]`},
		{&Expr{Op: Index, Text: "1", Of: []*Expr{call("strings.Split", tenant, Constant("/"))}}, "--tenant=a/b", `["b"]`},
		{&Expr{Op: Index, Text: "1", Of: []*Expr{{Op: Arguments}}}, "serve", `["serve"]`},
		{&Expr{Op: OwnNamespace}, "", `["ops"]`},
		{&Expr{Op: Defined, Text: "OTHER"}, "", `["false"]`},
		{call("example.com/a.Mystery", tenant), "", "unknown"},
		{&Expr{Op: "an operation of a later version"}, "", "unknown"},
		{&Expr{Op: Setting, Text: "Namespace"}, "", "unknown"},
		{&Expr{Op: Gate, Text: "Fast", Of: []*Expr{Constant("false")}}, "--feature-gates=Fast=true", "unknown"},
	} {
		texts, known := Settings{Launch: launch.ForTest("ops", strings.Fields(test.arguments), map[string]string{"TEAM": "Blue"})}.Texts(test.value)
		if got := map[bool]string{true: fmt.Sprintf("%q", texts), false: "unknown"}[known]; got != test.want {
			t.Errorf("%s with %q: got %s, want %s", test.value, test.arguments, got, test.want)
		}
	}
}

func TestADefaultIsOnlyAGuessWithoutAWorkload(t *testing.T) {
	for _, value := range []*Expr{flag("tenant", "", Constant("shop")), {Op: Variable, Text: "TEAM"}, {Op: Defined, Text: "TEAM"}} {
		if _, known := (Settings{}).Texts(value); known {
			t.Errorf("%s is known", value)
		}
		if texts, known := (Settings{UseDefaults: true}).Texts(value); !known || len(texts) != 1 {
			t.Errorf("%s has the guesses %q", value, texts)
		}
	}
}

func TestTooManyValuesAreUnknown(t *testing.T) {
	element := each(flag("in", Separated, &Expr{Op: List}))
	settings := Settings{Launch: launch.ForTest("ops", []string{"--in=" + strings.Repeat("a,", 16) + "b"}, nil)}
	if texts, known := settings.Texts(call(Concatenate, element, element)); known {
		t.Errorf("got %q", texts)
	}
}
