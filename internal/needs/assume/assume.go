// Package assume is the table of what source analysis cannot check. An assumption never removes a
// permission until the user accepts it, except for the few standing ones.
package assume

import (
	_ "embed"
	"fmt"
	"slices"
	"sync"

	"leastwise/internal/diag"
	"leastwise/internal/embedded"
	"leastwise/internal/lists"
)

//go:embed assumptions.yaml
var tableText []byte

// The IDs of the assumptions that a user can accept.
const (
	ChildProcesses    = "child-processes"
	ConfigFile        = "config-file"
	CustomKinds       = "custom-kinds"
	DefaultBuild      = "default-build"
	OldNeeds          = "old-needs"
	OtherCluster      = "other-cluster"
	OwnNamespace      = "own-namespace"
	TokenUse          = "token-use"
	WatchedNamespaces = "watched-namespaces"
	WrittenRoles      = "written-roles"
)

// Assumption is one record of the table.
type Assumption struct {
	ID   string `yaml:"id"`
	Text string `yaml:"text"`
	// Standing marks one that needs no flag.
	Standing bool `yaml:"standing"`
	// Sample names a program, in the tests of source analysis, for which the assumption is false.
	Sample string `yaml:"sample"`
}

// Table returns every assumption.
var Table = sync.OnceValue(func() []Assumption { return embedded.Table[Assumption]("assumptions.yaml", tableText) })

// IDs returns those that a user can accept.
func IDs() []string {
	return lists.Map(lists.Filter(Table(), func(a Assumption) bool { return !a.Standing }), func(a Assumption) string { return a.ID })
}

// Lookup finds an assumption that a user can accept. The error suggests the nearest one.
func Lookup(id string) (Assumption, error) {
	if i := slices.IndexFunc(Table(), func(a Assumption) bool { return a.ID == id && !a.Standing }); i >= 0 {
		return Table()[i], nil
	}
	if near := diag.Closest(id, slices.Values(IDs())); near != "" {
		return Assumption{}, fmt.Errorf("there is no assumption %q; did you mean %s?", id, near)
	}
	return Assumption{}, fmt.Errorf("there is no assumption %q; check and fix list those that matter for a program", id)
}
