// Package workload matches analysed programs to the containers that run them.
package workload

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// binder gives each program the account that runs it.
type binder struct {
	snapshot   *snapshot.Snapshot
	evidence   needs.Profile
	chosen     []rbac.Subject
	containers []Container

	parts    []needs.Profile
	warnings []diag.Warning
}

// Bind returns the evidence with a subject on every program. Of a module's programs, those that no
// workload runs are left out, as long as one is run.
func Bind(s *snapshot.Snapshot, evidence needs.Profile, chosen []rbac.Subject) (needs.Profile, []diag.Warning, error) {
	b := &binder{snapshot: s, evidence: evidence, chosen: chosen, parts: []needs.Profile{evidence.WithoutPrograms()}}
	if len(evidence.Programs) > 0 {
		b.containers = containersOf(s.Workloads)
	}
	for _, programs := range byModuleAndSubject(evidence.Programs) {
		if !programs[0].Subject.IsZero() {
			for _, program := range b.runAsGiven(programs) {
				b.parts = append(b.parts, b.evidence.Assign(program, program.Subject))
			}
		} else if err := b.match(programs); err != nil {
			return needs.Profile{}, nil, err
		}
	}
	return needs.Merge(b.parts...), b.warnings, nil
}

// Choose returns, of the programs in each source, those that Bind would not leave out, so that the
// others need no analysis. The programs of one source may be in several modules.
func Choose(s *snapshot.Snapshot, sources [][]needs.Program, chosen []rbac.Subject) ([][]needs.Program, []diag.Warning) {
	b := &binder{snapshot: s, chosen: chosen, containers: containersOf(s.Workloads)}
	kept := lists.Map(sources, func(programs []needs.Program) []needs.Program {
		if !programs[0].Subject.IsZero() {
			return b.runAsGiven(programs)
		}
		run := lists.Filter(programs, func(p needs.Program) bool { return len(running(p, programs, b.containers)) > 0 })
		if len(run) == 0 {
			return programs
		}
		b.leaveOut(programs, run)
		isWanted := func(p needs.Program) bool {
			return slices.ContainsFunc(accountsOf(running(p, programs, b.containers)), func(account rbac.Subject) bool { return !b.unwanted(account) })
		}
		if wanted := lists.Filter(run, isWanted); len(wanted) > 0 {
			return wanted
		}
		return run
	})
	return kept, b.warnings
}

func byModuleAndSubject(programs []needs.Program) [][]needs.Program {
	var groups [][]needs.Program
	for _, program := range programs {
		i := slices.IndexFunc(groups, func(group []needs.Program) bool {
			return group[0].Subject == program.Subject && cmp.Or(group[0].Module, group[0].Path) == cmp.Or(program.Module, program.Path)
		})
		if i < 0 {
			groups = append(groups, []needs.Program{program})
		} else {
			groups[i] = append(groups[i], program)
		}
	}
	return groups
}

// runAsGiven takes programs that the user gave to one subject. It drops some of them only if the
// others account for every container that runs as the subject.
func (b *binder) runAsGiven(programs []needs.Program) []needs.Program {
	subject := programs[0].Subject
	containers := containersOf(b.snapshot.TopWorkloadsAs(subject))
	run := slices.DeleteFunc(slices.Clone(programs), func(p needs.Program) bool { return len(running(p, programs, containers)) == 0 })
	if len(run) > 0 && len(Place(b.snapshot, subject, run).Others) == 0 {
		b.leaveOut(programs, run)
		return run
	}
	return programs
}

func (b *binder) match(programs []needs.Program) error {
	var matched []needs.Program
	for _, program := range programs {
		found := running(program, b.evidence.Programs, b.containers)
		if len(found) == 0 {
			continue
		}
		accounts := accountsOf(found)
		if wanted := slices.DeleteFunc(slices.Clone(accounts), b.unwanted); len(wanted) > 0 {
			accounts = wanted
		}
		if len(accounts) > 1 && len(b.chosen) == 0 && countPrograms(found) > 1 {
			return b.ask(program, found, "%s may run as more than one account", program.Path)
		}
		for _, account := range accounts {
			b.parts = append(b.parts, b.evidence.Assign(program, account))
		}
		matched = append(matched, program)
	}
	if len(matched) == 0 {
		return b.fallBack(programs)
	}
	b.leaveOut(programs, matched)
	return nil
}

