package auditlog

import (
	"bytes"
	"regexp"
	"slices"

	"leastwise/internal/rbac"
)

// A trace is a sign that something which is not a readable event may still describe a request: an
// event as YAML, CSV or in the legacy format, with its fields flattened or renamed, or encoded.

// fieldNames are in lower case. Only audit events have such fields.
var fieldNames = []string{"auditid", "audit_id", "requesturi", "request_uri", "objectref", "object_ref", "requestreceivedtime", "impersonateduser"}

func containsAny(text []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

// isEventField reports whether a name, such as "kubernetes.audit.verb", is that of a field of an event.
func isEventField(name []byte) bool {
	var buffer [64]byte
	lower := append(buffer[:0], name...)
	for i, b := range lower {
		if b >= 'A' && b <= 'Z' {
			lower[i] = b - 'A' + 'a'
		}
	}
	return containsAny(lower, fieldNames...) || string(lower[bytes.LastIndexAny(lower, "._")+1:]) == "verb"
}

// isEventValue reports whether a whole string is something that a field of an event would hold.
func isEventValue(text []byte) bool {
	return isEventField(text) || isGKEMethod(text) || slices.Contains(rbac.StandardVerbs, string(text)) ||
		slices.ContainsFunc([]string{"/api/v1/", "/apis/", "system:serviceaccount:", "audit.k8s.io/"}, func(start string) bool {
			return bytes.HasPrefix(text, []byte(start))
		})
}

var (
	gkeMethod = regexp.MustCompile(`\bio\.k8s\.[\w.-]*\b(get|list|watch|create|update|patch|delete|deletecollection)\b`)
	// namedVerb is a field in any notation. verbCell is a cell of a table.
	namedVerb  = regexp.MustCompile(`\bverb\\*["']*\s*[:=,;>\t]`)
	verbCell   = regexp.MustCompile(`(^|[\t,;|])\s*"?(get|list|watch|create|update|patch|delete|deletecollection)"?\s*([\t,;|]|$)`)
	verbWord   = regexp.MustCompile(`\s(get|list|watch|create|update|patch|delete|deletecollection)\s`)
	base64Text = regexp.MustCompile(`^[\w+/=-]{60,}$`)
)

func isGKEMethod(text []byte) bool { return containsAny(text, "io.k8s.") && gkeMethod.Match(text) }

// hasTrace reports whether a line of text may describe a request.
func hasTrace(line []byte) bool { return mayBeEvent(line) || mentionsRequest(line) }

// mayBeEvent reports whether a text is, or stands in for, an event in some other notation.
func mayBeEvent(text []byte) bool {
	lower := bytes.ToLower(text)
	return containsAny(lower, fieldNames...) || containsAny(text, "AUDIT: id=", "git-lfs.github.com/spec") || isGKEMethod(text) ||
		containsAny(lower, "verb") && namedVerb.Match(lower) || isEncoded(text)
}

// isEncoded reports whether a text is JSON, gzip or zstd in base64, as queues deliver them.
func isEncoded(text []byte) bool {
	return containsAny(text[:min(len(text), 4)], "eyJ", "ewo", "W3si", "H4sI", "KLUv") && base64Text.Match(text)
}

// mentionsRequest reports whether a text has a verb in a cell, or next to a user or a path. The message of a refusal does too.
func mentionsRequest(text []byte) bool {
	lower := bytes.ToLower(text)
	return containsAny(lower, "system:", "/api/", "/apis/") && verbWord.Match(lower) || isRowWithVerb(lower)
}

// isRowWithVerb leaves out the lists of verbs in a role or an audit policy.
func isRowWithVerb(lower []byte) bool {
	return bytes.ContainsAny(lower, "\t,;|") && containsAny(lower, "get", "list", "watch", "ate", "patch", "delete") &&
		!containsAny(lower, "verbs") && verbCell.Match(lower)
}

func isBinary(text []byte) bool {
	const escape = 0x1b
	return slices.ContainsFunc(text, func(b byte) bool { return b < '\t' || b > '\r' && b < ' ' && b != escape })
}
