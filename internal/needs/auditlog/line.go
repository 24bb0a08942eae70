package auditlog

import (
	"bytes"
	"regexp"

	"leastwise/internal/needs"
)

var (
	// klogLine is a line of the ordinary log of a Kubernetes component, perhaps after what a container runtime
	// or an export puts first. The API server's shares standard output with the audit log under --audit-log-path=-.
	klogLine = regexp.MustCompile(`^(\S+\s+){0,3}([IWEF]\d{4} \d\d:\d\d:\d\d|Trace\[\d+\]:)`)
	// datedLine is a line of some program's log.
	datedLine    = regexp.MustCompile(`^(time="?|ts=|\[)?(\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} +\d+ )\d\d:\d\d`)
	checksumLine = regexp.MustCompile(`^\\?[0-9a-fA-F]{32,128}(\s|$)|^[\w-]+ ?\(.*\) ?= [0-9a-fA-F]+$`)
	eksStream    = regexp.MustCompile(`kube-apiserver-audit-[0-9a-f]+\b`)
	// labels are Loki's {job="audit"}, or syslog's [origin ip="192.0.2.1"], without the names.
	labels = regexp.MustCompile(`="(?:[^"\\]|\\.)*"[}\]]?|\{\}`)
)

// isKlog is false for a line that an event ran into.
func isKlog(line []byte) bool { return klogLine.Match(line) && !containsAny(line, `"auditID"`) }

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
	case header[0] >= '0' && header[0] <= '9' && !bytes.ContainsAny(header, " \t"), eksStream.Match(header):
		return needs.LogEKS
	default:
		return needs.LogAPIServer
	}
}

// readLine reads the record on a line, or else notes what sort of text it is.
func (w *worker) readLine(line []byte, number int) {
	text := bytes.TrimSuffix(bytes.TrimSpace(line), []byte(","))
	r := record{text: text, line: number, truncated: line[len(line)-1] != '\n'}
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
