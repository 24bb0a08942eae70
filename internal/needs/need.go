// Package needs describes what an identity needs, with the evidence for it and the gaps in it.
// The packages gosource, auditlog and applied produce needs; check and fix consume them.
package needs

import (
	"slices"
	"time"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// Need is one permission that something uses or may use.
type Need struct {
	// Permission's Scope is rbac.RunTimeNamespace where only the running program knows it.
	Permission rbac.Permission
	// Subject is zero until a program has been matched to the account that it runs as.
	Subject rbac.Subject
	// Program is the import path of the main package, for a need found in source.
	Program string
	// Applied is set for a need of manifests that the subject applies.
	Applied bool
	// When lists conditions that must all hold for the need to arise. A permission that is needed
	// under several alternative conditions is several Needs.
	When []Condition
	// Instead is a permission that, granted in any scope, does away with this need. Escalate is one,
	// for what a role that the program writes grants.
	Instead *rbac.Permission
	// FromRequests is set if the need was worked out from a program's Requests or from an Install, and GuessedPlural is as there.
	FromRequests, GuessedPlural bool
	// UnknownNamespace and UnknownName are set if Permission is for all of them only because the analysis does not know which.
	UnknownNamespace, UnknownName bool
	Evidence                      []Evidence
}

// EvidenceKind says where Evidence comes from.
type EvidenceKind string

// The kinds of evidence.
const (
	FromSource   EvidenceKind = "source"
	FromAuditLog EvidenceKind = "audit-log"
	FromManifest EvidenceKind = "manifest"
)

// Evidence is a call site, a manifest, or a summary of audit events.
type Evidence struct {
	Kind EvidenceKind `json:"kind"`
	// Position is the call, in the program's own code where there is one.
	diag.Position
	// Reason says in a phrase why this takes the permission: "cached Get".
	Reason string `json:"reason,omitempty"`
	// Unlock is the change to the code that would make a narrower grant enough.
	Unlock string `json:"unlock,omitempty"`
	// Indirect marks a call that takes the permission only by way of a cache or a library.
	Indirect bool `json:"indirect,omitempty"`
	// Path is a short call path that ends at the call.
	Path []Frame `json:"path,omitempty"`

	// Time and Last are those of the first and last of Count requests.
	Time  time.Time `json:"time,omitzero"`
	Last  time.Time `json:"last,omitzero"`
	Count int       `json:"count,omitempty"`
	// Names are the first MaxNames of the objects asked for, in sorted order; MoreNames is set when
	// there were others. Unnamed is set when some request was authorized without a name.
	Names     []string `json:"names,omitempty"`
	MoreNames bool     `json:"moreNames,omitempty"`
	Unnamed   bool     `json:"unnamed,omitempty"`
	// AllowedBy is set if an authorizer other than RBAC and Node allowed a request. It has EKS, GKE, AKS or
	// webhook, with commas between them. It also has built-in if that is not so for all the requests.
	AllowedBy Authorizers `json:"allowedBy,omitzero"`
}

// MaxNames is how many object names are kept for one logged permission.
const MaxNames = 8

// Frame is one step of a call path.
type Frame struct {
	Function string `json:"function"`
	diag.Position
}

// Program is a main package that was analysed.
type Program struct {
	// Path is its import path, which Need.Program and diag.Gap.Program refer to.
	Path   string `json:"path"`
	Module string `json:"module,omitempty"`
	// Folder is the name of its folder under cmd, if the import path does not end in that name.
	Folder string `json:"folder,omitempty"`
	// Dir, ModuleDir and Files (the Go files of its own module that it is built from) are on this
	// machine, and are not saved.
	Dir       string       `json:"-"`
	ModuleDir string       `json:"-"`
	Files     []string     `json:"-"`
	Subject   rbac.Subject `json:"subject,omitzero"`
	// Applier is set when it applies manifests of any kind, so that a broad role is by design.
	Applier bool `json:"applier,omitempty"`
	// Impersonates is set when it makes requests as other identities.
	Impersonates bool `json:"impersonates,omitempty"`
	// Analysis is the version of the source analysis. It is absent for the first, which could miss requests.
	Analysis int `json:"analysis,omitempty"`
	// Requests counts the program's requests in a saved file, so that a file which lacks some is noticed.
	Requests int `json:"requests,omitempty"`
}

// Analysis is the version of this build's source analysis.
const Analysis = 2

// IsOld reports whether what is known of p may leave out requests.
func (p Program) IsOld() bool { return p.Analysis < Analysis }

// Owns reports whether a need or a gap with this subject and program is p's.
func (p Program) Owns(subject rbac.Subject, program string) bool {
	return program == p.Path && subject == p.Subject
}

// Profile is all that some evidence says.
type Profile struct {
	// Requests are what programs may ask for. The package resolve turns them into Needs and Gaps.
	Requests []Request
	Needs    []Need
	// Denied are requests that a log shows were refused. They are never granted silently.
	Denied   []Need
	Gaps     []diag.Gap
	Programs []Program
	// Installs are manifests that subjects apply. The package applied turns them into Needs and Gaps.
	Installs []Install
	// Logs say what the audit logs covered, one for each kind of log.
	Logs []Log
}

// IsLogged reports whether n comes from an audit log.
func (n Need) IsLogged() bool { return n.Program == "" && !n.Applied }

// Logged returns the summary of audit events among n's evidence.
func (n Need) Logged() (Evidence, bool) {
	i := slices.IndexFunc(n.Evidence, func(e Evidence) bool { return e.Kind == FromAuditLog })
	if i < 0 {
		return Evidence{}, false
	}
	return n.Evidence[i], true
}

// Requests returns the narrowest permissions known to satisfy n. For a logged need those are one
// for each object, if all of them are known; otherwise it is n's own permission.
func (n Need) Requests() []rbac.Permission {
	logged, ok := n.Logged()
	if !ok || logged.Unnamed || logged.MoreNames || len(logged.Names) == 0 {
		return []rbac.Permission{n.Permission}
	}
	named := make([]rbac.Permission, len(logged.Names))
	for i, name := range logged.Names {
		named[i] = n.Permission
		named[i].Name = name
	}
	return named
}

// MetBy reports whether the set allows every one of n's Requests.
func (n Need) MetBy(set rbac.Set) bool {
	if n.Instead != nil && set.Overlaps(*n.Instead) {
		return true
	}
	return !slices.ContainsFunc(n.Requests(), func(p rbac.Permission) bool { return !set.Contains(p) })
}

// Permissions returns the union of the needs' permissions.
func Permissions(needs []Need) rbac.Set {
	permissions := make([]rbac.Permission, len(needs))
	for i, n := range needs {
		permissions[i] = n.Permission
	}
	return rbac.NewSet(permissions...)
}

// Status says whether a granted permission is in use.
type Status string

// The statuses. Only an Unused permission may be taken away.
const (
	Needed  Status = "needed"
	Unused  Status = "unused"
	Unknown Status = "unknown"
)
