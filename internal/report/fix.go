package report

import (
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// Fix is the result of "fix". There is one only for a fix that has passed its proof.
type Fix struct {
	Header
	// Only lists the resources that were selected, if any were.
	Only     []string       `json:"only"`
	Subjects []FixedSubject `json:"subjects"`
	// Lost is all that changes in anyone's access.
	Lost    []Change       `json:"lost"`
	Changes []ObjectChange `json:"changes"`
	// Delete lists the objects that applying the result leaves in force.
	Delete []Object `json:"delete"`
	PathChanges
	// Markers are those in the source that would bring back what is lost.
	Markers []StaleMarker `json:"markers"`
	// Files are those that change, and Written says whether they were saved.
	Files   []ChangedFile `json:"files"`
	Written bool          `json:"written"`
	// Bystanders counts the other subjects whose access was proved to be the same.
	Bystanders int `json:"bystanders"`
}

// FixedSubject says how far one subject was narrowed, and what stood in the way.
type FixedSubject struct {
	Subject rbac.Subject `json:"subject"`
	Before  Count        `json:"before"`
	After   Count        `json:"after"`
	// Needed are the calls that a change to the code would make narrower or, with --only, all
	// that need the selected resources.
	Needed []Kept `json:"needed"`
	// Reserved is what stays although nothing is known to need it.
	Reserved []Kept     `json:"reserved"`
	Left     []Leftover `json:"left"`
	// Missing is what it needs or was denied and does not have. A fix never grants it.
	Missing []rbac.Permission `json:"missing"`
	// Path is the way to cluster-admin that it still has.
	Path *Path `json:"path,omitempty"`
}

// Kept is permissions that stay for one reason.
type Kept struct {
	Permissions []rbac.Permission `json:"permissions"`
	Reason      string            `json:"reason"`
	diag.Position
	// Unlock is the change to the code that would make a narrower grant enough.
	Unlock string `json:"unlock,omitempty"`
}

// Leftover is a binding that gives more than is needed, and why it stays.
type Leftover struct {
	Grant   Grant  `json:"grant"`
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty"`
}

// Object names a role or a binding.
type Object struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// QualifiedName reads as "shop/deployers", or only the name for an object outside namespaces.
func (o Object) QualifiedName() string { return strings.TrimPrefix(o.Namespace+"/"+o.Name, "/") }

// The values of ObjectChange.Action.
const (
	ActionEdit   = "edit"
	ActionAdd    = "add"
	ActionDelete = "delete"
)

// ObjectChange is what happens to one role or binding.
type ObjectChange struct {
	Action string `json:"action"`
	Object
	// Position is the object's or, for a new one, that of the binding that it follows.
	diag.Position
	// Rules are those that change in a role. Subjects are those that leave a binding, or a new one's.
	Rules    []RuleChange   `json:"rules,omitempty"`
	Subjects []rbac.Subject `json:"subjects,omitempty"`
}

// RuleChange is a rule, absent for a new role, and the rules that take its place.
type RuleChange struct {
	diag.Position
	Before *rbac.Rule  `json:"before,omitempty"`
	After  []rbac.Rule `json:"after"`
}

// The values of ChangedFile.Origin.
const (
	OriginFile       = "file"
	OriginCompressed = "compressed-file"
	OriginStdin      = "stdin"
	OriginHelm       = "helm"
	OriginKustomize  = "kustomize"
	OriginCluster    = "cluster"
)

// ChangedFile is the change to one text. For a template or a kustomization's file, that is its rendering.
type ChangedFile struct {
	File   string `json:"file"`
	Origin string `json:"origin"`
	Diff   string `json:"diff"`
}

// IsRendered reports whether the text is made from the file, and so is not the file's own.
func (f ChangedFile) IsRendered() bool { return f.Origin == OriginHelm || f.Origin == OriginKustomize }

// StaleMarker is a kubebuilder marker that asks for more than a fix leaves.
type StaleMarker struct {
	diag.Position
	// Replacement holds the markers to write in its place.
	Replacement []string `json:"replacement"`
}

// Count says how many pairs of a verb and a resource or URL a subject may use anywhere, and how
// many of them cluster-wide. It leaves out those that Kubernetes gives all of its kind.
type Count struct {
	Permissions int `json:"permissions"`
	ClusterWide int `json:"clusterWide"`
}
