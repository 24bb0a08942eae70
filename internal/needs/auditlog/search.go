package auditlog

import (
	"bytes"
	"hash/maphash"
	"net/http"
)

// finding is what the search of a JSON value gave. Where two meet, the later in this list stands.
type finding uint8

const (
	// noRequest is a value without any trace of a request.
	noRequest finding = iota
	// looseField is a name or a value of an event, and looseRecord an object or a row with some. Beside
	// an event they are the copies that a log service makes for its index. Alone, they are a request
	// in a form that cannot be read.
	looseField
	looseRecord
	// accounted is a value whose events were counted, or whose faults were noted.
	accounted
)

// maxSearch is how deep an event may lie in a record.
const maxSearch = 24

// place is where a value is.
type place struct {
	origin
	line, depth int
	// quoted is set within a string, whose lines are not those of the file.
	quoted bool
}

// below returns the place of what comes after some text.
func (at place) below(text []byte) place {
	if !at.quoted {
		at.line += bytes.Count(text, []byte("\n"))
	}
	return at
}

// search counts the events in a sound JSON value, wherever its wrapper keeps them: in a member, in
// an array, or as text in a string. It does not look inside an event, whose bodies are the client's.
func (w *worker) search(value []byte, at place) finding {
	defer func(used int) { w.scratch = w.scratch[:used] }(len(w.scratch))
	at.depth++
	c := newCursor(value, &w.scratch)
	switch b := c.peek(); {
	case at.depth > maxSearch:
		return w.searchWords(value, at)
	case b == '{':
		return w.searchObject(value, at, &response{})
	case b == '[':
		return w.searchArray(value, at)
	case b == '"':
		text := c.text()
		if at.quoted = true; c.failed {
			return w.searchWords(value, at)
		}
		return w.searchText(text, at)
	default:
		return noRequest
	}
}

func (w *worker) searchObject(object []byte, at place, reply *response) finding {
	c := newCursor(object, &w.scratch)
	e := w.decode(&c, at.origin)
	if !c.failed && !e.needsSearch && e.isComplete() {
		w.countOnce(e)
		return accounted
	}
	// What is refused before authentication has no user, and what has only just arrived need not have one.
	isAnonymous := e.isAuditEvent && !e.needsSearch && len(e.user.name) == 0
	if isAnonymous && e.code == http.StatusUnauthorized {
		w.file.events++
		return accounted
	}
	isArrival := isAnonymous && e.stage == received
	isCell, found, eventsBefore := e.isCell, noRequest, w.file.events
	if e.isAuditEvent {
		found = looseField
	}
	at.origin = e.wrapperOrigin()
	c = newCursor(object, &w.scratch)
	inner, counted := at, 0
	for more := c.enter('{', '}'); more; more = c.next('}') {
		key, value := c.key(), c.raw()
		start := c.pos - len(value)
		inner, counted = inner.below(object[counted:start]), start
		if isEventField(key) {
			found = max(found, looseField)
		}
		if !reply.note(key, value) && !isBody(key) {
			found = max(found, w.search(value, inner))
		}
	}
	isResponse := at.depth == 1 || w.file.events > eventsBefore || reply.hits != 0 || reply.hasError && reply.hasErrorStatus
	switch {
	case found != accounted && isArrival:
		w.file.events++
		return accounted
	case isResponse && w.file.addResponse(reply, at.line):
		return accounted
	case found == accounted, found == noRequest:
		return found
	case reply.isLogLine && reply.hasCaller:
		// A component's own log in JSON, which names the requests that were slow.
		return noRequest
	case isManifest(object):
		return noRequest
	case isCell:
		return looseField
	default:
		return looseRecord
	}
}

// isBody knows a body by its name, also where the name was flattened or renamed.
func isBody(key []byte) bool { return containsAny(key, "equestObject", "esponseObject") }

// isManifest reports whether an object is a role or an audit policy, which list verbs and users too.
func isManifest(object []byte) bool {
	return member(object, "apiVersion") != nil && member(object, "rules") != nil
}

