package auditlog

import (
	"cmp"
	"time"

	"leastwise/internal/needs"
	"leastwise/internal/needs/logsummary"
)

type stage uint8

const (
	completed stage = iota
	started
	received
)

type decision uint8

const (
	undecided decision = iota
	allowed
	forbidden
)

// identity is a user as an event has it. Its groups and extra are still JSON.
type identity struct {
	name, uid, groups, extra []byte
}

// origin is what the wrappers around an event say about its log.
type origin struct {
	kind needs.LogKind
	// admin is set by the wrappers of AKS's admin log.
	admin bool
}

// event holds the fields of one audit event that are used. They point into the input.
type event struct {
	origin
	id    []byte
	stage stage
	verb  []byte
	uri   []byte
	target
	user, impersonated identity
	// constraint is the verb that allowed a constrained impersonation: "impersonate:user-info".
	constraint []byte
	decision   decision
	reason     []byte
	code       int
	message    []byte
	// when is time, parsed.
	time []byte
	when time.Time
	// weight is how many events this one counts as. A row of a summary stands for many.
	weight int

	// isAuditEvent is set by a field that only audit events have.
	isAuditEvent bool
	// table is set by a column of AKS's tables.
	table bool
	// CloudWatch keeps an event under "message", and so do many log shippers. The other members tell them apart.
	inMessage, hasCloudWatchMember, hasOtherMember bool
	// isCell marks a cell of a CloudWatch Logs Insights result.
	isCell bool
	// needsSearch is set where a wrapper's member holds something other than one whole object.
	needsSearch bool
	// list is set where the record holds many events rather than one.
	list bool
	// isSummaryRow and isAthenaResult are set by a member that only those have.
	isSummaryRow, isAthenaResult bool
}

// maxWrappers bounds how often an event may be wrapped for readObject. A search goes deeper.
const maxWrappers = 4

// isListKey reports whether exports keep their records under this name.
func isListKey(key []byte) bool {
	switch string(key) {
	case "items", "events", "logEvents", "records", "entries", "results", "tables":
		return true
	}
	return false
}

// readObject reads an event, alone or in the wrapper of a cloud, in one pass. The names of their
// members do not clash, so nothing needs to know the format beforehand.
func (e *event) readObject(c *cursor, wrappers int) {
	for more := c.enter('{', '}'); more; more = c.next('}') {
		e.readField(c.key(), c, wrappers)
	}
}

func (e *event) readField(key []byte, c *cursor, wrappers int) {
	switch string(key) {
	case "auditID", "AuditId":
		e.id, e.isAuditEvent = c.raw(), true
	case "kind", "apiVersion", "level", "sourceIPs", "userAgent":
		c.skip()
	case "stage", "Stage":
		e.stage = stageNamed(c.text())
	case "verb":
		e.verb = c.text()
	case "Verb":
		e.verb, e.table = c.text(), true
	case "requestURI", "RequestUri":
		e.uri = c.text()
	case "requestReceivedTimestamp", "RequestReceivedTime":
		e.time = c.text()
	case "timestamp", "stageTimestamp", "TimeGenerated":
		text := c.text()
		if e.time == nil {
			e.time = text
		}
	case "user", "User":
		e.readPart(c, userPart, wrappers)
	case "impersonatedUser", "ImpersonatedUser":
		e.readPart(c, impersonatedPart, wrappers)
	case "objectRef", "ObjectRef":
		e.readPart(c, objectPart, wrappers)
	case "responseStatus", "ResponseStatus":
		e.readPart(c, statusPart, wrappers)
	case "annotations", "Annotations", "labels", "authenticationMetadata":
		e.readPart(c, annotationsPart, wrappers)
	default:
		e.readWrapper(key, c, wrappers)
	}
}

// readWrapper reads the fields that the clouds put around an event.
func (e *event) readWrapper(key []byte, c *cursor, wrappers int) {
	switch string(key) {
	case "field":
		e.isCell, e.hasCloudWatchMember = true, true
		c.skip()
	case "logStreamName", "logStream", "logGroup", "ingestionTime", "eventId":
		e.hasCloudWatchMember = true
		c.skip()
	case "id", "extractedFields":
		c.skip()
	case "message", "@message", "value":
		e.inMessage, e.hasCloudWatchMember = true, e.hasCloudWatchMember || key[0] == '@'
		e.readPart(c, wholeRecord, wrappers)
	case "properties", "log_s":
		e.kind = needs.LogAKS
		e.readPart(c, wholeRecord, wrappers)
	case "log":
		e.readPart(c, wholeRecord, wrappers)
	case "category", "Category", "Type":
		category := string(c.text())
		e.admin = e.admin || category == "kube-audit-admin" || category == "AKSAuditAdmin"
	case "protoPayload":
		e.readGKEPayload(c)
	case "operation":
		e.readGKEOperation(c)
	case logsummary.MarkColumn:
		e.isSummaryRow = wrappers == 0
		c.skip()
	case "ResultSet":
		e.isAthenaResult = wrappers == 0
		c.skip()
	default:
		if wrappers == 0 {
			e.hasOtherMember = true
			e.list = e.list || isListKey(key) && c.peek() == '['
		}
		c.skip()
	}
}

