package auditlog

import (
	"encoding/base64"
	"encoding/csv"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"leastwise/internal/lists"
	"leastwise/internal/needs"
)

func elasticResponse(total int, sources []object) object {
	hits := make([]object, len(sources))
	for i, source := range sources {
		hits[i] = object{"_index": "k8s", "_id": fmt.Sprint(i), "_source": source}
	}
	return object{"took": 3, "timed_out": false, "_shards": object{"total": 2, "failed": 0},
		"hits": object{"total": object{"value": total, "relation": "eq"}, "hits": hits}}
}

func lokiResponse(requests []request, matched int) object {
	streams := each(requests, func(r request) object {
		return object{"stream": object{"job": "audit", "verb": r.verb, "auditID": "1"},
			"values": [][]any{{"1777636800000000000", compact(r.event()), object{"requestURI": "/api/v1/pods"}}}}
	})
	return object{"status": "success", "data": object{"resultType": "streams", "result": streams,
		"stats": object{"summary": object{"totalPostFilterLines": matched, "totalEntriesReturned": len(requests)}}}}
}

// splunkResult has the line, and the fields that Splunk extracts from it.
func splunkResult(r request) object {
	return object{"_raw": compact(r.event()), "_time": r.time(), "auditID": "1", "verb": r.verb, "user.username": operator, "stage": "ResponseComplete",
		"responseStatus.message": `User "system:anonymous" cannot get resource "pods"`, "requestObject.data.log": `{"auditID":`}
}

// serviceFormats are the exports of log services and shippers, which say nothing about the kind of cluster.
func serviceFormats(requests []request) map[string]format {
	text := func(r request) string { return compact(r.event()) }
	perLine := func(line func(request) string) string { return strings.Join(each(requests, line), "\n") + "\n" }
	jsonLines := func(wrap func(request) any) string { return lines(each(requests, wrap)) }
	agent := each(requests, func(r request) object {
		event := r.event()
		event["annotations"] = object{"authorization_k8s_io/decision": event["annotations"].(object)["authorization.k8s.io/decision"]}
		return object{"@timestamp": r.time(), "event": object{"original": text(r)}, "kubernetes": object{"audit": event}, "user": object{"name": operator}}
	})
	all := map[string]format{}
	for name, text := range map[string]string{
		"elasticdump":   jsonLines(func(r request) any { return object{"_index": "k8s", "_source": r.event()} }),
		"Elasticsearch": pretty(elasticResponse(len(requests), each(requests, request.event))),
		"Elastic Agent": compact(elasticResponse(len(requests), agent)) + "\n",
		"Filebeat": jsonLines(func(r request) any {
			return object{"@timestamp": r.time(), "message": text(r), "log": object{"offset": 1}}
		}),
		"Loki":            compact(lokiResponse(requests, len(requests))) + "\n",
		"Loki through jq": pretty(lokiResponse(requests, len(requests))),
		"logcli jsonl": jsonLines(func(r request) any {
			return object{"labels": object{"job": "audit"}, "line": text(r) + "\n", "timestamp": r.time()}
		}),
		"logcli":                 perLine(func(r request) string { return r.time() + ` {job="audit", verb="get"} ` + text(r) }),
		"logcli without labels":  perLine(func(r request) string { return r.time() + " {} " + text(r) }),
		"Splunk export":          jsonLines(func(r request) any { return object{"preview": false, "offset": 0, "result": splunkResult(r)} }),
		"Splunk results":         compact(object{"init_offset": 0, "messages": []any{}, "fields": []object{{"name": "auditID"}}, "results": each(requests, splunkResult)}),
		"Splunk rows":            pretty(object{"fields": []string{"verb", "_raw"}, "rows": each(requests, func(r request) []string { return []string{r.verb, text(r)} })}),
		"Splunk CSV":             asCSV(',', []string{"_time", "verb", "_raw"}, each(requests, func(r request) []string { return []string{r.time(), r.verb, text(r) + "\n"} })),
		"Splunk event collector": jsonLines(func(r request) any { return object{"time": 1, "event": r.event()} }),
		"Fluentd file":           perLine(func(r request) string { return r.time() + "\tkube.audit\t" + compact(object{"message": text(r)}) }),
		"Fluentd forward":        jsonLines(func(r request) any { return []any{"kube.audit", 1777636800, r.event()} }),
		"Fluent Bit file": perLine(func(r request) string {
			return "kube.audit: [1777636800.000000000, " + compact(object{"log": text(r)}) + "]"
		}),
		"Fluent Bit merged": jsonLines(func(r request) any { return with(r.event(), object{"date": 1.5, "log": text(r)}) }),
		"container runtime": perLine(func(r request) string { return r.time() + " stdout F " + text(r) }),
		"syslog": perLine(func(r request) string {
			return `<14>1 ` + r.time() + ` node audit - - [origin ip="192.0.2.1"] ` + text(r)
		}),
		"OpenTelemetry":        compact(object{"resourceLogs": []object{{"scopeLogs": []object{{"logRecords": each(requests, func(r request) object { return object{"body": object{"stringValue": text(r)}} })}}}}}),
		"array of strings":     pretty(each(requests, text)),
		"strings on lines":     lines(each(requests, text)),
		"a file in a string":   compact(object{"content": logOf(requests...)}),
		"beside an empty list": pretty(object{"items": []any{}, "more": each(requests, request.event)}),
	} {
		all[name] = format{needs.LogAPIServer, text}
	}
	all["aws logs tail"] = format{needs.LogEKS, perLine(func(r request) string { return r.time() + " kube-apiserver-audit-5f0c " + text(r) })}
	columns := slices.Sorted(maps.Keys(requests[0].aksRow()))
	all["AKSAudit as CSV"] = format{needs.LogAKSTable, asCSV(';', columns, each(requests, func(r request) []string {
		row := r.aksRow()
		return lists.Map(columns, func(name string) string { return row[name].(string) })
	}))}
	all["GKE in Splunk"] = format{needs.LogGKE, jsonLines(func(r request) any { return object{"result": object{"_raw": compact(object{"data": r.gkeEntry()})}} })}
	all["AKS in Elasticsearch"] = format{needs.LogAKSAdmin, jsonLines(func(r request) any {
		return object{"_source": object{"properties": object{"log": text(r)}, "category": "kube-audit-admin"}}
	})}
	return all
}