// searchArray takes an array of objects or arrays as records, each of which must be accounted for.
// One with an event in a string is a row, such as Loki's [time, line, labels].
func (w *worker) searchArray(array []byte, at place) finding {
	var loose recordLines
	found, hasRecords, before, counted := noRequest, false, w.last, 0
	c := newCursor(array, &w.scratch)
	for more := c.enter('[', ']'); more; more = c.next(']') {
		value, last := c.raw(), w.last
		start := c.pos - len(value)
		at, counted = at.below(array[counted:start]), start
		w.last = before
		one := w.search(value, at)
		if w.last == before {
			w.last = last
		}
		if one == looseRecord {
			loose.add(at.line)
		}
		found, hasRecords = max(found, one), hasRecords || one == accounted && value[0] != '"'
	}
	if hasRecords {
		w.file.unknown.merge(loose)
	}
	if found == looseField {
		return looseRecord
	}
	return found
}

// searchText searches what a string holds: JSON, or lines as a file has them.
func (w *worker) searchText(text []byte, at place) finding {
	text = bytes.TrimSpace(text)
	if opensObject(text) {
		// Most such strings are an event, and this saves a pass over them.
		c := newCursor(text, &w.scratch)
		if e := w.decode(&c, at.origin); c.atEnd() && !c.failed && !e.needsSearch && e.isComplete() {
			w.countOnce(e)
			return accounted
		}
	}
	switch {
	case opensJSON(text) && isJSON(text, &w.scratch):
		return w.search(text, at)
	case isKlog(text):
		return noRequest
	case bytes.IndexByte(text, '\n') < 0:
		return w.searchLine(text, at, true)
	}
	found, before, hasLoose := noRequest, w.last, false
	for line := range bytes.Lines(text) {
		w.last = before
		one := w.searchLine(bytes.TrimSpace(line), at, false)
		found, hasLoose = max(found, one), hasLoose || one == looseField || one == looseRecord
	}
	if found == accounted && hasLoose {
		w.file.unknown.add(at.line)
	}
	return found
}

// searchLine takes a line for a cut event only if it is alone in its string. Otherwise more lines may be lost.
func (w *worker) searchLine(line []byte, at place, isAlone bool) finding {
	start, end := findJSON(line)
	switch {
	case start < 0:
	case isJSON(line[start:end], &w.scratch):
		if found := w.search(line[start:end], at); found != noRequest {
			return found
		}
	case isAlone && w.countCut(readCut(line[start:end]), at):
		return accounted
	case opensObject(line):
		w.file.addDamage(record{text: line, line: at.line})
		return accounted
	}
	return w.searchWords(line, at)
}

// searchWords is for text that cannot be taken apart.
func (w *worker) searchWords(text []byte, at place) finding {
	switch {
	case isEventValue(text) && !bytes.ContainsAny(text, "\" \t"):
		return looseField
	case isKlog(text):
		return noRequest
	case mayBeEvent(text):
		w.file.unknown.add(at.line)
		return accounted
	case mentionsRequest(text):
		return looseField
	default:
		return noRequest
	}
}

func isJSON(text []byte, scratch *[]byte) bool {
	c := newCursor(text, scratch)
	c.skip()
	return !c.failed && c.atEnd()
}

// countOnce counts an event that a search found, unless its wrapper had a copy of it in an earlier
// member, as one does that keeps both the line and its parsed form. It reports whether it counted.
func (w *worker) countOnce(e *event) bool {
	var hash maphash.Hash
	hash.SetSeed(w.seed)
	for _, field := range [...][]byte{e.id, {byte(e.stage), byte(e.code), byte(e.code >> 8)}, e.user.name, e.impersonated.name, e.verb, e.uri,
		e.group, e.resource, e.subresource, e.namespace, e.name, e.url} {
		_, _ = hash.Write(field)
		_ = hash.WriteByte(0xff)
	}
	if hash.Sum64() == w.last {
		return false
	}
	w.last = hash.Sum64()
	w.accept(e)
	return true
}
