package auditlog

import (
	"bytes"
	"slices"
)

// cutEvent is what is left of an event that was cut to a length. AKS does that at 16 KiB, and CloudWatch at its limit.
type cutEvent struct {
	// whole holds the fields that are complete, as an object. It is nil if they do not say who asked.
	whole []byte
	// inBody is set if the cut came after the start of the request's or the response's body.
	inBody bool
	// isAuthorized is set by the request's body, which the server records only after it has authorized the request.
	isAuthorized bool
}

// readCut reads the start of a JSON object that does not end.
//
// The server writes impersonatedUser straight after user. So a later field proves that the subject
// is known, and that the request was not made as someone else.
func readCut(text []byte) cutEvent {
	var cut cutEvent
	var hasUser, knowsSubject bool
	c, end := newCursor(text, new([]byte)), 0
	for more := c.enter('{', '}'); more; more = c.next('}') {
		switch key := string(c.key()); key {
		case "user":
			hasUser = true
		case "requestObject", "responseObject":
			cut.inBody, cut.isAuthorized = true, cut.isAuthorized || key == "requestObject"
			fallthrough
		case "sourceIPs", "userAgent", "objectRef", "responseStatus":
			knowsSubject = hasUser
		}
		c.skip()
		if !c.failed {
			end = c.pos
		}
	}
	// A mark such as "[Truncated...]" may follow the cut. More JSON would be what is left of another record.
	if c.failed && knowsSubject && !bytes.ContainsAny(text[c.failedAt:], `"{}`) {
		cut.whole = slices.Concat(text[:end], []byte("}"))
	}
	return cut
}

// hasCutMark reports whether a text ends in the words with which a service says that it cut it.
func hasCutMark(text []byte) bool {
	return containsAny(bytes.ToLower(text[max(0, len(text)-32):]), "truncated")
}

func (e *event) lacksResult() bool {
	return e.decision == undecided && e.code == 0 && e.stage != received
}

// countCut counts the request of a cut event, and reports whether enough of it was left.
func (w *worker) countCut(cut cutEvent, at place) bool {
	c := newCursor(cut.whole, &w.scratch)
	e := w.decode(&c, at.origin)
	if c.failed || !e.isComplete() {
		return false
	}
	if cut.isAuthorized && e.decision == undecided {
		e.decision = allowed
	}
	if w.countOnce(e) && e.lacksResult() {
		w.file.unanswered.add(at.line)
	}
	return true
}
