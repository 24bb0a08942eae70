package report

import (
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// Fix is the result of "fix". It is printed only if the fix has passed its proof.
type Fix struct {
	Header
	// Only lists the resources that were selected, if any were.
	Only     []string       `json:"only"`
	Subjects []FixedSubject `json:"subjects"`
	// Removed are the subjects of --remove.
	Removed []RemovedSubject `json:"removed"`
	// NotSeen are the users and groups that the input binds, and that no audit log has a request from. They are not
	// judged. The list is empty with --subject.
	NotSeen []rbac.Subject `json:"notSeen"`
	// Lost lists the permissions that the fix removes. Nothing else changes for any subject, except that the members
	// of a group lose what the group loses.
	Lost    Rows[Change]   `json:"lost"`
	Changes []ObjectChange `json:"changes"`
	// Assumptions are those that the fix relies on, and those that would let it remove more.
	Assumptions []Assumption `json:"assumptions"`
	// Delete lists the objects that you must delete, because applying the new manifests does not remove them.
	Delete []Object `json:"delete"`
	PathChanges
	// WaysBack has one way for each subject that can get back some of what it loses.
	WaysBack []WayBack `json:"waysBack"`
	// Markers are the kubebuilder markers that would generate the removed permissions again.
	Markers []StaleMarker `json:"markers"`
	// Files are the files that change. Written says whether they were saved.
	Files   []ChangedFile `json:"files"`
	Written bool          `json:"written"`
	// Bystanders counts the other subjects whose permissions were proved to be unchanged.
	Bystanders int `json:"bystanders"`
}

// FixedSubject says how much the permissions of one subject were reduced, and why others were kept.
type FixedSubject struct {
	Subject rbac.Subject `json:"subject"`
	JudgedBy
	Before Count `json:"before"`
	After  Count `json:"after"`
	// TrustsLog is true if an audit log alone is taken to show that a permission is unused.
	TrustsLog bool `json:"trustsLog,omitempty"`
	// Needed lists the calls that would require less after a change to the code. With --only, it lists all
	// calls that require the selected resources.
	Needed []Kept `json:"needed"`
	// Reserved lists the permissions that are kept although nothing is known to require them.
	Reserved []Kept     `json:"reserved"`
	Left     []Leftover `json:"left"`
	// Dropped lists the permissions that are removed although no log could show their use. --keep keeps them.
	Dropped rbac.Set `json:"dropped"`
	// Offers are built-in roles that you can bind instead.
	Offers []Offer `json:"offers"`
	// Missing lists the permissions that the subject does not have, but requires or was denied. A fix never
	// grants them.
	Missing []rbac.Permission `json:"missing"`
	// Path is the path to cluster-admin that the subject still has.
	Path *Path `json:"path,omitempty"`
}

// Kept is a list of permissions that are kept for the same reason.
type Kept struct {
	Permissions rbac.Set `json:"permissions"`
	Reason      string   `json:"reason"`
	diag.Position
	// Unlock is the change to the code that would make a narrower grant enough.
	Unlock string `json:"unlock,omitempty"`
	// Assumptions are IDs. Accepting any one of them removes this reason.
	Assumptions []string `json:"assumptions,omitempty"`
}

// Leftover is a binding that grants more than is required, with the reason why it is kept.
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
	// Position is where the object is. For a new object, it is the binding that the object is added after.
	diag.Position
	// Rules are the rules that change in a role. Subjects are the subjects that are removed from a binding, or
	// the subjects of a new binding.
	Rules    []RuleChange   `json:"rules,omitempty"`
	Subjects []rbac.Subject `json:"subjects,omitempty"`
}

// RuleChange is a rule and the rules that replace it. Before is absent for a new role.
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

// ChangedFile is the change to one file. For a chart's template or a kustomization's file, it is the change
// to the rendered output.
type ChangedFile struct {
	File   string `json:"file"`
	Origin string `json:"origin"`
	Diff   string `json:"diff"`
}

// IsRendered reports whether the text is made from the file, and so is not the file's own.
func (f ChangedFile) IsRendered() bool { return f.Origin == OriginHelm || f.Origin == OriginKustomize }

// StaleMarker is a kubebuilder marker that asks for permissions that a fix removes.
type StaleMarker struct {
	diag.Position
	// Replacement lists the markers to write instead.
	Replacement []string `json:"replacement"`
}

// Count says how many pairs of a verb and a resource or URL a subject can use in any scope, and how many of
// them cluster-wide. It does not count those that Kubernetes gives to every subject of that kind.
type Count struct {
	Permissions int `json:"permissions"`
	ClusterWide int `json:"clusterWide"`
}
