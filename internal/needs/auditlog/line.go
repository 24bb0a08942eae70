package auditlog

import (
	"bytes"
	"regexp"

	"leastwise/internal/needs"
)

var (
	// datedLine is a line of some program's log.
	datedLine    = regexp.MustCompile(`^(time="?|ts=|\[)?(\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} +\d+ )\d\d:\d\d`)
	checksumLine = regexp.MustCompile(`^\\?[0-9a-fA-F]{32,128}(\s|$)|^[\w-]+ ?\(.*\) ?= [0-9a-fA-F]+$`)
	eksStream    = regexp.MustCompile(`kube-apiserver-audit-[0-9a-f]+\b`)
	// labels are Loki's {job="audit"}, or syslog's [origin ip="192.0.2.1"], without the names.
	labels = regexp.MustCompile(`="(?:[^"\\]|\\.)*"[}\]]?|\{\}`)
)

// isKlog reports whether a line is from the ordinary log of a Kubernetes component, perhaps after
// a few words from a container runtime or an export. The API server's shares standard output with
// the audit log under --audit-log-path=-, so an event may have run into the line.
func isKlog(line []byte) bool {
	rest := line
	for range 4 {
		if startsLike(rest, "Trace[0") || len(rest) > 0 && bytes.IndexByte([]byte("IWEF"), rest[0]) >= 0 && startsLike(rest[1:], "0000 00:00:00") {
			return !containsAny(line, `"auditID"`, `"auditID\"`)
		}
		space := bytes.IndexByte(rest[:min(len(rest), 100)], ' ')
		if space < 0 {
			break
		}
		rest = rest[space+1:]
	}
	return false
}

// startsLike takes each 0 in the pattern for any digit.
func startsLike(text []byte, pattern string) bool {
	for i := range len(pattern) {
		if i == len(text) || text[i] != pattern[i] && (pattern[i] != '0' || text[i] < '0' || text[i] > '9') {
			return false
		}
	}
	return true
}

// opensObject reports whether a text starts as a JSON object with members does.
func opensObject(text []byte) bool {
	if len(text) == 0 || text[0] != '{' {
		return false
	}
	c := cursor{data: text, pos: 1}
	return c.peek() == '"' || c.atEnd()
}

// opensJSON leaves out the brackets that start a line of text, as in "[0] kube.audit:".
func opensJSON(text []byte) bool {
	c := cursor{data: text, pos: 1}
	switch {
	case len(text) == 0:
		return false
	case text[0] != '[':
		return opensObject(text) || text[0] == '"' || string(text) == "{}"
	case c.take(']'):
		return c.atEnd() || c.peek() == '[' || c.peek() == '{'
	default:
		return c.atEnd() || c.peek() == '[' || c.peek() == '{' || c.peek() == '"'
	}
}

// findJSON returns where the JSON of a line starts and ends, or -1. It may follow a header, such as
// a time, a tag or labels. The rest of a damaged record is no header.
func findJSON(line []byte) (start, end int) {
	if opensJSON(line) {
		return 0, len(line)
	}
	for ; !opensObject(line[start:]); start++ {
		next := bytes.IndexByte(line[min(start+1, len(line)):], '{')
		if next < 0 {
			return -1, -1
		}
		start += next
	}
	header := bytes.Trim(line[:start], "\x00 \t")
	if bytes.ContainsAny(header, " \t") && isKlog(line) {
		return -1, -1
	}
	if bytes.ContainsAny(header, `"}`) {
		header = labels.ReplaceAll(header, nil)
	}
	if bytes.ContainsAny(header, `"}`) || bytes.HasSuffix(header, []byte("[")) || isBinary(header) {
		return -1, -1
	}
	// Fluent Bit writes tag: [time, record].
	if bytes.Count(header, []byte("[")) > bytes.Count(header, []byte("]")) {
		line = bytes.TrimSuffix(line, []byte("]"))
	}
	return start, len(line)
}

// kindAfter tells an export from CloudWatch by its header: a time alone, or with the name of EKS's log stream.
func kindAfter(header []byte) needs.LogKind {
	switch header = bytes.Trim(header, "\x00 \t\uFEFF"); {
	case len(header) == 0:
		return ""
	case header[0] >= '0' && header[0] <= '9' && !bytes.ContainsAny(header, " \t"), containsAny(header, "audit-") && eksStream.Match(header):
		return needs.LogEKS
	default:
		return needs.LogAPIServer
	}
}

// readLine reads the record on a line, or else notes what sort of text it is.
func (w *worker) readLine(line []byte, number int) {
	text := bytes.TrimSuffix(bytes.TrimSpace(line), []byte(","))
	r := record{text: text, line: number, isLine: true, truncated: line[len(line)-1] != '\n'}
	if bytes.HasPrefix(text, []byte(`{"`)) {
		w.readRecord(r)
		return
	}
	start, end := findJSON(text)
	switch {
	case len(text) == 0:
	case start < 0:
		w.file.addText(r)
	default:
		r.text, r.header, r.kind = text[start:end], text[:start], kindAfter(text[:start])
		w.readRecord(r)
	}
}
