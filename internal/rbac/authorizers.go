package rbac

// The authorizers that a grant can come from.
const (
	ByRBAC = "RBAC"
	ByNode = "Node"
	// ByMasters allows the group system:masters everything, before any binding is consulted.
	ByMasters = "system:masters"
	// The authorizers of managed clusters.
	ByEKS = "EKS"
	ByGKE = "GKE"
	ByAKS = "AKS"
)
