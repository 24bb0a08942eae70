package load

import "leastwise/internal/diag"

// Lookup is a call of Helm's lookup function, which reads from the cluster during an install.
type Lookup struct {
	// APIVersion and Kind are "" where the template works them out.
	APIVersion, Kind string
	// Namespace is the one that the call spells out. Without one, AllNamespaces is set if the call
	// asks for all, and ReleaseNamespace if it asks for the release's. With neither it is not known.
	Namespace                       string
	AllNamespaces, ReleaseNamespace bool
	// Lists is set if the call asks for every object, and not for one by its name.
	Lists bool
	diag.Position
}

// Conditional is an object in a template that asks about the cluster, or about being an upgrade. A real
// install may have the object although this rendering does not.
type Conditional struct {
	// APIVersion is "" where the template works it out.
	APIVersion, Kind string
	// OnUpgrade is set if the template asks about being an upgrade.
	OnUpgrade bool
	diag.Position
}
