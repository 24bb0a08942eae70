package reach

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/reach/route"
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

var usesCloudIdentity = &move{route: route.CloudIdentity, clause: "exchange its token for the cloud identity {to}",
	assumption: "the cloud trusts this service account to use that identity"}

// workloadIdentity finds the account in the two names that Google Cloud has for a service account of a cluster.
var workloadIdentity = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\.svc\.id\.goog(?:\[([^/]+)/([^/]+)\]|/subject/ns/([^/]+)/sa/([^/]+))$`)
})

// linkCloudIdentities follows an account out of the cluster, and back in as an identity that the cloud lets in.
func (b *builder) linkCloudIdentities() {
	if b.snapshot.Cloud == nil && len(b.snapshot.Principals) == 0 {
		return
	}
	link := func(account, user rbac.Subject) {
		if i, known := slices.BinarySearchFunc(b.subjects, user, rbac.Subject.Compare); known && b.snapshot.ServiceAccount(account) != nil {
			b.link(b.identity(account, withCredential), b.sources[i], usesCloudIdentity)
		}
	}
	for _, identity := range CloudIdentities(b.snapshot) {
		link(identity.Account.Subject(), rbac.Subject{Kind: rbac.KindUser, Name: identity.Identity})
	}
	for _, user := range b.subjectsOf(rbac.KindUser, "") {
		if match := workloadIdentity().FindStringSubmatch(user.Name); match != nil {
			link(rbac.ServiceAccount(match[1]+match[3], match[2]+match[4]), user)
		}
	}
	for _, group := range b.subjectsOf(rbac.KindGroup, "") {
		if namespace, isSet := snapshot.WorkloadSet(group.Name); isSet {
			for _, account := range b.snapshot.ServiceAccounts {
				if namespace == "" || account.Namespace == namespace {
					link(account.Subject(), group)
				}
			}
		}
	}
}
