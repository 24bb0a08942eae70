package access

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// SimilarGrant is a grant that would allow a request if one thing were different.
type SimilarGrant struct {
	// Kind is what differs: missing-role, aggregation, namespace, name, spelling, api-group, subject, account,
	// subresource or verb.
	Kind    string
	Message string
	// Grant has no Rule for a binding to a missing role, or if the rule is gone.
	Grant Grant
}

var differenceOrder = []string{"missing-role", "aggregation", "namespace", "name", "spelling", "api-group", "subject", "account", "subresource", "verb"}

// SimilarGrants explains a refusal, likeliest mistakes first.
func (a *Authorizer) SimilarGrants(user rbac.User, request rbac.Request) []SimilarGrant {
	var similar []SimilarGrant
	for _, attachment := range a.Attachments(user) {
		scope := attachment.Binding.Namespace
		inScope := scope == "" || scope == request.Namespace
		if attachment.Role == nil && inScope {
			similar = append(similar, SimilarGrant{"missing-role", a.missingRole(attachment), attachment.Grant(nil)})
		}
		if attachment.Role != nil && inScope {
			similar = append(similar, overwrittenGrants(attachment, request)...)
		}
		for i := range attachment.rules() {
			grant := attachment.Grant(&attachment.Role.Rules[i])
			if !inScope && grant.Rule.Allows(request) {
				message := a.wrongScope(scope, request)
				if grant.Bound.IgnoredNamespace != "" && grant.Bound.IgnoredNamespace != scope {
					message += "; " + ignoredNamespace(grant.Bound)
				}
				similar = append(similar, SimilarGrant{"namespace", message, grant})
			} else if kind, message := singleDifference(&grant.Rule.Rule, request); inScope && kind != "" {
				similar = append(similar, SimilarGrant{kind, message, grant})
			}
		}
	}
	likely, others := a.misboundGrants(user, request)
	similar = append(similar, likely...)
	if len(similar) == 0 {
		// These are weak signs, which would hide a strong one.
		return append(a.maybeOverwritten(user, request), others...)
	}
	slices.SortStableFunc(similar, func(x, y SimilarGrant) int {
		return cmp.Compare(slices.Index(differenceOrder, x.Kind), slices.Index(differenceOrder, y.Kind))
	})
	return similar
}

func (a *Authorizer) missingRole(attachment Attachment) string {
	if a.Snapshot.Cluster == nil {
		return attachment.Binding.RoleTitle() + " is bound, but is not in the input"
	}
	return attachment.Binding.RoleTitle() + " is bound, but was not found in the cluster"
}

func (a *Authorizer) wrongScope(scope string, request rbac.Request) string {
	scoped := request.Permission()
	scoped.Scope, scoped.Name = rbac.InNamespace(scope), ""
	switch {
	case request.URL != "" || a.Snapshot.Catalog.Inert(scoped):
		return fmt.Sprintf("%s is cluster-scoped, so a RoleBinding cannot grant it", scoped.Target())
	case scoped.BaseResource() == "namespaces":
		return "allowed only on the Namespace " + scope + " itself"
	default:
		return "allowed in namespace " + scope
	}
}

// singleDifference tells which single change to the request would make the rule match.
func singleDifference(rule *rbac.Rule, request rbac.Request) (kind, message string) {
	allowsWith := func(values []string, set func(*rbac.Request, string)) []string {
		return slices.DeleteFunc(slices.Clone(values), func(value string) bool {
			changed := request
			set(&changed, value)
			return !rule.Allows(changed)
		})
	}
	if request.URL == "" && rule.AllowsSomeName(request) {
		return "name", "allowed only for the names " + quoted(rule.ResourceNames)
	}
	base := request.Permission().BaseResource()
	for _, resource := range allowsWith(rule.Resources, func(r *rbac.Request, value string) { r.Resource = value }) {
		switch other, _ := rbac.SplitResource(resource); {
		case resource == base+"/*" || resource == "*/*":
			return "spelling", fmt.Sprintf("the rule says %q, which is a literal name, not a wildcard", resource)
		case strings.EqualFold(resource, request.Resource) || strings.EqualFold(resource+"s", request.Resource):
			return "spelling", fmt.Sprintf("the rule says %q, but only the lower-case plural matches", resource)
		case other == base:
			kind, message = "subresource", fmt.Sprintf("allowed on %s, which is a separate permission", resource)
		}
	}
	if groups := allowsWith(rule.APIGroups, func(r *rbac.Request, value string) { r.Group = value }); len(groups) > 0 && !slices.Contains(rule.Resources, rbac.Wildcard) {
		return "api-group", fmt.Sprintf("the rule names the API group %s, but the request is in %q", quoted(groups), request.Group)
	}
	verbs := allowsWith(rule.Verbs, func(r *rbac.Request, value string) { r.Verb = value })
	if i := slices.IndexFunc(verbs, func(verb string) bool { return strings.EqualFold(verb, request.Verb) }); i >= 0 {
		return "spelling", fmt.Sprintf("the rule says %q, but verbs match only in lower case", verbs[i])
	}
	if len(verbs) > 0 {
		return "verb", "the rule allows only these verbs: " + strings.Join(verbs, ", ")
	}
	return kind, message
}

