package infer

import (
	"path"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/needs/gosource/flow"
	"leastwise/internal/rbac"
)

// urls records a request that is given as a path.
func (in *inference) urls(r request) {
	methods := r.Verbs
	if r.VerbsOf != nil {
		methods = in.methods(r)
	}
	for _, x := range in.Eval(r.URL, r.scope).Filled() {
		text, _, queried := strings.Cut(x.Text, "?")
		for _, method := range methods {
			u := use{when: in.Conds.And(r.when, x.Cond), outside: r.When, call: r.scope.Call, reason: r.Reason}
			permissions := []rbac.Permission{requestFor(method, text)}
			if x.Kind != flow.Const && !queried {
				permissions = requestsStartingWith(method, text)
				u.doubt = &doubt{kind: diag.GapUnknownPath, message: "requests a path that is known only at run time"}
			}
			for _, u.Permission = range permissions {
				in.addAs(r.scope.Client, u)
			}
		}
	}
}

// splitAPIPath returns the group of a path's segments, and those after its version.
func splitAPIPath(segments []string) (group string, rest []string, ok bool) {
	switch {
	case len(segments) >= 2 && segments[0] == "api":
		return "", segments[2:], true
	case len(segments) >= 3 && segments[0] == "apis":
		return segments[1], segments[3:], true
	default:
		return rbac.Wildcard, nil, false
	}
}

// requestFor reads a path as the API server does.
func requestFor(method, text string) rbac.Permission {
	text = path.Clean("/" + text)
	group, rest, _ := splitAPIPath(strings.Split(text[1:], "/"))
	if len(rest) == 0 {
		return rbac.Permission{Verb: method, URL: text}
	}
	p := rbac.Permission{Group: group}
	if len(rest) >= 3 && rest[0] == "namespaces" {
		p.Scope, rest = rbac.InNamespace(rest[1]), rest[2:]
	}
	p.Verb, p.Resource = verbOf(method, len(rest) > 1), rest[0]
	if len(rest) > 1 {
		p.Name = rest[1]
	}
	if len(rest) > 2 {
		p.Resource += "/" + rest[2]
	}
	return p
}

// requestsStartingWith returns all that a path could ask for, given how it starts.
func requestsStartingWith(method, prefix string) []rbac.Permission {
	segments := strings.Split(strings.TrimPrefix(prefix, "/"), "/")
	segments = segments[:len(segments)-1]
	var all []rbac.Permission
	group, _, isAPI := splitAPIPath(segments)
	if !isAPI {
		all = append(all, rbac.Permission{Verb: method, URL: "/" + strings.Join(append(slices.Clip(segments), rbac.Wildcard), "/")})
	}
	if len(segments) == 0 || segments[0] == "api" || segments[0] == "apis" {
		for _, named := range []bool{true, false} {
			all = append(all, rbac.Permission{Verb: verbOf(method, named), Group: group, Resource: rbac.Wildcard})
		}
	}
	return all
}
