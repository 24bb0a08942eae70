package snapshot

import (
	"regexp"
	"slices"
	"strings"
)

// usualAudiences matches what API servers are set up to accept: the names of the Service
// "kubernetes", the words that distributions choose, and the issuers of GKE and AKS. An API server
// with no --api-audiences accepts its issuer.
var usualAudiences = regexp.MustCompile(`^(` +
	`(https://)?kubernetes(\.default(\.svc(\.[\w.-]+)?)?|\.svc\.default)?(:443)?/?|api|k3s|rke2|` +
	`https://container\.googleapis\.com/v1/projects/.+/clusters/.+|` +
	`https://[\w.-]+\.oic\.prod-aks\.azure\.com/.*|(https://)?[\w.-]+\.azmk8s\.io` +
	`)$`)

// IsAPIAudience reports whether a token for the audience is taken to work on the API server. No API
// tells which audiences a server accepts, so the usual ones always count.
func (s *Snapshot) IsAPIAudience(audience string) bool {
	return audience == "" || usualAudiences.MatchString(audience) || slices.Contains(s.namedAudiences(), audience)
}

// otherServices matches the addresses of well-known services that take a pod's token, and of Services in the cluster.
var otherServices = regexp.MustCompile(`^https://(` +
	`(vault|openbao|sts|sigstore|fulcio|spire|istiod?|conjur|teleport)([.-][\w.-]*)?|` +
	`(iam|sts)\.googleapis\.com|login\.microsoftonline\.com|([\w.-]+\.)?(github\.com|hashicorp\.cloud)|[\w.-]+\.svc(\.cluster\.local)?` +
	`)(:\d+)?(/|$)`)

// MayBeAPIAudience reports whether an audience that IsAPIAudience does not know could be the API server's
// address or issuer. It cannot where the server's flags are known.
func (s *Snapshot) MayBeAPIAudience(audience string) bool {
	return strings.HasPrefix(audience, "https://") && len(s.namedAudiences()) == 0 &&
		(strings.Contains(audience, ":6443") || !otherServices.MatchString(audience))
}

// findNamedAudiences reads the flags of kube-apiserver, if it runs as a pod.
func (s *Snapshot) findNamedAudiences() []string {
	var audiences []string
	for _, w := range InNamespace(s.Workloads, SystemNamespace) {
		for _, container := range w.Pod.Containers {
			if container.Name != "kube-apiserver" {
				continue
			}
			accepted := flagValues(container, "--api-audiences")
			if len(accepted) == 0 {
				accepted = flagValues(container, "--service-account-issuer")
			}
			audiences = append(audiences, accepted...)
		}
	}
	return audiences
}

// flagValues returns the items of a flag that takes lists.
func flagValues(container Container, flag string) []string {
	var values []string
	words := slices.Concat(container.Command, container.Args)
	for i, word := range words {
		list, given := strings.CutPrefix(word, flag+"=")
		if word == flag && i+1 < len(words) {
			list, given = words[i+1], true
		}
		if given {
			values = append(values, strings.Split(list, ",")...)
		}
	}
	return values
}
