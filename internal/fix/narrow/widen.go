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
	keep = usualNames.Of(keep)
	inert := keep.Difference(sp.authorizer.WithoutInert(keep))
	keep = rbac.Union(keep, inert.In(rbac.ClusterWide), keep.At(rbac.RunTimeNamespace).In(rbac.ClusterWide))
	// Whoever lists objects reads them, so taking get away protects nothing.
	keep = keep.Union(rbac.GetsForLists.Of(sp.authorizer.WithoutInert(keep.Intersect(current))))
	return keep.Union(rbac.NewSet(sp.mustStayClusterWide(keep, current)...))
}

// usualNames drops the name where the usual request has none.
var usualNames = rbac.NewRewrite(func(p rbac.Permission) []rbac.Permission {
	if p.Naming().NeedsAnyName() {
		p.Name = ""
	}
	return []rbac.Permission{p}
})

// mustStayClusterWide returns the cluster-wide permissions that are needed in namespaces only, but must stay.
func (sp *subjectPlanner) mustStayClusterWide(keep, current rbac.Set) []rbac.Permission {
	namespaces := map[rbac.Permission][]string{}
	var order []rbac.Permission
	local := keep.Difference(keep.At(rbac.ClusterWide))
	for p := range local.Difference(local.Difference(current.At(rbac.ClusterWide))).All() {
		wide := p.In(rbac.ClusterWide)
		if namespaces[wide] == nil {
			order = append(order, wide)
		}
		namespaces[wide] = append(namespaces[wide], p.Scope.Namespace())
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
