package workload

import (
	_ "embed"
	"path"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation"

	"leastwise/internal/embedded"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/launch"
	"leastwise/internal/needs/resolve"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

//go:embed companions.yaml
var companionTable []byte

// companion is a well-known image whose needs are known without its source.
type companion struct {
	Images []string    `yaml:"images"`
	Needs  []rbac.Rule `yaml:"needs"`
}

var companions = sync.OnceValue(func() []companion {
	return embedded.Table[companion]("companions.yaml", companionTable)
})

func (c Container) companion() (companion, bool) {
	for _, known := range companions() {
		if slices.Contains(known.Images, path.Base(c.repository())) {
			return known, true
		}
	}
	return companion{}, false
}

// KnownNeeds returns what a companion needs.
func (c Container) KnownNeeds() []rbac.Rule {
	known, _ := c.companion()
	return known.Needs
}

// Account says what runs as one service account.
type Account struct {
	// runs holds each program's containers, by import path.
	runs map[string][]Container
	// Companions run well-known images.
	Companions []Container
	// Others hold the account's token and run something that was not analysed.
	Others []Container
}

// Place finds the containers that run each of an account's programs.
func Place(s *snapshot.Snapshot, account rbac.Subject, programs []needs.Program) Account {
	a := Account{runs: map[string][]Container{}}
	containers := containersOf(s.TopWorkloadsAs(account))
	var known []Container
	var unplaced []needs.Program
	for _, program := range programs {
		found := running(program, programs, containers)
		if known = append(known, found...); len(found) == 0 {
			unplaced = append(unplaced, program)
		}
		a.runs[program.Path] = found
	}
	for _, c := range containers {
		if _, isCompanion := c.companion(); isCompanion {
			a.Companions = append(a.Companions, c)
		} else if !slices.ContainsFunc(known, c.sameProgram) {
			a.Others = append(a.Others, c)
		}
	}
	// Programs that were said to run as the account must be the containers that are left over.
	if len(unplaced) >= countPrograms(a.Others) {
		for _, program := range unplaced {
			a.runs[program.Path] = a.Others
		}
		a.Others = nil
	}
	a.Others = slices.DeleteFunc(a.Others, func(c Container) bool { return !s.MountsToken(c.Workload) })
	return a
}

func countPrograms(containers []Container) int {
	var distinct []Container
	for _, c := range containers {
		if !slices.ContainsFunc(distinct, c.sameProgram) {
			distinct = append(distinct, c)
		}
	}
	return len(distinct)
}

// Runs returns each way in which a program is started. There is always one.
func (a Account) Runs(s *snapshot.Snapshot, program needs.Program) []resolve.Run {
	runs := lists.Map(a.runs[program.Path], func(c Container) resolve.Run {
		return resolve.Run{Launch: launch.Of(s, c.Workload, c.Container), Deployed: true, Workload: c.Workload.Position, Snapshot: s}
	})
	switch {
	case len(runs) > 0:
		return runs
	case program.Subject.Kind == rbac.KindServiceAccount:
		return []resolve.Run{{Launch: launch.OfAccount(program.Subject.Namespace, program.Subject.Name), Snapshot: s}}
	default:
		return []resolve.Run{{Snapshot: s}}
	}
}

// Settle returns a need of an old analysis as it stands for each container that runs its program.
func (a Account) Settle(n needs.Need) []needs.Need {
	containers := a.runs[n.Program]
	if len(containers) == 0 {
		return []needs.Need{n.Settle(nil, nil)}
	}
	settled := make([]needs.Need, len(containers))
	for i, c := range containers {
		if settled[i] = n; c.Partial {
			settled[i] = withUnknownNamespaces(n)
		}
		settled[i] = settled[i].Settle(c.arguments(), c.Namespaces)
	}
	return settled
}

// withUnknownNamespaces returns n for a workload whose variables were not kept: one that holds a
// namespace may well be set.
func withUnknownNamespaces(n needs.Need) needs.Need {
	n.When = slices.Clone(n.When)
	for i, c := range n.When {
		if c.Kind == needs.OnEnvironment && strings.Contains(c.Name, "NAMESPACE") {
			n.When[i].Default = false
		}
	}
	return n
}

// IsPartial reports whether the program runs with variables that were not kept.
func (a Account) IsPartial(program string) bool {
	return slices.ContainsFunc(a.runs[program], func(c Container) bool { return c.Partial })
}

// Namespaces returns those that the program's flags and environment name. An empty value, which
// commonly means all of them, is returned as "".
func (a Account) Namespaces(program string) []string {
	var values, namespaces []string
	for _, c := range a.runs[program] {
		for _, flag := range needs.ParseFlags(c.arguments()) {
			if strings.Contains(strings.ToLower(flag.Name), "namespace") && flag.Value != "true" && flag.Value != "false" {
				values = append(values, flag.Value)
			}
		}
		for _, value := range c.Namespaces {
			values = append(values, value)
		}
	}
	for _, value := range values {
		for name := range strings.SplitSeq(value, ",") {
			if name = strings.TrimSpace(name); value == "" || len(validation.IsDNS1123Label(name)) == 0 {
				namespaces = append(namespaces, name)
			}
		}
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}
