package access

import (
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// Dependencies say which grants an answer depends on, so that a gap in them makes the answer incomplete.
type Dependencies struct {
	// Namespace is the request's. With AnyNamespace, every namespace counts.
	Namespace    string
	AnyNamespace bool
	// Nodes is set for an answer about a node, which depends on pods and volumes too.
	Nodes bool
}

// HiddenBy reports whether input that could not be read might contain such a grant.
func (d Dependencies) HiddenBy(gaps []diag.Gap) bool {
	return slices.ContainsFunc(gaps, func(gap diag.Gap) bool {
		switch gap.Resource {
		case "", "clusterroles", "clusterrolebindings":
			return gap.Unreadable
		case "roles", "rolebindings":
			return gap.Unreadable && (d.AnyNamespace || d.Namespace != "" && (gap.Namespace == "" || gap.Namespace == d.Namespace))
		default:
			return gap.Unreadable && d.Nodes && NodeAuthorizerReads(gap.Resource)
		}
	})
}

// DependenciesOf returns the grants that decide one request.
func DependenciesOf(user rbac.User, request rbac.Request) Dependencies {
	return Dependencies{Namespace: request.Namespace, Nodes: user.InGroup(rbac.GroupNodes)}
}

// NodeAuthorizerReads reports whether objects of the resource change what a node may do.
func NodeAuthorizerReads(resource string) bool {
	return slices.Contains([]string{"pods", "persistentvolumes", "volumeattachments", "resourceslices"}, resource)
}
