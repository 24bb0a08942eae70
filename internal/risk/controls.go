package risk

import (
	_ "embed" // for the table of controls
	"slices"
	"sync"

	"leastwise/internal/embedded"
	"leastwise/internal/snapshot"
)

//go:embed controls.yaml
var controlsYAML []byte

// Control is a control in section 5.1 of the CIS Kubernetes Benchmark. controls.yaml explains the fields.
type Control struct {
	ID          string   `yaml:"id"`
	Topic       string   `yaml:"topic"`
	Rules       []string `yaml:"rules"`
	OfAdmins    bool     `yaml:"ofAdmins"`
	OfMasters   bool     `yaml:"ofMasters"`
	OfAdminRole bool     `yaml:"ofAdminRole"`
	Manual      string   `yaml:"manual"`
}

// Controls returns the table. Nothing may change the records.
var Controls = sync.OnceValue(func() []*Control { return embedded.Table[*Control]("controls.yaml", controlsYAML) })

// Controls returns the numbers of those that the rule is about.
func (r *Rule) Controls() []string {
	return (&Finding{Rule: r}).controls(false)
}

// Controls returns the numbers of those that the finding is about, also through a wildcard.
func (f *Finding) Controls() []string {
	return f.controls(f.Rule.ID == ClusterAdmin || f.Rule.ID == awsAuthAdmin)
}

// bindsAdminRole is true for a RoleBinding to cluster-admin, which makes nobody an admin of the cluster.
func (f *Finding) bindsAdminRole() bool {
	return f.Rule.ID == wildcardResources && len(f.Grants) > 0 && f.Grants[0].Role != nil && f.Grants[0].Role.Ref() == snapshot.Ref{Name: "cluster-admin"}
}

func (f *Finding) controls(isAdmin bool) (ids []string) {
	for _, control := range Controls() {
		reports := func(rule *Rule) bool { return slices.Contains(control.Rules, rule.ID) }
		if reports(f.Rule) || slices.ContainsFunc(f.Includes, reports) || isAdmin && control.OfAdmins || control.OfAdminRole && f.bindsAdminRole() {
			ids = append(ids, control.ID)
		}
	}
	return ids
}
