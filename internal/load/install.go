package load

import "leastwise/internal/snapshot"

// Install is what one chart or one GitOps object puts into a cluster.
type Install struct {
	// By is the GitOps object. It is nil for a chart that the user named.
	By *snapshot.Installer
	// Spec is the spec of that object, without any Helm values.
	Spec map[string]any
	// Release is nil unless Helm does the install.
	Release *Release
	// Streams hold the objects. Those that name no namespace go into Namespace, if it is set.
	Streams   []Stream
	Namespace string
	// Incomplete is set where a gap may hide some of the objects.
	Incomplete bool

	// sources are set by Decode.
	sources []*source
}

// Release is a Helm release.
type Release struct {
	Name string
	// StorageNamespace is where Helm keeps the release's Secrets. "" is the install namespace.
	StorageNamespace string
	Lookups          []Lookup
	Conditionals     []Conditional
}

// protectSharedFiles counts a file that several installs use as rendered, because an edit for one would
// change the others too.
func protectSharedFiles(installs []Install) {
	users := map[string]*snapshot.Installer{}
	shared := map[string]bool{}
	for _, install := range installs {
		for _, s := range install.sources {
			shared[s.Name] = shared[s.Name] || users[s.Name] != nil && users[s.Name] != install.By
			users[s.Name] = install.By
		}
	}
	for _, install := range installs {
		for _, s := range install.sources {
			if s.Origin == FromFile && shared[s.Name] {
				s.Origin = FromKustomize
			}
		}
	}
}
