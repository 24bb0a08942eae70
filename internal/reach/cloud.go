package reach

import (
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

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

// isOnlyInAWS reports whether a user is an AWS identity that no binding names. EKS gives its access only to whoever
// signs in through AWS, so neither impersonation nor a certificate gains anything with its name.
func (b *builder) isOnlyInAWS(user rbac.Subject) bool {
	return strings.HasPrefix(user.Name, "arn:") && !slices.ContainsFunc(b.authorizer.AttachedTo(user), access.Attachment.IsStated)
}
