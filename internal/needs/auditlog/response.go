package auditlog

import (
	"bytes"
	"fmt"
	"hash/crc64"
	"net/http"
	"strings"
)

// response is what a log service's answer says about itself, in the members around its records.
type response struct {
	// partial is why it has only a part of what was asked for, if it says so.
	partial string
	// records counts those in its list.
	records int
	// matched is how many records the query matched in all, or 0.
	matched int
	// hidesLimit is set for the answers that stop at a limit and do not say so.
	hidesLimit bool
	// hits identifies the records of a page from Elasticsearch.
	hits uint64

	// hasErrorStatus is an HTTP status of 400 or more.
	hasError, hasErrorStatus, hasMessage bool
	// isLogLine is set by a time or a level. An error in a line of some program's log is not the export's.
	isLogLine, hasCaller bool
}

// roundLimit divides the limits that tools have by default and that people choose: 100, 1000, 5000.
const roundLimit = 50

// note reads a member, and reports whether it is a token, in which there is nothing to search for.
func (r *response) note(key, value []byte) (isToken bool) {
	switch string(key) {
	case "nextToken", "NextToken", "nextPageToken", "next_page_token", "nextLink", "@odata.nextLink":
		r.partialIf(isSet(value), "it has a token for the next page")
		return true
	case "nextForwardToken":
		r.partialIf(isSet(value), "it is one page from get-log-events, which does not say whether there are more")
		return true
	case "_scroll_id", "pit_id", "@ptr":
		return true
	case "timed_out", "terminated_early", "is_partial", "is_running", "preview":
		r.partialIf(string(value) == "true", "the query did not run to its end")
	case "_shards":
		r.partialIf(wholeNumber(member(value, "failed")) > 0, "some shards did not answer")
	case "status":
		r.noteStatus(value)
	case "warnings":
		r.partialIf(isSet(value), "the service gave a warning")
	case "messages":
		for message := range elements(value) {
			r.partialIf(containsAny(member(message, "type"), "WARN", "ERROR", "FATAL"), "the service gave a warning or an error")
		}
	case "statistics":
		r.matched = wholeNumber(member(value, "recordsMatched"))
	case "hits":
		r.noteHits(value)
	case "init_offset":
		r.hidesLimit = true
		r.partialIf(wholeNumber(value) > 0, "it does not start at the first result")
	case "rows":
		r.records += length(value)
	case "data":
		r.noteStreams(value)
	case "error", "errors", "Error", "errorType", "__type":
		r.hasError = r.hasError || isSet(value)
	case "message", "Message":
		r.hasMessage = true
	case "time", "ts", "timestamp", "@timestamp", "_time", "date", "level", "severity":
		r.isLogLine = true
	case "caller":
		r.hasCaller = true
	}
	return false
}

func (r *response) partialIf(condition bool, reason string) {
	if condition && r.partial == "" {
		r.partial = reason
	}
}

// noteStatus knows the states of a CloudWatch Logs Insights query, and the usual words for a failure.
func (r *response) noteStatus(value []byte) {
	r.hasErrorStatus = wholeNumber(value) >= http.StatusBadRequest
	switch strings.ToLower(string(bytes.Trim(value, `"`))) {
	case "scheduled", "running", "cancelled", "timeout", "unknown":
		r.partialIf(true, "the query did not run to its end")
	case "failed", "failure", "error":
		r.hasError = true
	}
}

// noteHits reads Elasticsearch's {"total": {"value": 9, "relation": "eq"}, "hits": [...]}.
func (r *response) noteHits(value []byte) {
	hits, total := member(value, "hits"), member(value, "total")
	if hits == nil {
		return
	}
	r.records, r.hits = length(hits), crc64.Checksum(hits, crc64.MakeTable(crc64.ISO))|1
	r.matched = max(wholeNumber(total), wholeNumber(member(total, "value")))
	r.partialIf(total == nil && r.records > 0, "it does not say how many records the query matched")
	for hit := range elements(hits) {
		r.partialIf(member(hit, "_id") != nil && member(hit, "_source") == nil && member(hit, "fields") == nil, "its hits do not contain their records")
	}
	r.partialIf(string(member(total, "relation")) == `"gte"`, "the query matched more records than the service counts")
}

// noteStreams reads Loki's {"resultType": "streams", "result": [{"values": [...]}], "stats": {...}}.
func (r *response) noteStreams(data []byte) {
	if member(data, "resultType") == nil {
		return
	}
	r.hidesLimit = true
	for stream := range elements(member(data, "result")) {
		r.records += length(member(stream, "values"))
	}
	r.matched = wholeNumber(member(member(member(data, "stats"), "summary"), "totalPostFilterLines"))
}

// whyPartial returns "" if the response is whole, as far as it shows.
func (r *response) whyPartial() string {
	switch {
	case r.isLogLine && r.records == 0 && r.hits == 0:
		return ""
	case r.hasError:
		return "it reports an error"
	case r.partial != "":
		return r.partial
	case r.matched > r.records:
		return fewerThanMatched(r.records, r.matched)
	case r.hidesLimit && r.records > 0 && r.records%roundLimit == 0:
		return fmt.Sprintf("it has exactly %d records, so it probably stopped at the query's limit", r.records)
	default:
		return ""
	}
}

// isNumberedPage reports whether all that it lacks may be on other pages of the same search.
func (r *response) isNumberedPage() bool {
	return r.hits != 0 && r.partial == "" && !r.hasError && r.matched > r.records
}

func fewerThanMatched(records, matched int) string {
	return fmt.Sprintf("it has %d of the %d records that the query matched", records, matched)
}

func isSet(value []byte) bool {
	if c := newCursor(value, new([]byte)); c.peek() == '[' {
		return c.enter('[', ']')
	}
	return string(value) != "null" && string(value) != `""` && string(value) != "false" && string(value) != "{}"
}
