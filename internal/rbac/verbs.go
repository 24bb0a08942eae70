package rbac

import (
	"cmp"
	"slices"
	"strings"
)

// NodeRestriction checks these verbs when a kubelet asks for a credential that its pod does not
// name. The resource is the audience or the signer, and the name is the service account's.
const (
	VerbTokenAudience        = "request-serviceaccounts-token-audience"
	VerbPodCertificateSigner = "request-serviceaccounts-podcertificate-signer"
)

var (
	// StandardVerbs are the verbs of ordinary resource requests, in the order that people read them.
	StandardVerbs = []string{"get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"}
	// ReadVerbs are the standard verbs that change nothing.
	ReadVerbs = []string{"get", "list", "watch"}
	// APIServerVerbs belong to no request. The API server checks them while it handles another request.
	APIServerVerbs = []string{"approve", "attest", "bind", "escalate", "impersonate", "sign"}
	// SpecialVerbs are all the verbs that Kubernetes checks besides the standard ones. Verbs with a
	// colon, as in constrained impersonation, are not listed.
	SpecialVerbs = slices.Concat(APIServerVerbs, []string{"proxy", "use", VerbTokenAudience, VerbPodCertificateSigner, "unsafe-delete-ignore-read-errors"})
	// ResourceVerbs are the standard and the special verbs.
	ResourceVerbs = slices.Concat(StandardVerbs, SpecialVerbs)
	// URLVerbs are the verbs of requests for a URL.
	URLVerbs = []string{"get", "head", "post", "put", "patch", "delete", "options"}
)

// CompareVerbs puts the standard verbs first, in their order, and the rest by name.
func CompareVerbs(a, b string) int {
	if a == b {
		return 0
	}
	rank := func(verb string) uint { return uint(slices.Index(StandardVerbs, verb)) }
	return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(a, b))
}

// Naming says whether a request has an object's name when the API server authorizes it. Only a
// request with a name can match resourceNames.
type Naming int

// The kinds of naming.
const (
	// AlwaysNamed requests are for one object.
	AlwaysNamed Naming = iota
	// NamedBySelector is list and watch, which have a name only with the field selector metadata.name.
	NamedBySelector
	// NamedByApply is create. A POST has the name only in its body, but an apply or an update that
	// creates the object has it in the path.
	NamedByApply
	// NeverNamed is deletecollection.
	NeverNamed
)

// NamingOf returns the naming of a verb on a resource, or on a subresource.
func NamingOf(verb string, onSubresource bool) Naming {
	switch {
	case verb == "deletecollection":
		return NeverNamed
	case verb == "list", verb == "watch":
		return NamedBySelector
	case verb == "create" && !onSubresource:
		return NamedByApply
	default:
		return AlwaysNamed
	}
}

// Naming is that of the permission's requests.
func (p Permission) Naming() Naming { return NamingOf(p.Verb, p.Subresource() != "") }

// Naming is that of requests with this verb and resource.
func (r Request) Naming() Naming { return r.Permission().Naming() }

// NeedsAnyName reports whether the usual request has no name, whatever object it is meant for.
func (n Naming) NeedsAnyName() bool { return n == NamedByApply || n == NeverNamed }

// IsCollection reports whether the request is about many objects. With an empty namespace, it is
// about those of all namespaces.
func (n Naming) IsCollection() bool { return n == NamedBySelector || n == NeverNamed }