// part names an object within a record.
type part uint8

const (
	wholeRecord part = iota
	userPart
	impersonatedPart
	objectPart
	statusPart
	annotationsPart
)

// readPart reads an object, which exports may have put into a string. Other strings, such as the
// "None" that stands for null in some, are passed over.
func (e *event) readPart(c *cursor, which part, wrappers int) {
	if wrappers == maxWrappers {
		c.skip()
		return
	}
	if c.peek() == '"' {
		inner := newCursor(c.text(), c.scratch)
		if inner.peek() == '{' {
			e.readPart(&inner, which, wrappers)
			e.needsSearch = e.needsSearch || inner.failed || !inner.atEnd()
		}
		return
	}
	for more := c.enter('{', '}'); more; more = c.next('}') {
		key := c.key()
		switch which {
		case wholeRecord:
			e.readField(key, c, wrappers+1)
		case userPart:
			e.user.readField(key, c)
		case impersonatedPart:
			e.impersonated.readField(key, c)
		case objectPart:
			e.target.readField(key, c)
		case statusPart:
			e.readStatusField(key, c)
		case annotationsPart:
			e.readAnnotation(key, c)
		}
	}
}

func (i *identity) readField(key []byte, c *cursor) {
	switch string(key) {
	case "username":
		i.name = c.text()
	case "uid":
		i.uid = c.text()
	case "groups":
		i.groups = c.raw()
	case "extra":
		i.extra = c.raw()
	default:
		c.skip()
	}
}

func (t *target) readField(key []byte, c *cursor) {
	switch string(key) {
	case "apiGroup":
		t.group = c.text()
	case "resource":
		t.resource = c.text()
	case "subresource":
		t.subresource = c.text()
	case "namespace":
		t.namespace = c.text()
	case "name":
		t.name = c.text()
	default:
		c.skip()
	}
}

func (e *event) readStatusField(key []byte, c *cursor) {
	switch string(key) {
	case "code":
		e.code = c.number()
	case "message":
		e.message = c.text()
	default:
		c.skip()
	}
}

func (e *event) readAnnotation(key []byte, c *cursor) {
	switch string(key) {
	// Elasticsearch's agents replace the dots.
	case "authorization.k8s.io/decision", "authorization_k8s_io/decision":
		e.decision = cmp.Or(decisionNamed(c.text()), e.decision)
	case "authorization.k8s.io/reason", "authorization_k8s_io/reason":
		e.reason = c.textStart()
	case "impersonationConstraint":
		e.constraint = c.text()
	default:
		c.skip()
	}
}

func decisionNamed(name []byte) decision {
	switch string(name) {
	case "allow":
		return allowed
	case "forbid":
		return forbidden
	default:
		return undecided
	}
}

func stageNamed(name []byte) stage {
	switch string(name) {
	case "RequestReceived":
		return received
	case "ResponseStarted":
		return started
	default:
		return completed
	}
}

// isComplete reports whether the event says who asked for what.
func (e *event) isComplete() bool {
	return len(e.user.name) > 0 && len(e.verb) > 0 && e.resolveTarget()
}

// wrapperOrigin returns what the wrappers that were read say about the log.
func (e *event) wrapperOrigin() origin {
	if e.kind == "" && e.inMessage && (e.hasCloudWatchMember || !e.hasOtherMember) {
		return origin{needs.LogEKS, e.admin}
	}
	return e.origin
}

// logKind tells the kind of log from the wrappers that the event came in.
func (e *event) logKind() needs.LogKind {
	switch {
	case e.table && e.admin:
		return needs.LogAKSAdminTable
	case e.table:
		return needs.LogAKSTable
	case e.admin:
		return needs.LogAKSAdmin
	default:
		return cmp.Or(e.wrapperOrigin().kind, needs.LogAPIServer)
	}
}
