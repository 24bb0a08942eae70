package report

import (
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// Spread says which of several clusters have something.
type Spread struct {
	// Clusters are those that have it.
	Clusters []string `json:"clusters,omitempty"`
	// Differs are the clusters that are not like most: they lack it, or only they have it, or it is different there.
	Differs []string `json:"differs,omitempty"`
	// Varies is true if it is not the same in all the clusters that have it.
	Varies bool `json:"varies,omitempty"`
}

// Fleet compares the audits of several clusters.
type Fleet struct {
	Clusters []AuditedCluster `json:"clusters"`
	// Problems has one entry for each cause of open findings, the worst first.
	Problems      []FleetProblem `json:"problems"`
	ClusterAdmins []FleetAdmin   `json:"clusterAdmins"`
}

// AuditedCluster sums up the audit of one cluster.
type AuditedCluster struct {
	Name string `json:"name"`
	// Read is false for a cluster that could not be read. Nothing else is then known of it.
	Read        bool   `json:"read"`
	KubeVersion string `json:"kubeVersion,omitempty"`
	// Incomplete is true if some of the cluster could not be read.
	Incomplete bool `json:"incomplete"`
	// Problems counts the open problems of each severity.
	Problems       map[string]int `json:"problems"`
	ClusterAdmins  int            `json:"clusterAdmins"`
	CanBecomeAdmin int            `json:"canBecomeAdmin"`
	// Differences counts the problems in which this cluster is not like most.
	Differences int `json:"differences"`
}

// FleetProblem is a problem, with the clusters that have it. The other fields are from a cluster in which it is worst.
type FleetProblem struct {
	Cause    string         `json:"cause"`
	Severity diag.Severity  `json:"severity"`
	Origin   diag.Origin    `json:"origin"`
	Install  string         `json:"install,omitempty"`
	Rules    []string       `json:"rules"`
	Subjects []rbac.Subject `json:"subjects"`
	Spread
}

// FleetAdmin is a subject, with the clusters in which it is cluster-admin.
type FleetAdmin struct {
	Subject rbac.Subject `json:"subject"`
	Spread
}

// IsUniform reports whether all the clusters that were read have it, and in the same way.
func (s Spread) IsUniform(read int) bool { return !s.Varies && len(s.Clusters) == read }
