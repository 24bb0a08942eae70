package reach

import "leastwise/internal/snapshot"

// CloudIdentity is an account's tie to an identity outside the cluster.
type CloudIdentity struct {
	Account    *snapshot.ServiceAccount
	Annotation string
	Identity   string
}

// CloudIdentities returns the accounts that lead out of the cluster, sorted.
func CloudIdentities(s *snapshot.Snapshot) []CloudIdentity {
	var found []CloudIdentity
	for _, account := range s.ServiceAccounts {
		for _, key := range snapshot.CloudIdentityAnnotations {
			if identity := account.Annotations[key]; identity != "" {
				found = append(found, CloudIdentity{account, key, identity})
			}
		}
	}
	return found
}
