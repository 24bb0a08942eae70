package check

import (
	_ "embed"
	"path"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

//go:embed companions.yaml
var companionTable []byte

// companion is a well-known image whose needs are known without its source.
type companion struct {
	Images []string    `json:"images"`
	Needs  []rbac.Rule `json:"needs"`
}

var companions = sync.OnceValue(func() []companion {
	var table []companion
	if err := yaml.UnmarshalStrict(companionTable, &table); err != nil {
		panic("embedded companions.yaml: " + err.Error())
	}
	return table
})

func (c container) companion() (companion, bool) {
	for _, known := range companions() {
		if slices.Contains(known.Images, path.Base(c.repository())) {
			return known, true
		}
	}
	return companion{}, false
}

// deployment says what runs as one account.
type deployment struct {
	// runs holds each program's containers, by import path.
	runs       map[string][]container
	companions []container
	// strangers hold the account's token and run something that was not analysed.
	strangers []container
}

func deploy(s *snapshot.Snapshot, account rbac.Subject, programs []needs.Program) deployment {
	d := deployment{runs: map[string][]container{}}
	containers := containersOf(s.TopWorkloadsAs(account))
	var known []container
	var unplaced []needs.Program
	for _, program := range programs {
		found := running(program, programs, containers)
		if known = append(known, found...); len(found) == 0 {
			unplaced = append(unplaced, program)
		}
		d.runs[program.Path] = found
	}
	for _, c := range containers {
		if _, isCompanion := c.companion(); isCompanion {
			d.companions = append(d.companions, c)
		} else if !slices.ContainsFunc(known, c.sameProgram) {
			d.strangers = append(d.strangers, c)
		}
	}
	// Programs that were said to run as the account must be the containers that are left over.
	if len(unplaced) >= countPrograms(d.strangers) {
		for _, program := range unplaced {
			d.runs[program.Path] = d.strangers
		}
		d.strangers = nil
	}
	d.strangers = slices.DeleteFunc(d.strangers, func(c container) bool { return !s.MountsToken(c.workload) })
	return d
}

func countPrograms(containers []container) int {
	var distinct []container
	for _, c := range containers {
		if !slices.ContainsFunc(distinct, c.sameProgram) {
			distinct = append(distinct, c)
		}
	}
	return len(distinct)
}

// settle returns a need as it stands for each container that runs its program.
func (d deployment) settle(n needs.Need) []needs.Need {
	containers := d.runs[n.Program]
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

// isPartial reports whether the program runs with variables that were not kept.
func (d deployment) isPartial(program string) bool {
	return slices.ContainsFunc(d.runs[program], func(c container) bool { return c.Partial })
}

// namespaces returns those that the program's flags and environment name. An empty value, which
// commonly means all of them, is returned as "".
func (d deployment) namespaces(program string) []string {
	var values, namespaces []string
	for _, c := range d.runs[program] {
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
