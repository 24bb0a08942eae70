package auditlog

import (
	"bytes"

	"leastwise/internal/rbac"
)

// target is what a request is for: a resource or a URL.
type target struct {
	group, resource, subresource, namespace, name []byte
	url                                           []byte
}

// resolveTarget makes the target what the authorizer saw, and reports whether there is one. The
// server fills in objectRef from a request's body afterwards, so for writes the namespace comes
// from the path.
func (e *event) resolveTarget() bool {
	if len(e.url) > 0 {
		return true
	}
	path, _, _ := bytes.Cut(e.uri, []byte("?"))
	switch {
	case len(e.resource) == 0:
		e.target = parseAPIPath(path)
		if len(e.resource) == 0 {
			e.target = target{url: path}
			return len(path) > 0
		}
	case len(e.namespace) > 0 && isWrite(e.verb):
		if fromPath := parseAPIPath(path); bytes.Equal(fromPath.resource, e.resource) {
			e.namespace = fromPath.namespace
		}
	}
	if string(e.resource) == "namespaces" && len(e.group) == 0 && !e.carriesName() {
		e.namespace = nil
	}
	return true
}

func isWrite(verb []byte) bool {
	return string(verb) == "create" || string(verb) == "update" || string(verb) == "patch"
}

// carriesName reports whether the request had a name when it was authorized. A POST's is in its body.
func (e *event) carriesName() bool {
	return len(e.name) > 0 && !rbac.NamingOf(string(e.verb), len(e.subresource) > 0).NeedsAnyName()
}

// parseAPIPath reads /api/v1/... and /apis/GROUP/VERSION/... It finds no resource in other paths.
func parseAPIPath(path []byte) target {
	var group []byte
	prefix, rest := nextSegment(bytes.TrimPrefix(path, []byte("/")))
	switch string(prefix) {
	case "apis":
		group, rest = nextSegment(rest)
	case "api":
	default:
		return target{}
	}
	_, rest = nextSegment(rest)
	return parseResourcePath(group, bytes.TrimPrefix(rest, []byte("watch/")))
}

// parseResourcePath reads [namespaces/NAMESPACE/]RESOURCE[/NAME[/SUBRESOURCE]] as the API server does.
func parseResourcePath(group, path []byte) target {
	t := target{group: group}
	if scoped, ok := bytes.CutPrefix(path, []byte("namespaces/")); ok {
		var rest []byte
		t.namespace, rest = nextSegment(scoped)
		if len(rest) > 0 {
			if first, _ := nextSegment(rest); string(first) != "status" && string(first) != "finalize" {
				path = rest
			}
		}
	}
	t.resource, path = nextSegment(path)
	t.name, path = nextSegment(path)
	t.subresource, _ = nextSegment(path)
	return t
}

func nextSegment(path []byte) (segment, rest []byte) {
	if i := bytes.IndexByte(path, '/'); i >= 0 {
		return path[:i], path[i+1:]
	}
	return path, nil
}
