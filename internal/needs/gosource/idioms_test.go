package gosource_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/needs/gosource"
	"leastwise/internal/needs/launch"
	"leastwise/internal/needs/resolve"
	"leastwise/internal/rbac"
)

// idioms is the analysis of the programs in testdata/idioms, which several tests share.
var idioms = sync.OnceValues(func() (needs.Profile, error) {
	profile, err := gosource.Analyze(context.Background(), "testdata/idioms", gosource.Options{})
	return resolve.Alone(profile), err
})

func mustAnalyzeIdioms(t *testing.T) needs.Profile {
	t.Helper()
	profile, err := idioms()
	if err != nil {
		t.Fatal(err)
	}
	return profile
}

// The programs say in comments what each line needs, and what gap it leaves. Nothing else may be inferred.
func TestIdioms(t *testing.T) {
	t.Parallel()
	compareWithComments(t, mustAnalyzeIdioms(t))
}

func TestOldControllerRuntime(t *testing.T) {
	t.Parallel()
	profile, err := gosource.Analyze(t.Context(), "testdata/legacy", gosource.Options{})
	if err != nil {
		t.Fatal(err)
	}
	compareWithComments(t, resolve.Alone(profile))
}

func compareWithComments(t *testing.T, profile needs.Profile) {
	t.Helper()
	if len(profile.Programs) < 2 {
		t.Fatalf("found %d programs", len(profile.Programs))
	}
	for _, program := range profile.Programs {
		t.Run(program.Path, func(t *testing.T) {
			want, got := claims(t, program.Dir+"/main.go"), findings(profile, program.Path)
			for _, claim := range want {
				if !slices.Contains(got, claim) {
					t.Errorf("not inferred: %s", claim)
				}
			}
			for _, finding := range got {
				if !slices.Contains(want, finding) {
					t.Errorf("wrongly inferred: %s", finding)
				}
			}
		})
	}
}

// claims reads comments such as "// needs: get,list pods in shop; list nodes // gap: get *.*".
func claims(t *testing.T, file string) []string {
	t.Helper()
	source, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for i, line := range strings.Split(string(source), "\n") {
		for _, comment := range strings.Split(line, " // ")[1:] {
			label, items, _ := strings.Cut(strings.TrimSpace(comment), ": ")
			for item := range strings.SplitSeq(strings.TrimSuffix(items, "nothing"), "; ") {
				if verbs, rest, ok := strings.Cut(item, " "); ok {
					for verb := range strings.SplitSeq(verbs, ",") {
						all = append(all, fmt.Sprintf("line %d %s: %s %s", i+1, label, verb, rest))
					}
				}
			}
		}
	}
	return all
}

func findings(profile needs.Profile, program string) []string {
	var all []string
	for _, n := range profile.Needs {
		text := spell(n.Permission)
		if n.Conditional() {
			text += " when " + n.WhenText()
		}
		for _, e := range n.Evidence {
			if n.Program == program {
				all = append(all, fmt.Sprintf("line %d needs: %s", e.Line, text))
			}
		}
	}
	for _, gap := range profile.Gaps {
		for _, p := range gap.Concerns {
			if gap.Program == program && isAboutTheCode(gap) {
				all = append(all, fmt.Sprintf("line %d gap: %s", gap.Line, spell(p)))
			}
		}
		if gap.Unreadable {
			all = append(all, gap.Message)
		}
	}
	return all
}

// isAboutTheCode leaves out the gaps that follow from the needs, whatever the code looks like. The
// package resolve tests those.
func isAboutTheCode(gap diag.Gap) bool {
	return gap.Kind != diag.GapServerCheck && gap.Only == "" && (gap.Kind != diag.GapUnknownScope || len(gap.Assumptions) == 0)
}

func spell(p rbac.Permission) string {
	return strings.NewReplacer(" cluster-wide", "", "one namespace known at run time", "?").Replace(p.String())
}

