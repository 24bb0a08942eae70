package report

import (
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/snapshot"
)

// Applier is a controller that acts for whoever can write its objects.
type Applier struct {
	Name    string `json:"name"`
	Product string `json:"product,omitempty"`
	// Acts is applies, runs-pods or syncs-projects, and Kinds are the objects that it does so for.
	Acts     string   `json:"acts"`
	Kinds    []string `json:"kinds"`
	Workload Workload `json:"workload"`
	// Namespace is the only one that it watches, and absent for all.
	Namespace      string `json:"namespace,omitempty"`
	DefaultAccount string `json:"defaultAccount,omitempty"`
	// Open is set where a tenant's object that names no account is applied as the controller.
	Open bool `json:"open"`
	// Lockdown lists the flags that the tenant lockdown takes and it lacks.
	Lockdown []Setting `json:"lockdown"`
	Objects  []Applied `json:"objects"`
}

// Setting is a flag to set, and what it does.
type Setting struct {
	Flag   string `json:"flag"`
	Effect string `json:"effect"`
}

// Applied is an object with the identity that it is applied as.
type Applied struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	diag.Position
	// As is absent for an object that is applied to another cluster.
	As           rbac.Subject `json:"as,omitzero"`
	Why          string       `json:"why"`
	ClusterAdmin bool         `json:"clusterAdmin"`
	Suspended    bool         `json:"suspended,omitempty"`
}

// AddAppliers adds the controllers that run as the subject shown.
func (show *Show) AddAppliers(s *snapshot.Snapshot, appliers []reach.Applier) {
	for _, x := range appliers {
		if x.Subject != show.Subject {
			continue
		}
		show.Appliers = append(show.Appliers, Applier{
			Name: x.Operator.Name, Product: x.Operator.Product, Acts: x.Operator.Acts,
			Kinds:    Map(x.Operator.Objects, func(kind reach.ObjectKind) string { return kind.Kind }),
			Workload: NewWorkload(s, x.Workload), Namespace: x.Namespace, DefaultAccount: x.DefaultAccount, Open: x.Open,
			Lockdown: Map(x.Lockdown, func(setting reach.Setting) Setting { return Setting(setting) }),
			Objects: Map(x.Objects, func(o reach.Applied) Applied {
				return Applied{o.Object.Kind, o.Object.Namespace, o.Object.Name, o.Object.Position, o.As, o.Why, o.ClusterAdmin, o.Suspended}
			}),
		})
	}
}
