package narrow

import (
	"fmt"
	"slices"

	"leastwise/internal/rbac"
)

// maxNamespaces is how many namespaces one permission may be moved to. A permission that is used
// in more is probably needed in future namespaces too, and stays cluster-wide.
const maxNamespaces = 5

// widenForRBAC widens what must be kept to what is worth writing, and works, as RBAC.
func (sp *subjectPlanner) widenForRBAC(keep rbac.Set) rbac.Set {
	current := sp.authorizer.Permissions(sp.subject.User())
	var all []rbac.Permission
	for p := range keep.All() {
		if p.Naming().NeedsAnyName() {
			p.Name = ""
		}
		if p.Scope == rbac.RunTimeNamespace || sp.snapshot.Catalog.Inert(p) {
			p.Scope = rbac.ClusterWide
		}
		all = append(all, p)
	}
	// Whoever lists objects reads them, so taking get away protects nothing.
	for p := range rbac.NewSet(all...).Intersect(current).All() {
		if p.Verb == "list" && !sp.snapshot.Catalog.Inert(p) {
			p.Verb = "get"
			all = append(all, p)
		}
	}
	return rbac.NewSet(append(all, sp.mustStayClusterWide(rbac.NewSet(all...), current)...)...)
}

// mustStayClusterWide returns the cluster-wide permissions that are needed in namespaces only, but must stay.
func (sp *subjectPlanner) mustStayClusterWide(keep, current rbac.Set) []rbac.Permission {
	namespaces := map[rbac.Permission][]string{}
	var order []rbac.Permission
	for p := range keep.All() {
		if wide := p.In(rbac.ClusterWide); p.Scope != rbac.ClusterWide && current.Contains(wide) {
			if namespaces[wide] == nil {
				order = append(order, wide)
			}
			namespaces[wide] = append(namespaces[wide], p.Scope.Namespace())
		}
	}
	var stay []rbac.Permission
	for _, wide := range order {
		reason := ""
		if gone := slices.IndexFunc(namespaces[wide], sp.namespaceIsMissing); gone >= 0 {
			reason = fmt.Sprintf("it is used in namespace %s, which does not exist in the cluster now", namespaces[wide][gone])
		} else if count := len(namespaces[wide]); count > maxNamespaces {
			reason = fmt.Sprintf("it is used in %d namespaces", count)
		}
		if reason == "" {
			continue
		}
		stay = append(stay, wide)
		if grant, _ := sp.authorizer.FirstGrant(sp.subject.User(), wide.Request()); grant.Binding != nil && sp.options.Only.Covers(wide) {
			sp.reportLeftover(grant.Binding, fmt.Sprintf("%s %s stays cluster-wide, because %s", wide.Verb, wide.Target(), reason), "")
		}
	}
	return stay
}

// namespaceIsMissing reports whether a Role in the namespace could not be applied.
func (sp *subjectPlanner) namespaceIsMissing(namespace string) bool {
	return sp.snapshot.Cluster != nil && sp.snapshot.Namespace(namespace) == nil && !sp.snapshot.Unlisted("namespaces", "")
}
