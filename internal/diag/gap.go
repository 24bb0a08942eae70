package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/rbac"
)

// Gap is something that Leastwise could not read or analyse. No permission that the gap might
// affect is called unused or safe.
type Gap struct {
	// Kind is a stable identifier, such as "forbidden-list".
	Kind    GapKind `json:"kind"`
	Message string  `json:"message"`
	Remedy  string  `json:"remedy,omitempty"`
	Position
	// Details list the parts of a gap that has several, each with its place.
	Details []Warning `json:"details,omitempty"`
	// Unreadable is true for input that could not be read. Such a gap changes a result of "no" or "nothing to
	// fix" to exit status 3. It is false for a limit of an analysis.
	Unreadable bool `json:"unreadable,omitempty"`
	// Accepted is the reason that the configuration gives for accepting the gap. Such a gap is not Unreadable.
	Accepted string `json:"accepted,omitempty"`
	// Resource and Namespace name the objects that could not be listed, for a gap of that kind.
	Resource  string `json:"resource,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	// Subject and Program say whose needs the gap affects. With neither, the gap affects every subject.
	Subject rbac.Subject `json:"subject,omitzero"`
	Program string       `json:"program,omitempty"`
	// Concerns are the permissions that might be required because of this gap.
	Concerns []rbac.Permission `json:"concerns,omitempty"`
	Reach
	// After lists the requests that lead to the gap. It is closed if none of them is granted.
	After []rbac.Permission `json:"after,omitempty"`
	// Unless lists permissions that close the gap if all of them are granted.
	Unless []rbac.Permission `json:"unless,omitempty"`
	// Assumptions are the IDs of assumptions. Accepting any one of them closes the gap.
	Assumptions []string `json:"assumptions,omitempty"`
	// FromRequests is true if the gap was worked out from the requests of a program.
	FromRequests bool `json:"fromRequests,omitempty"`
}

// Reach says how far a wildcard in a gap or a request goes.
type Reach struct {
	// Except are permissions that match the wildcard, but that are known not to be affected.
	Except []rbac.Permission `json:"except,omitempty"`
	// Only is "custom" or "cluster-scoped" if only resources of that sort are affected.
	Only ResourceSort `json:"only,omitempty"`
	// CustomUnder are the IDs of assumptions. After you accept one, only custom resources are affected.
	CustomUnder []string `json:"customUnder,omitempty"`
}

// ResourceSort is a class of resources.
type ResourceSort string

// The sorts.
const (
	CustomResources        ResourceSort = "custom"
	ClusterScopedResources ResourceSort = "cluster-scoped"
)

// Compare gives reaches an order.
func (r Reach) Compare(other Reach) int {
	return cmp.Or(slices.CompareFunc(r.Except, other.Except, rbac.Permission.Compare), cmp.Compare(r.Only, other.Only), slices.Compare(r.CustomUnder, other.CustomUnder))
}

// New returns a gap of this kind, with the remedy from the table. at may be the zero Position.
func (k GapKind) New(at Position, format string, args ...any) Gap {
	described := k.Description()
	return Gap{Kind: k, Message: fmt.Sprintf(format, args...), Remedy: described.Remedy, Position: at, Unreadable: described.Unreadable}
}

// WithRemedy replaces the usual remedy with one for this case. An empty remedy changes nothing.
func (g Gap) WithRemedy(remedy string) Gap {
	g.Remedy = cmp.Or(remedy, g.Remedy)
	return g
}

// About returns the gap for one subject's and one program's needs. Either may be zero.
func (g Gap) About(subject rbac.Subject, program string) Gap {
	g.Subject, g.Program = subject, program
	return g
}

// Concerning returns the gap with the permissions that may be needed because of it.
func (g Gap) Concerning(permissions ...rbac.Permission) Gap {
	g.Concerns = permissions
	return g
}

// AnyUnreadable reports whether some input could not be read.
func AnyUnreadable(gaps []Gap) bool {
	return slices.ContainsFunc(gaps, func(gap Gap) bool { return gap.Unreadable })
}

// SortGaps orders gaps stably, unreadable input first, and drops repeats. The result is never nil.
func SortGaps(gaps []Gap) []Gap {
	compare := func(a, b Gap) int {
		if a.Unreadable != b.Unreadable {
			if a.Unreadable {
				return -1
			}
			return 1
		}
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), a.Subject.Compare(b.Subject), strings.Compare(a.Program, b.Program),
			a.Position.Compare(b.Position), strings.Compare(a.Resource, b.Resource), strings.Compare(a.Namespace, b.Namespace),
			strings.Compare(a.Message, b.Message), slices.CompareFunc(a.Concerns, b.Concerns, rbac.Permission.Compare),
			a.Reach.Compare(b.Reach), slices.CompareFunc(a.After, b.After, rbac.Permission.Compare), slices.CompareFunc(a.Unless, b.Unless, rbac.Permission.Compare), slices.Compare(a.Assumptions, b.Assumptions))
	}
	sorted := append([]Gap{}, gaps...)
	slices.SortStableFunc(sorted, compare)
	return slices.CompactFunc(sorted, func(a, b Gap) bool { return compare(a, b) == 0 })
}
