package fix_test

import (
	"flag"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/access"
	"leastwise/internal/fix"
	"leastwise/internal/fix/narrow"
	"leastwise/internal/load"
	"leastwise/internal/rbac"
)

var seeds = flag.Uint64("seeds", 300, "how many random policies to fix")

// TestRandomFixes asks the authorizer about each request, so it does not rest on the algebra that the proof uses.
func TestRandomFixes(t *testing.T) {
	all, changed := requests(), 0
	for seed := range *seeds {
		g := generator{rand.New(rand.NewPCG(seed, 0))}
		text, goals := g.write(t, g.policy()), g.goals()
		var only narrow.Selection
		if g.oneIn(4) {
			only = narrow.Selection{{Resource: "secrets"}}
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			result := run(t, text, goals, only)
			if !result.Plan.IsEmpty() {
				changed++
			}
			for _, subject := range bound {
				for _, request := range all {
					if fault := judge(result, goals, only, subject, request); fault != "" {
						t.Fatalf("%s %s: %s\ngoals %v\n%s\n%s", subject, fault, request.Permission(), goals, text, describe(t, result))
					}
				}
			}
			fixed := must(result.YAML(t.Context()))(t)
			if again := run(t, fixed, goals, only); !again.Plan.IsEmpty() {
				t.Fatalf("a second fix changes more\ngoals %v\n%s\n%s\n%s", goals, text, describe(t, result), describe(t, again))
			}
			if seed%8 == 0 {
				must(result.Component(t.Context()))(t)
			}
		})
	}
	if !t.Failed() && changed > 1 && changed < int(*seeds)/2 {
		t.Errorf("only %d of %d policies had anything to fix", changed, *seeds)
	}
}

func judge(result *fix.Result, goals []narrow.Goal, only narrow.Selection, subject rbac.Subject, request rbac.Request) string {
	had, has := result.Before.Allowed(subject.User(), request), result.After.Allowed(subject.User(), request)
	i := slices.IndexFunc(goals, func(goal narrow.Goal) bool { return goal.Subject == subject })
	switch {
	case has && !had:
		return "gains"
	case i < 0 && had != has:
		return "is a bystander and loses"
	case i < 0 || !had:
		return ""
	case !has && goals[i].Keep.Contains(request.Permission()):
		return "needs and loses"
	case !has && len(only) > 0 && request.Resource != "secrets":
		return "loses, outside the selection,"
	case has && len(only) == 0 && isSurplus(result, goals[i], request):
		return "keeps for no reason"
	}
	return ""
}

func isSurplus(result *fix.Result, goal narrow.Goal, request rbac.Request) bool {
	variants := []rbac.Permission{request.Permission()}
	if request.Verb == "get" {
		variants = append(variants, request.Permission())
		variants[1].Verb = "list"
	}
	for p := range goal.Keep.All() {
		if p.Resource == "nodes" {
			p.Scope = rbac.ClusterWide // That is all that a need for nodes in a namespace can mean.
		}
		if slices.ContainsFunc(variants, p.Covers) {
			return false
		}
	}
	return slices.ContainsFunc(result.After.Authorize(goal.Subject.User(), request).Grants, func(grant access.Grant) bool {
		return grant.Bound.Subject == goal.Subject
	})
}

// FuzzFix edits any text that loads without complaint. It may be declined, but never be edited wrongly.
func FuzzFix(f *testing.F) {
	for _, c := range readCases(f) {
		f.Add(c.input, uint8(1))
	}
	f.Fuzz(func(t *testing.T, text string, salt uint8) {
		if _, err := load.Parse(load.Stream{Text: []byte(text)}); err != nil {
			return
		}
		input := inputOf(t, text)
		result, err := fix.Run(t.Context(), input, arbitraryGoals(input.Before, salt), nil)
		if err != nil {
			uneditable := strings.Contains(err.Error(), "as it is written") || strings.Contains(err.Error(), "convert it to UTF-8")
			if len(input.Before.Snapshot.Warnings) == 0 && !uneditable {
				t.Fatal(err)
			}
			return
		}
		must(result.Edited[0].Diff("rbac.yaml"))(t)
	})
}

// arbitraryGoals has each account that the text binds keep a third of what it has, some of it at home only.
func arbitraryGoals(a *access.Authorizer, salt uint8) []narrow.Goal {
	var goals []narrow.Goal
	for _, subject := range a.Subjects() {
		if subject.Kind != rbac.KindServiceAccount || subject.Namespace == "kube-system" {
			continue
		}
		var keep []rbac.Permission
		for p := range a.Permissions(subject.User()).All() {
			hash := fnv.New32()
			_, _ = fmt.Fprint(hash, salt, p)
			if hash.Sum32()%2 == 0 && p.URL == "" {
				p.Scope = rbac.InNamespace(subject.Namespace)
			}
			if hash.Sum32()%3 == 0 {
				keep = append(keep, p)
			}
		}
		goals = append(goals, narrow.Goal{Subject: subject, Keep: rbac.NewSet(keep...)})
	}
	return goals
}