func TestAppliersAndImpersonators(t *testing.T) {
	t.Parallel()
	for _, program := range mustAnalyzeIdioms(t).Programs {
		if want := program.Path == "idioms/dynamic"; program.Applier != want {
			t.Errorf("%s: Applier is %t", program.Path, program.Applier)
		}
		if want := program.Path == "idioms/identities"; program.Impersonates != want {
			t.Errorf("%s: Impersonates is %t", program.Path, program.Impersonates)
		}
	}
}

func needFor(t *testing.T, program, permission string) needs.Need {
	t.Helper()
	found := mustAnalyzeIdioms(t).Needs
	i := slices.IndexFunc(found, func(n needs.Need) bool { return n.Program == program && spell(n.Permission) == permission })
	if i < 0 {
		t.Fatalf("%s does not need %s", program, permission)
	}
	return found[i]
}

func TestEvidence(t *testing.T) {
	t.Parallel()
	cached := needFor(t, "idioms/confined", "list configmaps").Evidence[0]
	if cached.File != "testdata/idioms/confined/main.go" || cached.Reason != "cached Get" || !strings.Contains(cached.Unlock, "DisableFor") {
		t.Errorf("a cached Get has the evidence %+v", cached)
	}
	if live := needFor(t, "idioms/confined", "list pods").Evidence[0]; live.Unlock != "" {
		t.Errorf("a live List is blamed on the cache: %s", live.Unlock)
	}
	if first := needFor(t, "idioms/manager", "watch deployments.apps").Evidence[0]; first.Reason != "Owns" {
		t.Errorf("the first evidence of a watch is %q, not the call that asks for it", first.Reason)
	}
	path := needFor(t, "idioms/manager", "create deployments.apps").Evidence[0].Path
	if last := path[len(path)-1]; last.Function != "controllerutil.CreateOrUpdate" || !strings.HasPrefix(last.File, "sigs.k8s.io/controller-runtime@v") {
		t.Errorf("the path into a library ends at %+v", last)
	}
}

func TestArgumentsChooseTheScope(t *testing.T) {
	t.Parallel()
	profile := mustAnalyzeIdioms(t)
	program := profile.Programs[slices.IndexFunc(profile.Programs, func(p needs.Program) bool { return p.Path == "idioms/namespaced" })]
	for argument, want := range map[string]string{"--all-namespaces": "list pods", "--all-namespaces=false": "list pods in shop"} {
		run := resolve.Run{Launch: launch.ForTest("ops", []string{argument}, map[string]string{"POD_NAMESPACE": "shop"}), Deployed: true}
		var got []string
		for _, n := range resolve.Program(program, profile.RequestsOf(program), run).Needs {
			if n.Permission.Verb == "list" {
				got = append(got, spell(n.Permission))
			}
		}
		if !slices.Equal(got, []string{want}) {
			t.Errorf("with %s it needs %q, want %q", argument, got, want)
		}
	}
}

func TestEscalateStandsInForWhatARoleGrants(t *testing.T) {
	t.Parallel()
	escalate := rbac.NewSet(rbac.Permission{Verb: "escalate", Group: "rbac.authorization.k8s.io", Resource: "roles"})
	if !needFor(t, "idioms/roles", "get endpoints in shop").MetBy(escalate) {
		t.Error("escalate does not meet a need that comes only from a role's rules")
	}
	if needFor(t, "idioms/roles", "create roles.rbac.authorization.k8s.io in shop").MetBy(escalate) {
		t.Error("escalate meets the need to create the role")
	}
}

func TestAnUnknownKindCannotEscapeItsCache(t *testing.T) {
	t.Parallel()
	gaps := mustAnalyzeIdioms(t).Gaps
	gap := gaps[slices.IndexFunc(gaps, func(gap diag.Gap) bool { return gap.Program == "idioms/confined" })]
	if want := []rbac.Permission{{Verb: "list", Resource: "secrets"}, {Verb: "watch", Resource: "secrets"}}; !slices.Equal(gap.Except, want) {
		t.Errorf("the gap leaves out %v", gap.Except)
	}
}
