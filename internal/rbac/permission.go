package rbac

import (
	"strings"
)

// Nameless as a Permission's Name is resourceNames [""]: only requests that carry no name.
const Nameless = "\x00"

// Permission is one verb on one resource or URL in one scope. Wildcards stay symbolic.
type Permission struct {
	Verb     string
	Group    string
	Resource string // with "/subresource"
	Scope    Scope
	Name     string // "" is every name
	URL      string // set instead of the four above
}

var (
	// AllResources is every verb on every resource, cluster-wide.
	AllResources = Permission{Verb: Wildcard, Group: Wildcard, Resource: Wildcard}
	// AllURLs is every verb on every non-resource URL.
	AllURLs = Permission{Verb: Wildcard, URL: Wildcard}
)

// Everything returns what cluster-admin allows.
func Everything() Set { return NewSet(AllResources, AllURLs) }

// Covers reports whether p allows every request that other does.
func (p Permission) Covers(other Permission) bool {
	if !wordCovers(p.Verb, other.Verb) {
		return false
	}
	if p.URL != "" || other.URL != "" {
		return p.URL != "" && other.URL != "" && urlCovers(p.URL, other.URL)
	}
	return resourceCovers(p.Resource, other.Resource) && wordCovers(p.Group, other.Group) &&
		p.Scope.Covers(other.Scope) && nameCovers(p.Name, other.Name)
}

func nameCovers(limit, other string) bool { return limit == "" || limit == other }

// Intersect returns the requests that both allow, if there are any.
func (p Permission) Intersect(other Permission) (Permission, bool) {
	overlap := (p.URL == "") == (other.URL == "")
	narrower := func(a, b string, covers func(pattern, value string) bool) string {
		if covers(a, b) {
			return b
		}
		overlap = overlap && covers(b, a)
		return a
	}
	both := Permission{
		Verb:     narrower(p.Verb, other.Verb, wordCovers),
		Group:    narrower(p.Group, other.Group, wordCovers),
		Resource: narrower(p.Resource, other.Resource, resourceCovers),
		Scope:    p.Scope,
		Name:     narrower(p.Name, other.Name, nameCovers),
		URL:      narrower(p.URL, other.URL, urlCovers),
	}
	if p.Scope.Covers(other.Scope) {
		both.Scope = other.Scope
	}
	return both, overlap && other.Scope.Covers(both.Scope)
}

// Overlaps reports whether some request is allowed by both.
func (p Permission) Overlaps(other Permission) bool {
	_, overlap := p.Intersect(other)
	return overlap
}

// HasWildcard reports whether p stands for more than one verb, group, resource or URL.
func (p Permission) HasWildcard() bool {
	return p.Verb == Wildcard || p.Group == Wildcard || p.BaseResource() == Wildcard || strings.HasSuffix(p.URL, Wildcard)
}

// BaseResource is the resource without its subresource.
func (p Permission) BaseResource() string {
	base, _ := SplitResource(p.Resource)
	return base
}

// Subresource is the part of the resource after "/", or "".
func (p Permission) Subresource() string {
	_, subresource := SplitResource(p.Resource)
	return subresource
}

// SplitResource takes "pods/exec" apart.
func SplitResource(resource string) (base, subresource string) {
	base, subresource, _ = strings.Cut(resource, "/")
	return base, subresource
}

// WithVerb returns the same permission for another verb.
func (p Permission) WithVerb(verb string) Permission {
	p.Verb = verb
	return p
}

// In returns the same permission in another scope.
func (p Permission) In(scope Scope) Permission {
	p.Scope = scope
	return p
}

// Area is the scope, or NonResource for a URL. Permissions sort by their area first.
func (p Permission) Area() Scope {
	if p.URL != "" {
		return NonResource
	}
	return p.Scope
}

// Request returns the request that asks for p. A wildcard in it is matched only by a wildcard.
// A scope with no name becomes a cluster-wide request, which only a grant that covers it allows.
func (p Permission) Request() Request {
	return Request{Verb: p.Verb, Group: p.Group, Resource: p.Resource, Namespace: p.Scope.Namespace(), Name: p.PlainName(), URL: p.URL}
}

// PlainName is Name as it stands in resourceNames.
func (p Permission) PlainName() string {
	if p.Name == Nameless {
		return ""
	}
	return p.Name
}

// Compare orders permissions by scope, group, resource, name and verb, with URLs last.
func (p Permission) Compare(other Permission) int {
	if p.URL != other.URL {
		return strings.Compare(p.URL, other.URL)
	}
	if p.Scope != other.Scope {
		return p.Scope.Compare(other.Scope)
	}
	for _, pair := range [...][2]string{{p.Group, other.Group}, {p.Resource, other.Resource}, {p.Name, other.Name}} {
		if pair[0] != pair[1] {
			return strings.Compare(pair[0], pair[1])
		}
	}
	return CompareVerbs(p.Verb, other.Verb)
}

// Target is the URL, or the resource as resource[.group][/subresource].
func (p Permission) Target() string {
	if p.URL != "" || p.Group == "" {
		return p.URL + p.Resource
	}
	base := p.BaseResource()
	return base + "." + p.Group + p.Resource[len(base):]
}

// ParseTarget reads resource[.group][/subresource], and is the inverse of Target for a resource.
func ParseTarget(target string) (group, resource string) {
	qualified, _ := SplitResource(target)
	base, group, _ := strings.Cut(qualified, ".")
	return group, base + target[len(qualified):]
}

// Where says the scope in words, or "" for a URL.
func (p Permission) Where() string {
	if p.URL != "" {
		return ""
	}
	return p.Scope.String()
}

// String reads as "get secrets named tls in shop".
func (p Permission) String() string {
	text := p.Verb + " " + p.Target()
	switch p.Name {
	case "":
	case Nameless:
		text += " with no name"
	default:
		text += " named " + p.Name
	}
	if where := p.Where(); where != "" {
		text += " " + where
	}
	return text
}