// overwrittenGrants finds the rules that would allow the request, but that aggregation replaces.
func overwrittenGrants(attachment Attachment, request rbac.Request) []SimilarGrant {
	var similar []SimilarGrant
	for _, role := range append([]*snapshot.Role{attachment.Role}, attachment.Role.Sources...) {
		i := slices.IndexFunc(role.Written, func(rule snapshot.Rule) bool { return rule.Allows(request) })
		if len(role.Aggregation) > 0 && i >= 0 && (request.URL == "" || attachment.Binding.Namespace == "") {
			message := fmt.Sprintf("%s has this rule, but its aggregationRule overwrites its rules; move the rule to a ClusterRole that it selects", role.Title())
			similar = append(similar, SimilarGrant{"aggregation", message, attachment.Grant(&role.Written[i])})
		}
	}
	return similar
}

// maybeOverwritten is for a cluster, which no longer has the rules that aggregation replaced.
func (a *Authorizer) maybeOverwritten(user rbac.User, request rbac.Request) []SimilarGrant {
	var similar []SimilarGrant
	for _, attachment := range a.AttachmentsIn(user, request.Namespace) {
		if role := attachment.Role; role != nil && role.Live && !role.BuiltIn && len(role.Aggregation) > 0 {
			message := role.Title() + " has an aggregationRule, which overwrites any rules in its manifest, and no ClusterRole that it selects has this rule"
			similar = append(similar, SimilarGrant{"aggregation", message, attachment.Grant(nil)})
		}
	}
	return similar
}

func quoted(values []string) string {
	text := fmt.Sprintf("%q", values)
	return strings.ReplaceAll(text[1:len(text)-1], `" "`, `", "`)
}

// Notes says where a decision alone would mislead about real requests.
func (a *Authorizer) Notes(user rbac.User, request rbac.Request, decision Decision) []string {
	var notes []string
	nameless := request
	nameless.Name = ""
	if decision.Allowed && request.Name != "" && !a.Allowed(user, nameless) {
		switch {
		case request.Naming() == rbac.NamedBySelector:
			notes = append(notes, "this is allowed only with the field selector metadata.name="+request.Name)
		case request.Naming() == rbac.NamedByApply:
			notes = append(notes, "a normal create request has no object name and is denied; this is allowed only for an apply or update that creates the object")
		}
	}
	for _, grant := range decision.Grants {
		if grant.Bound == nil || grant.Bound.IgnoredNamespace == "" {
			continue
		}
		// The namespace may have been meant to choose the members, or the scope.
		if grant.Bound.Subject.IsEveryone() || grant.Bound.IgnoredNamespace != request.Namespace {
			notes = append(notes, "in "+grant.Binding.Title()+", "+ignoredNamespace(grant.Bound))
			break
		}
	}
	if streams := []string{"pods/exec", "pods/attach", "pods/portforward"}; !decision.Allowed && request.Verb == "create" && slices.Contains(streams, request.Resource) {
		overWebSocket := request
		overWebSocket.Verb = "get"
		if !a.Snapshot.Version.WebSocketNeedsCreate() && a.Allowed(user, overWebSocket) {
			notes = append(notes, fmt.Sprintf("the subject can get %s, which is enough to use it over a WebSocket before Kubernetes 1.35", request.Resource))
		}
	}
	if node, ok := a.kubelet(user); ok && !decision.Allowed {
		selected := request
		selected.OnNode = node
		if a.Allowed(user, selected) {
			notes = append(notes, "the Node authorizer allows this with the field selector spec.nodeName="+node)
		}
	}
	if !decision.Allowed {
		notes = append(notes, a.otherWays(user, request)...)
	}
	return notes
}

// otherWays says which other permission of the user gives what a denied request would.
func (a *Authorizer) otherWays(user rbac.User, request rbac.Request) []string {
	var notes []string
	version := a.Snapshot.Version
	allowedAs := func(verb, resource string) bool {
		other := request
		other.Verb, other.Resource = verb, resource
		return a.Allowed(user, other)
	}
	if request.Group == "" && slices.Contains([]string{"nodes/pods", "nodes/healthz", "nodes/configz"}, request.Resource) && allowedAs(request.Verb, "nodes/proxy") {
		notes = append(notes, fmt.Sprintf("the subject can %s nodes/proxy, which a kubelet accepts for these endpoints too", request.Verb))
	}
	if request.Verb == "list" && version.HasWatchList() && allowedAs("watch", request.Resource) {
		notes = append(notes, "the subject can watch them, which shows every object too; an informer that uses watch-list needs no list")
	}
	node, isKubelet := a.kubelet(user)
	if isKubelet && version.HasPodCertificates() && request.Verb == "get" && request.Resource == "podcertificaterequests" && a.Snapshot.Cluster != nil {
		notes = append(notes, "the Node authorizer allows this if the request's spec.nodeName is "+node+"; Leastwise does not list these objects")
	}
	if version.HasConstrainedImpersonation() && request.Verb == "impersonate" && request.Group == "" {
		constrained := request
		constrained.Group, constrained.Verb = "authentication.k8s.io", "impersonate:user-info"
		if request.Resource == "serviceaccounts" {
			constrained.Verb = "impersonate:serviceaccount"
		}
		if a.Allowed(user, constrained) {
			notes = append(notes, "the subject has "+constrained.Verb+", so it can impersonate for the requests that its impersonate-on rules allow")
		}
	}
	return notes
}