func (b *binder) unwanted(subject rbac.Subject) bool { return !slices.Contains(b.chosen, subject) }

// fallBack settles programs that no workload is named after, if there is only one way to.
func (b *binder) fallBack(programs []needs.Program) error {
	accounts := b.chosen
	if len(accounts) == 0 {
		accounts = b.candidates()
	}
	if len(accounts) != 1 || len(programs) != len(b.evidence.Programs) {
		return b.ask(programs[0], b.containers, "cannot tell which account runs %s: no workload's image or command is named after it", programs[0].Path)
	}
	if main := slices.DeleteFunc(slices.Clone(programs), func(p needs.Program) bool { return !isMainProgram(p, nameOf(p)) }); len(main) > 0 {
		b.leaveOut(programs, main)
		programs = main
	}
	for _, program := range programs {
		part := b.evidence.Assign(program, accounts[0])
		if len(b.chosen) == 0 {
			part.Gaps = append(part.Gaps, diag.GapAssumption.New(diag.Position{},
				"Leastwise assumes that %s runs as %s, the only candidate in the input", program.Path, accounts[0]).
				WithRemedy("if it runs as another account, say so with --source SUBJECT=DIR").About(accounts[0], program.Path))
		}
		b.parts = append(b.parts, part)
	}
	return nil
}

// candidates are the accounts that workloads run as or, without workloads, that the input binds.
func (b *binder) candidates() []rbac.Subject {
	accounts := accountsOf(b.containers)
	if len(accounts) > 0 {
		return accounts
	}
	for _, binding := range b.snapshot.Bindings {
		for _, bound := range binding.Subjects {
			if !bound.Default && bound.Subject.Kind == rbac.KindServiceAccount {
				accounts = append(accounts, bound.Subject)
			}
		}
	}
	slices.SortFunc(accounts, rbac.Subject.Compare)
	return slices.Compact(accounts)
}

func accountsOf(containers []Container) []rbac.Subject {
	accounts := make([]rbac.Subject, len(containers))
	for i, c := range containers {
		accounts[i] = c.Workload.Subject()
	}
	slices.SortFunc(accounts, rbac.Subject.Compare)
	return slices.Compact(accounts)
}

func (b *binder) leaveOut(programs, kept []needs.Program) {
	var paths []string
	for _, program := range programs {
		if !slices.ContainsFunc(kept, func(p needs.Program) bool { return p.Path == program.Path }) {
			paths = append(paths, program.Path)
		}
	}
	if len(paths) > 0 {
		b.warnings = append(b.warnings, diag.Warnf(diag.Position{},
			"left out %s: no workload is named after it (add with --source SUBJECT=DIR)", words.Few(paths, 3)))
	}
}

// ask is the error that lists the accounts that a program might run as.
func (b *binder) ask(program needs.Program, containers []Container, format string, args ...any) error {
	const limit = 20
	accounts := accountsOf(containers)
	if len(accounts) == 0 {
		accounts = b.candidates()
	}
	var remedy strings.Builder
	remedy.WriteString("say which with --source SUBJECT=DIR")
	if program.Dir == "" {
		remedy.WriteString(" when saving the needs, or with --subject")
	}
	if len(accounts) > 0 {
		remedy.WriteString("; the candidates are:")
	}
	for _, account := range accounts[:min(len(accounts), limit)] {
		fmt.Fprintf(&remedy, "\n  %s", account)
		if i := slices.IndexFunc(containers, func(c Container) bool { return c.Workload.Subject() == account }); i >= 0 {
			fmt.Fprintf(&remedy, "  (%s, image %s)", containers[i].Workload.Title(), containers[i].Image)
		}
	}
	if len(accounts) > limit {
		fmt.Fprintf(&remedy, "\n  and %d more", len(accounts)-limit)
	}
	return diag.Errorf(diag.Position{}, format, args...).WithRemedy("%s", remedy.String())
}
