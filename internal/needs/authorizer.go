package needs

import (
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/rbac"
)

// Authorizers is a set of the authorizers that allowed logged requests.
type Authorizers uint8

// The authorizers, in the order of authorizerNames.
const (
	ByAKS Authorizers = 1 << iota
	ByEKS
	ByGKE
	ByWebhook
	// ByBuiltIn stands for RBAC, the Node authorizer, and an event that gives no reason.
	ByBuiltIn
)

const webhookName = "webhook"

var authorizerNames = []string{rbac.ByAKS, rbac.ByEKS, rbac.ByGKE, webhookName, "built-in"}

// ReasonStart is how an authorizer begins the annotation authorization.k8s.io/reason when it allows a request.
type ReasonStart struct {
	Text string
	By   Authorizers
}

// ReasonStarts are the known ones. The Node authorizer and system:masters give no reason.
var ReasonStarts = []ReasonStart{
	{"RBAC:", ByBuiltIn},
	{"allowed by ClusterRoleBinding", ByBuiltIn},
	{"allowed by RoleBinding", ByBuiltIn},
	{"EKS Access Policy", ByEKS},
	{"access granted by IAM", ByGKE},
	{"Access allowed by Azure RBAC", ByAKS},
}

// Others returns the names of the authorizers that are not built in, sorted.
func (a Authorizers) Others() []string { return (a &^ ByBuiltIn).names() }

// OnlyOthers reports whether each request was allowed by an authorizer that is not built in.
func (a Authorizers) OnlyOthers() bool { return a != 0 && a&ByBuiltIn == 0 }

// IsZero keeps the usual case out of JSON.
func (a Authorizers) IsZero() bool { return a&^ByBuiltIn == 0 }

// join takes the empty set, which JSON and older releases leave, for the built-in authorizers.
func (a Authorizers) join(b Authorizers) Authorizers {
	switch {
	case a.IsZero() && b.IsZero():
		return 0
	case a.IsZero() || b.IsZero():
		return a | b | ByBuiltIn
	default:
		return a | b
	}
}

func (a Authorizers) names() []string {
	var names []string
	for i, name := range authorizerNames {
		if a&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// Describe names the authorizers that are not built in, for a sentence.
func (a Authorizers) Describe() string {
	phrases := map[string]string{rbac.ByAKS: "Azure RBAC", rbac.ByEKS: "an EKS access policy", rbac.ByGKE: "Google Cloud IAM", webhookName: "an authorization webhook"}
	names := a.Others()
	for i, name := range names {
		names[i] = phrases[name]
	}
	return strings.Join(names, " or ")
}

// MarshalText writes the names with commas between them.
func (a Authorizers) MarshalText() ([]byte, error) { return []byte(strings.Join(a.names(), ",")), nil }

// UnmarshalText reads what MarshalText wrote.
func (a *Authorizers) UnmarshalText(text []byte) error {
	*a = 0
	for name := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == ',' }) {
		i := slices.Index(authorizerNames, name)
		if i < 0 {
			return fmt.Errorf("allowedBy has %q, which is not one of %s", name, strings.Join(authorizerNames, ", "))
		}
		*a |= 1 << i
	}
	return nil
}