// unreadableForms are ways to write a request that the reader does not read.
var unreadableForms = map[string]func(request) string{
	"YAML":     func(r request) string { return asYAML(r.event()) },
	"GKE YAML": func(r request) string { return asYAML(r.gkeEntry()) },
	"legacy": func(r request) string {
		return fmt.Sprintf("%s AUDIT: id=\"1\" method=%q user=%q namespace=%q", r.time(), r.verb, operator, r.namespace)
	},
	"columns": func(r request) string { return r.time() + "\talice\t" + r.verb + "\t" + r.resource },
	"words":   func(r request) string { return r.time() + " " + operator + " " + r.verb + " " + r.resource },
	"base64":  func(r request) string { return base64.StdEncoding.EncodeToString([]byte(compact(r.event()))) },
	"Kinesis": func(r request) string { return compact(object{"data": []byte(gzipped(logOf(r)))}) },
	"flattened": func(r request) string {
		return compact(object{"user.username": "alice", "verb": r.verb, "objectRef.resource": r.resource})
	},
	"renamed": func(r request) string {
		return compact(object{"actor": operator, "operation": r.verb, "path": "/api/" + r.resourcePath()})
	},
	"reduced":     func(r request) string { return compact(object{"u": "alice", "v": r.verb, "r": r.resource}) },
	"Ruby's hash": func(r request) string { return strings.ReplaceAll(compact(r.event()), `":`, `"=>`) },
}

func asCSV(separator rune, header []string, rows [][]string) string {
	var out strings.Builder
	w := csv.NewWriter(&out)
	w.Comma = separator
	must(0, w.WriteAll(append([][]string{header}, rows...)))
	return out.String()
}

func TestDamagedRows(t *testing.T) {
	row := func(r request) string { return asCSV(',', []string{r.verb, compact(r.event())}, nil) }
	profile := mustRead(t, "verb,_raw\n"+row(sample[0])+"get,\n"+"a,b,c\n"+row(sample[1])[:100])
	expect(t, summary(profile), sampleSummary[0])
	expect(t, gapSummary(profile), "log-corrupt-record:4 log-unread:3")
}

func TestAnAnonymousRequestIsNotSearched(t *testing.T) {
	event := with(object{"user": object{}}, request{verb: "get", uri: "/?verb=x", code: 401, decision: "none"}.event())
	expect(t, gapSummary(mustRead(t, logOf(sample[0])+lines([]object{event, {"_source": event}}))))
}

