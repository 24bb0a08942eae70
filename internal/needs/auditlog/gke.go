package auditlog

import (
	"bytes"
	"net/http"

	"leastwise/internal/needs"
)

// The gRPC codes that GKE writes in place of HTTP's.
const (
	grpcPermissionDenied = 7
	grpcUnauthenticated  = 16
)

// readGKEPayload reads a Cloud Audit Logs protoPayload. One from another service leaves e without a verb.
func (e *event) readGKEPayload(c *cursor) {
	var service, method, resourceName []byte
	granted := undecided
	for more := c.enter('{', '}'); more; more = c.next('}') {
		switch string(c.key()) {
		case "serviceName":
			service = c.text()
		case "methodName":
			method = c.text()
		case "resourceName":
			resourceName = c.text()
		case "authenticationInfo":
			e.readGKEPrincipal(c)
		case "authorizationInfo":
			granted = readGKEGranted(c)
		case "status":
			e.readPart(c, statusPart, 0)
		default:
			c.skip()
		}
	}
	if service != nil && string(service) != "k8s.io" {
		return
	}
	e.kind, e.isAuditEvent = needs.LogGKE, service != nil
	if e.decision == undecided {
		e.decision = granted
	}
	e.code = httpStatus(e.code)
	e.readGKEMethod(method, resourceName, c.scratch)
}

func httpStatus(code int) int {
	switch code {
	case grpcPermissionDenied:
		return http.StatusForbidden
	case grpcUnauthenticated:
		return http.StatusUnauthorized
	default:
		return code
	}
}

// readGKEMethod reads names such as io.k8s.apps.v1.deployments.patch and apps/v1/namespaces/shop/deployments/web.
func (e *event) readGKEMethod(method, resourceName []byte, scratch *[]byte) {
	dot := bytes.LastIndexByte(method, '.')
	e.verb = method[dot+1:]
	if dot >= 0 && string(method[:dot]) == "io.k8s" {
		start := len(*scratch)
		*scratch = append(append(*scratch, '/'), bytes.TrimPrefix(resourceName, []byte("/"))...)
		e.url, _, _ = bytes.Cut((*scratch)[start:], []byte("?"))
		return
	}
	group, rest := nextSegment(resourceName)
	if string(group) == "core" {
		group = nil
	}
	_, rest = nextSegment(rest)
	e.target = parseResourcePath(group, rest)
}

func (e *event) readGKEPrincipal(c *cursor) {
	for more := c.enter('{', '}'); more; more = c.next('}') {
		switch string(c.key()) {
		case "principalEmail":
			e.user.name = c.text()
		case "principalSubject":
			subject := c.text()
			if len(e.user.name) == 0 {
				e.user.name = subject
			}
		case "authoritySelector":
			e.impersonated.name = c.text()
		default:
			c.skip()
		}
	}
}

// readGKEGranted takes a check without "granted" as refused, since protobuf's JSON omits false.
func readGKEGranted(c *cursor) decision {
	all := undecided
	for more := c.enter('[', ']'); more; more = c.next(']') {
		one := forbidden
		for more := c.enter('{', '}'); more; more = c.next('}') {
			if key := c.key(); c.isTrue() && string(key) == "granted" {
				one = allowed
			}
		}
		all = max(all, one)
	}
	return all
}

// readGKEOperation tells the two entries of a long request apart.
func (e *event) readGKEOperation(c *cursor) {
	var first, last bool
	for more := c.enter('{', '}'); more; more = c.next('}') {
		key, set := string(c.key()), c.isTrue()
		first, last = first || set && key == "first", last || set && key == "last"
	}
	if first && !last {
		e.stage = started
	}
}
