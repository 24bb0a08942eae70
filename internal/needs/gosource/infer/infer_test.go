package infer

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/gosource/flow"
	"leastwise/internal/needs/gosource/model"
	"leastwise/internal/needs/gosource/program"
	"leastwise/internal/needs/symbol"
	"leastwise/internal/snapshot"
)

// describe says all that a request holds about where it goes and when.
func describe(r needs.Request) string {
	when := func(c symbol.Condition) string {
		return strings.Join(lists.Map(c, func(term symbol.Term) string {
			return strings.Join(lists.Map(term, func(test symbol.Test) string {
				return fmt.Sprintf(" if %s%s%q", test.Value, map[bool]string{false: "=", true: "!="}[test.Not], test.Is)
			}), "")
		}), " or")
	}
	choices := func(label string, all []needs.Choice) string {
		return strings.Join(lists.Map(all, func(c needs.Choice) string { return label + c.Value.String() + when(c.When) }), "")
	}
	text := r.Verb + " " + r.Permission().Target() + choices(" in ", r.Namespaces) + choices(" named ", r.Names) + when(r.When)
	if r.Doubt != nil {
		text += " (" + string(r.Doubt.Kind) + ")"
	}
	return text
}

// The program in testdata has a client library of its own. Comments list the requests of each line.
func TestRequests(t *testing.T) {
	models, err := model.Load("testdata/models.yaml")
	if err != nil {
		t.Fatal(err)
	}
	workspace, err := program.Load(t.Context(), "testdata", program.Config{Models: models, Progress: func(string) {}})
	if err != nil {
		t.Fatal(err)
	}
	m, err := flow.Run(t.Context(), workspace, workspace.Mains[0], models)
	if err != nil {
		t.Fatal(err)
	}
	result, err := Program(t.Context(), m, "lab", snapshot.DefaultCatalog(0))
	if err != nil {
		t.Fatal(err)
	}
	byLine := map[int][]string{}
	for _, r := range result.Requests {
		for _, e := range r.Evidence {
			byLine[e.Line] = append(byLine[e.Line], describe(r))
		}
	}
	for _, gap := range result.Gaps {
		byLine[gap.Line] = append(byLine[gap.Line], string(gap.Kind))
	}
	source, err := os.ReadFile("testdata/main.go")
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(string(source), "\n") {
		_, want, _ := strings.Cut(line, " // asks ")
		if got := strings.Join(slices.Sorted(slices.Values(byLine[i+1])), "; "); got != want {
			t.Errorf("line %d:\ngot  %s\nwant %s", i+1, got, want)
		}
	}
}

func TestPlurals(t *testing.T) {
	for kind, want := range map[string]string{
		"Widget": "widgets", "Policy": "policies", "Gateway": "gateways", "Ingress": "ingresses", "Prometheus": "prometheuses", "Endpoints": "endpoints", "Mesh": "meshes",
	} {
		if got := plural(kind); got != want {
			t.Errorf("%s: got %s, want %s", kind, got, want)
		}
	}
}