func asYAML(value any) string {
	text, err := yaml.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func TestAnEventInABodyIsNotARequest(t *testing.T) {
	event := with(sample[0].event(), object{"requestObject": object{"data": object{"log": logOf(sample[1])}}})
	expect(t, summary(mustRead(t, lines([]object{{"_source": event}}))), sampleSummary[0])
}

func TestEachRecordOfAResponseIsAccountedFor(t *testing.T) {
	flattened := object{"verb": "get", "objectRef.resource": "secrets"}
	text := pretty(elasticResponse(3, []object{sample[0].event(), {"message": "started"}, flattened}))
	before, _, _ := strings.Cut(text, `"_id": "2"`)
	expect(t, gapSummary(mustRead(t, text)), fmt.Sprintf("log-unread:%d", strings.Count(before, "\n")))
}

func TestResponsesThatAreNotWhole(t *testing.T) {
	events := each(sample, request.event)
	fifty := slices.Repeat(sample, 10)
	elastic := func(changes object) object { return with(changes, elasticResponse(5, events)) }
	insights := func(status string, matched float64) object {
		return object{"results": [][]object{{{"field": "@message", "value": logOf(sample[0])}, {"field": "verb", "value": "list"}}},
			"status": status, "statistics": object{"recordsMatched": matched}}
	}
	for name, test := range map[string]struct {
		response object
		why      string
	}{
		"CloudWatch":            {object{"events": events, "nextToken": "abc"}, "token"},
		"CloudWatch, last page": {object{"events": events, "nextToken": nil}, ""},
		"an empty page":         {object{"events": []any{}, "NextToken": "abc"}, "token"},
		"get-log-events":        {object{"events": events, "nextForwardToken": "f/1"}, "get-log-events"},
		"Insights":              {insights("Complete", 1), ""},
		"Insights at its limit": {insights("Complete", 12345), "1 of the 12345"},
		"Insights too early":    {insights("Running", 1), "did not run to its end"},
		"Cloud Logging":         {object{"entries": each(sample, request.gkeEntry), "nextPageToken": "abc"}, "token"},
		"Log Analytics":         {object{"tables": []any{}, "error": object{"code": "PartialError"}}, "error"},
		"Elasticsearch":         {elasticResponse(812, events), "5 of the 812"},
		"no hits":               {elasticResponse(0, nil), ""},
		"size 0":                {elasticResponse(812, nil), "0 of the 812"},
		"Elasticsearch 6":       {object{"hits": object{"total": 6, "hits": events}}, "5 of the 6"},
		"a lower bound":         {object{"hits": object{"total": object{"value": 5, "relation": "gte"}, "hits": events}}, "more records"},
		"a timeout":             {elastic(object{"timed_out": true}), "did not run to its end"},
		"a lost shard":          {elastic(object{"_shards": object{"failed": 1}}), "shards"},
		"several searches":      {object{"responses": []object{elasticResponse(5, events), elasticResponse(9, events)}}, "5 of the 9"},
		"a search that failed":  {object{"responses": []object{elasticResponse(5, events), {"error": object{"type": "x"}, "status": 429}}}, "error"},
		"a refusal":             {object{"error": object{"type": "security_exception"}, "status": 403}, "error"},
		"a line with an error":  {object{"level": "warn", "error": "no leader"}, ""},
		"Loki's statistics":     {lokiResponse(sample, 900), "5 of the 900"},
		"Loki at its limit":     {lokiResponse(fifty, 0), "exactly 50"},
		"Splunk at its limit":   {object{"init_offset": 0, "results": each(fifty, splunkResult)}, "exactly 50"},
		"Splunk's second page":  {object{"init_offset": 100, "results": each(sample, splunkResult)}, "first result"},
		"Splunk's preview":      {object{"preview": true, "result": splunkResult(sample[0])}, "did not run to its end"},
		"Splunk's warning":      {object{"messages": []object{{"type": "WARN", "text": "results may be incomplete"}}, "results": each(sample, splunkResult)}, "warning"},
	} {
		for _, text := range []string{compact(test.response) + "\n", pretty(test.response)} {
			gaps := unreadable(readFolder(t, map[string]string{"audit.log": logOf(sample[0]), "export.json": text}))
			if test.why == "" && len(gaps) == 0 {
				continue
			}
			if len(gaps) != 1 || test.why == "" || gaps[0].Kind != "log-partial-response" || !strings.Contains(gaps[0].Message, test.why) {
				t.Errorf("%s: got %+v, want %q", name, gaps, test.why)
			}
		}
	}
}

func TestPagesThatAddUpAreWhole(t *testing.T) {
	events := each(slices.Concat(sample, sample[:1]), request.event)
	first, second := compact(elasticResponse(6, events[:3])), compact(elasticResponse(6, events[3:]))
	expect(t, gapSummary(readFolder(t, map[string]string{"1.json": first, "2.json": second, "3.json": compact(elasticResponse(6, nil))})))
	expect(t, gapSummary(readFolder(t, map[string]string{"1.json": first, "copy.json": first})), "log-partial-response:1 log-partial-response:1")
}
