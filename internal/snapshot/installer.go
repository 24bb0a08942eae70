package snapshot

import "leastwise/internal/diag"

// Installer is a GitOps object, such as a HelmRelease, that installs other objects.
type Installer struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	diag.Position
	// Parent installs this object in turn. It is nil for an object that was in the input itself.
	Parent *Installer `json:"-"`
}

// Title reads as "HelmRelease shop/web".
func (i *Installer) Title() string { return i.Kind + " " + Ref{i.Namespace, i.Name}.String() }

// Place is where a person would change the object: at its GitOps object, if that shapes it.
func (m *Meta) Place() diag.Position {
	if m.Shaped {
		return m.Installer.Position
	}
	return m.Position
}
