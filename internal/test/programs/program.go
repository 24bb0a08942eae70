// Package programs judges the source analyser with running programs. It generates small Go
// programs from seeds, has their RBAC narrowed, and runs them under it against a real API server.
//
// A program has a command line and a way to get a rest.Config, and does up to three tasks. A task
// is one part from each of the other tables: operation, client, kind, namespace, name, carrier and
// reach. To add an idiom, add a row, and check it with the test's -wide flag.
//
// In a row's code, # is the task's number, and $WORD is a piece that another part supplies.
// Declarations with the same text are shared by a program's tasks. Imports are added from a table.
package programs

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Program is one generated program with its install.
type Program struct {
	Seed int
	// Name names the package, the service account, the Deployment and the wide role.
	Name string
	// Namespace is where the Deployment runs.
	Namespace string
	// Parts are those that the tasks share, each as "table: row".
	Parts []string
	Tasks []Task

	source    source
	container corev1.Container
	// settings and files are the data of two ConfigMaps: for variables, and mounted at configDir.
	settings, files map[string]string
	// mayEscalate says whether the wide role has bind and escalate. Without them the program must
	// hold what it grants.
	mayEscalate bool
	// otherRoles, in JSON, are part of the install, but not bound to the program.
	otherRoles []string
	// present must exist before a run, and created may exist after it.
	present, created []object
}

// Task is the truth about one operation of a program.
type Task struct {
	// Parts are each "table: row".
	Parts  []string
	Origin Origin
	// Requests are sent in the namespace that Origin describes.
	Requests []Request

	// later are sent too, but their scope is not measured.
	later []Request
	// resources are all that the task's code names or implies.
	resources []string
}

// Request is one that a program must be seen to send. With no namespace, any will do.
type Request struct{ Verb, Resource, Namespace string }

func (r Request) String() string {
	if r.Namespace == "" {
		return r.Verb + " " + r.Resource
	}
	return fmt.Sprintf("%s %s in %s", r.Verb, r.Resource, r.Namespace)
}

// Origin says where a task's namespace comes from.
type Origin string

// The first three origins are the ones that an analyser is expected to confine.
const (
	Constant     Origin = "constant"
	Own          Origin = "the pod's own"
	ByDeployment Origin = "set by the Deployment"
	Computed     Origin = "computed"
	RunTime      Origin = "known only at run time"
	// Unscoped is all namespaces, a cluster-scoped resource, or a request made as someone else.
	Unscoped Origin = "unscoped"
)

func (o Origin) confinable() bool { return o == Constant || o == Own || o == ByDeployment }

// Generate returns the program for a seed, which must not be negative. It is always the same
// until a table changes.
func Generate(seed int) *Program {
	b := &builder{
		random:  rand.New(rand.NewPCG(uint64(seed), 0)),
		Program: &Program{Seed: seed, Name: fmt.Sprintf("p%d", seed), settings: map[string]string{}, files: map[string]string{}},
	}
	b.build()
	return b.Program
}

// AllParts returns the parts of the program and of its tasks, sorted.
func (p *Program) AllParts() []string {
	parts := slices.Clone(p.Parts)
	for _, task := range p.Tasks {
		parts = append(parts, task.Parts...)
	}
	slices.Sort(parts)
	return slices.Compact(parts)
}

// NeverNamed returns the wide role's resources that the program has nothing to do with.
func (p *Program) NeverNamed() []string {
	var resources []string
	for _, r := range wideResources {
		if !slices.ContainsFunc(p.Tasks, func(t Task) bool { return slices.Contains(t.resources, r.name) }) {
			resources = append(resources, r.name)
		}
	}
	return resources
}

// Parts returns every row of every table, as "table: row".
func Parts() []string {
	return slices.Concat(labels(commands), labels(configs), labels(operations), labels(clients), labels(kinds),
		labels(namespaces), labels(names), labels(carriers), labels(reaches))
}

// Covering returns count programs that together use as many parts as it can manage. The ones that
// are not needed for that have the lowest seeds, and so the usual mix of parts.
func Covering(count int) []*Program {
	const candidates = 3000
	all, parts := make([]*Program, candidates), make([][]string, candidates)
	for i := range all {
		all[i] = Generate(i + 1)
		parts[i] = all[i].AllParts()
	}
	chosen, covered := map[int]*Program{}, map[string]bool{}
	for len(chosen) < min(count, candidates) {
		best, most := -1, -1
		for i := range all {
			fresh := 0
			for _, part := range parts[i] {
				if !covered[part] {
					fresh++
				}
			}
			if chosen[i] == nil && fresh > most {
				best, most = i, fresh
			}
		}
		chosen[best] = all[best]
		for _, part := range parts[best] {
			covered[part] = true
		}
	}
	return slices.SortedFunc(maps.Values(chosen), func(a, b *Program) int { return a.Seed - b.Seed })
}
