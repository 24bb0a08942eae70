package snapshot

// UserFacingRoles returns the ClusterRoles that Kubernetes makes for people. Each aggregates the one before it.
func UserFacingRoles() []string { return []string{"view", "edit", "admin"} }
