package rbac

import (
	"encoding/binary"
	"slices"
	"strings"
)

// Wildcard matches any verb, API group or resource.
const Wildcard = "*"

// APIGroup is the API group of roles and bindings.
const APIGroup = "rbac.authorization.k8s.io"

// Request is what an authorizer is asked: a verb on either a resource or a URL.
type Request struct {
	Verb      string
	Group     string
	Resource  string // with "/subresource"
	Namespace string // "" is cluster-wide
	Name      string
	URL       string
	// OnNode is the value of a spec.nodeName field selector, which only the Node authorizer reads.
	OnNode string
}

// Permission returns the permission that r requires.
func (r Request) Permission() Permission {
	if r.URL != "" {
		return Permission{Verb: r.Verb, URL: r.URL}
	}
	return Permission{Verb: r.Verb, Group: r.Group, Resource: r.Resource, Scope: InNamespace(r.Namespace), Name: r.Name}
}

// Rule is a PolicyRule.
type Rule struct {
	APIGroups       []string `json:"apiGroups,omitempty" yaml:"apiGroups,omitempty"`
	Resources       []string `json:"resources,omitempty" yaml:"resources,omitempty"`
	ResourceNames   []string `json:"resourceNames,omitempty" yaml:"resourceNames,omitempty"`
	NonResourceURLs []string `json:"nonResourceURLs,omitempty" yaml:"nonResourceURLs,omitempty"`
	Verbs           []string `json:"verbs" yaml:"verbs"`
}

// Allows reports whether the rule matches the request. The namespace is the binding's concern.
func (r *Rule) Allows(request Request) bool {
	if request.URL != "" {
		return anyCovers(r.Verbs, request.Verb, wordCovers) && anyCovers(r.NonResourceURLs, request.URL, urlCovers)
	}
	return r.AllowsSomeName(request) && (len(r.ResourceNames) == 0 || slices.Contains(r.ResourceNames, request.Name))
}

// AllowsSomeName is Allows for a resource request, leaving resourceNames aside.
func (r *Rule) AllowsSomeName(request Request) bool {
	return anyCovers(r.Resources, request.Resource, resourceCovers) &&
		anyCovers(r.Verbs, request.Verb, wordCovers) &&
		anyCovers(r.APIGroups, request.Group, wordCovers)
}

// Permissions returns what the rule grants when it is bound in a scope.
// URLs are granted only cluster-wide.
func (r *Rule) Permissions(scope Scope) []Permission {
	return r.AppendPermissions(make([]Permission, 0, len(r.Verbs)*len(r.APIGroups)*len(r.Resources)*max(len(r.ResourceNames), 1)), scope)
}

// AppendPermissions adds the rule's Permissions to a list.
func (r *Rule) AppendPermissions(permissions []Permission, scope Scope) []Permission {
	names := r.ResourceNames
	if len(names) == 0 {
		names = []string{""}
	}
	for _, group := range r.APIGroups {
		for _, resource := range r.Resources {
			for _, name := range names {
				if name == "" && len(r.ResourceNames) > 0 {
					name = Nameless
				}
				for _, verb := range r.Verbs {
					permissions = append(permissions, Permission{Verb: verb, Group: group, Resource: resource, Scope: scope, Name: name})
				}
			}
		}
	}
	for _, url := range r.NonResourceURLs {
		if scope != ClusterWide || url == "" {
			continue
		}
		for _, verb := range r.Verbs {
			permissions = append(permissions, Permission{Verb: verb, URL: url})
		}
	}
	return permissions
}

// Equal reports whether two rules are written alike.
func (r *Rule) Equal(other *Rule) bool {
	return slices.Equal(r.Verbs, other.Verbs) && slices.Equal(r.Resources, other.Resources) &&
		slices.Equal(r.APIGroups, other.APIGroups) && slices.Equal(r.ResourceNames, other.ResourceNames) &&
		slices.Equal(r.NonResourceURLs, other.NonResourceURLs)
}

// Key is the same for rules that are Equal, for use in a map.
func (r *Rule) Key() string { return string(r.AppendKey(nil)) }

// AppendKey adds the rule's Key to those of other rules.
func (r *Rule) AppendKey(key []byte) []byte {
	for _, list := range [...][]string{r.Verbs, r.APIGroups, r.Resources, r.ResourceNames, r.NonResourceURLs} {
		key = appendKey(binary.AppendUvarint(key, uint64(len(list))), list...)
	}
	return key
}

func anyCovers(patterns []string, value string, covers func(pattern, value string) bool) bool {
	for _, pattern := range patterns {
		if covers(pattern, value) {
			return true
		}
	}
	return false
}

func wordCovers(pattern, word string) bool { return pattern == word || pattern == Wildcard }

// resourceCovers knows the only two wildcards, "*" and "*/subresource"; "pods/*" is a literal.
func resourceCovers(pattern, resource string) bool {
	if wordCovers(pattern, resource) {
		return true
	}
	wanted, ok := strings.CutPrefix(pattern, "*/")
	if !ok {
		return false
	}
	_, subresource := SplitResource(resource)
	return subresource != "" && subresource == wanted
}

func urlCovers(pattern, url string) bool {
	return pattern == url || strings.HasSuffix(pattern, Wildcard) && strings.HasPrefix(url, strings.TrimRight(pattern, Wildcard))
}
