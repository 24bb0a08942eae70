package infer

import (
	"path"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/flow"
	"leastwise/internal/rbac"
)

// urls records a request that is given as a path.
func (in *inference) urls(r request) {
	methods := r.Verbs
	if r.VerbsOf != nil {
		methods = in.methods(r)
	}
	more := in.Whenever(present(in.Eval(r.Suffix, r.scope)))
	for _, x := range in.Eval(r.URL, r.scope).Filter(func(x flow.Member) bool { return !x.IsAbsent() }) {
		text, query, queried := strings.Cut(x.Prefix(), "?")
		known := x.Kind == flow.Const || x.Kind == flow.Zero || queried
		watches := in.watches(r)
		if strings.Contains(query, "watch") {
			watches = cond.Always
		} else if x.Kind != flow.Const {
			watches = in.Conds.Or(watches, in.Doubt(""))
		}
		u := use{Request: needs.Request{Outside: r.When, Doubt: r.doubt}, when: in.Conds.And(r.when, x.Cond), call: r.scope.Call, reason: r.Reason}
		unsure := u.doubted(diag.GapUnknownPath, "requests a path that is known only at run time")
		for _, method := range methods {
			if known {
				in.addPath(r, u, watches, requestFor(method, text))
				unsure.when = in.Conds.And(u.when, more)
			}
			in.addPath(r, unsure, watches, requestsStartingWith(method, text)...)
		}
	}
}

func (in *inference) addPath(r request, sent use, watches cond.Cond, permissions ...rbac.Permission) {
	for _, p := range permissions {
		u := sent.about(p)
		u.namespaces, u.names = in.Constant(p.Scope.Namespace()), in.Constant(p.Name)
		if p.Naming().NeedsAnyName() {
			u.names = nil
		}
		in.addAs(r.scope.Client, u)
		if p.Verb == "list" {
			u.Verb, u.when = "watch", in.Conds.And(u.when, watches)
			in.addAs(r.scope.Client, u)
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

// isInNamespace takes the segments after the version. A Namespace has two subresources of its own.
func isInNamespace(rest []string) bool {
	return len(rest) >= 3 && rest[0] == "namespaces" && rest[2] != "status" && rest[2] != "finalize"
}

// requestFor reads a path as the API server does.
func requestFor(method, text string) rbac.Permission {
	text = path.Clean("/" + text)
	group, rest, _ := splitAPIPath(strings.Split(text[1:], "/"))
	if len(rest) == 0 {
		return rbac.Permission{Verb: method, URL: text}
	}
	p := rbac.Permission{Group: group}
	if rest[0] == "watch" && len(rest) > 1 {
		method, rest = "watch", rest[1:]
	}
	if isInNamespace(rest) {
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
	// No resource answers a HEAD.
	if method == "head" || len(segments) > 0 && segments[0] != "api" && segments[0] != "apis" {
		return all
	}
	p := rbac.Permission{Group: group, Resource: rbac.Wildcard}
	if _, rest, _ := splitAPIPath(segments); isInNamespace(rest) {
		p.Scope = rbac.InNamespace(rest[1])
	}
	return append(all, p.WithVerb(verbOf(method, true)), p.WithVerb(verbOf(method, false)))
}
