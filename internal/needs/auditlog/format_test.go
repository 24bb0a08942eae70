package auditlog

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/test/testenv"
)

var sample = []request{
	{verb: "list", resource: "pods"},
	{verb: "patch", group: "apps", resource: "deployments", sub: "scale", namespace: "shop", name: "web", second: 1},
	{verb: "get", resource: "secrets", namespace: "billing", name: "db", decision: "forbid", code: 403, second: 2},
	{verb: "update", resource: "namespaces", sub: "finalize", namespace: "old", name: "old", second: 3},
	{verb: "get", uri: "/metrics", second: 4},
}

var sampleSummary = []string{
	"operator list pods cluster-wide [] x1",
	"operator update namespaces/finalize in old [old] x1",
	"operator patch deployments.apps/scale in shop [web] x1",
	"operator get /metrics [] x1",
	"denied: operator get secrets in billing [db] x1",
}

type format struct {
	kind needs.LogKind
	text string
}

func formats(requests []request) map[string]format {
	events := each(requests, request.event)
	wrapped := func(wrap func(event string) object) []object {
		return each(requests, func(r request) object { return wrap(compact(r.event())) })
	}
	cloudWatch := wrapped(func(e string) object { return object{"timestamp": 1, "message": e} })
	diagnostic := wrapped(func(e string) object { return object{"category": "kube-audit", "properties": object{"log": e}} })
	rows, entries := each(requests, request.aksRow), each(requests, request.gkeEntry)
	names := slices.Sorted(maps.Keys(rows[0]))
	var columns []object
	cells := make([][]any, len(rows))
	for _, name := range names {
		columns = append(columns, object{"name": name, "type": "dynamic"})
		for i, row := range rows {
			cells[i] = append(cells[i], row[name])
		}
	}
	table := object{"tables": []object{{"columns": columns, "rows": cells}}}
	all := map[string]format{
		"lines":              {needs.LogAPIServer, lines(events)},
		"event list":         {needs.LogAPIServer, pretty(object{"kind": "EventList", "items": events})},
		"one-line list":      {needs.LogAPIServer, compact(object{"kind": "EventList", "items": events})},
		"webhook deliveries": {needs.LogAPIServer, lines([]object{{"items": events[:2]}, {"items": events[2:]}})},
		"array":              {needs.LogAPIServer, compact(events) + "\n"},
		"array by lines":     {needs.LogAPIServer, "[\n" + strings.Join(each(requests, func(r request) string { return compact(r.event()) }), ",\n") + "\n]"},
		"through jq":         {needs.LogAPIServer, strings.Join(each(requests, func(r request) string { return pretty(r.event()) }), "")},
		"end to end":         {needs.LogAPIServer, strings.ReplaceAll(lines(events), "\n", "") + "\n"},
		"container log":      {needs.LogAPIServer, lines(wrapped(func(e string) object { return object{"log": e + "\n", "stream": "stdout"} }))},
		"CloudWatch":         {needs.LogEKS, pretty(object{"events": cloudWatch, "searchedLogStreams": []object{{"logStreamName": "a"}}})},
		"CloudWatch stream":  {needs.LogEKS, compact(object{"logEvents": cloudWatch[:1]}) + compact(object{"logEvents": cloudWatch[1:]})},
		"Logs Insights": {needs.LogEKS, pretty(object{"results": each(requests, func(r request) []object {
			return []object{{"field": "@timestamp", "value": r.time()}, {"field": "@message", "value": compact(r.event())}}
		})})},
		"S3 export":           {needs.LogEKS, strings.Join(each(requests, func(r request) string { return r.time() + " " + logOf(r) }), "")},
		"AKS diagnostic":      {needs.LogAKS, lines(diagnostic)},
		"AKS event hub":       {needs.LogAKS, pretty(object{"records": diagnostic})},
		"AzureDiagnostics":    {needs.LogAKSAdmin, pretty(wrapped(func(e string) object { return object{"Category": "kube-audit-admin", "log_s": e} }))},
		"AKSAudit":            {needs.LogAKSTable, pretty(rows)},
		"AKSAudit by REST":    {needs.LogAKSTable, pretty(table)},
		"REST on one line":    {needs.LogAKSTable, compact(table) + "\n"},
		"rows before columns": {needs.LogAKSTable, `{"tables":[{"rows":` + pretty(cells) + `,"columns":` + pretty(columns) + "}]}"},
		"times from a query":  {needs.LogAKSTable, strings.NewReplacer("01T12", "01 12", `Z"`, `+0000"`).Replace(pretty(rows))},
		"gcloud":              {needs.LogGKE, pretty(entries)},
		"GKE sink":            {needs.LogGKE, lines(entries)},
	}
	maps.Copy(all, serviceFormats(requests))
	return all
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func TestEveryFormatHoweverSaved(t *testing.T) {
	skipIfShort(t)
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	if err != nil {
		t.Fatal(err)
	}
	savings := map[string]func(string) string{
		"plain": func(s string) string { return s },
		"CRLF":  func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":   func(s string) string { return "\uFEFF" + s },
		"tabs":  func(s string) string { return "\n\n" + strings.ReplaceAll(s, "  ", "\t") + "\n\n" },
		"flat":  func(s string) string { return strings.ReplaceAll(s, "  ", "") },
		"gzip":  gzipped,
		"NULs":  func(s string) string { return strings.Repeat("\x00", 5000) + s },
		"tar":   func(s string) string { return tarred("audit.log", s) },
		"zip":   func(s string) string { return zipped("audit.log", s) },
		"zstd":  func(s string) string { return string(encoder.EncodeAll([]byte(s), nil)) },
		"UTF-16": func(s string) string {
			wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return wide
		},
	}
	for name, format := range formats(sample) {
		for saving, save := range savings {
			t.Run(name+"/"+saving, func(t *testing.T) {
				profile := mustRead(t, save(format.text))
				expect(t, summary(profile), sampleSummary...)
				expect(t, gapSummary(profile))
				log := profile.Logs[0]
				if log.Kind != format.kind || log.Requests != len(sample) || !log.From.Equal(epoch) || !log.To.Equal(epoch.Add(4*time.Second)) {
					t.Errorf("the log is %+v", log)
				}
			})
		}
	}
}

// Documents that are many buffers long have records that straddle the buffers' ends.
func TestLongInputInEveryFormat(t *testing.T) {
	const repeats = 251 // Not round, or a response would seem to have stopped at its limit.
	for name, format := range formats(slices.Repeat(sample, repeats)) {
		t.Run(name, func(t *testing.T) {
			if name != "lines" && name != "CloudWatch" && name != "Splunk CSV" {
				skipIfShort(t)
			}
			profile := mustRead(t, format.text)
			expect(t, strings.ReplaceAll(summary(profile), "x251", "x1"), sampleSummary...)
			if got := profile.Logs[0].Requests; got != repeats*len(sample) || len(profile.Gaps) > 0 {
				t.Errorf("%d requests, gaps %v", got, profile.Gaps)
			}
		})
	}
}

func TestSamplesOfEachFormat(t *testing.T) {
	dir := testenv.Testdata(t, "audit-logs")
	data, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	if err != nil {
		t.Fatal(err)
	}
	var expected []struct {
		User, ImpersonatedUser, Verb, Group, Resource, Subresource, Namespace, Name, Decision string
		Groups                                                                                []string
		Time                                                                                  time.Time
	}
	if err := json.Unmarshal(data, &expected); err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*.*"))
	files = slices.DeleteFunc(files, func(file string) bool {
		return slices.Contains([]string{"README.md", "expected.json", "apiserver-edge-cases.jsonl"}, filepath.Base(file))
	})
	if len(files) < 11 {
		t.Fatalf("only %d samples", len(files))
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			profile, err := Read(t.Context(), []string{file}, Options{})
			if err != nil || len(profile.Gaps) > 0 || profile.Logs[0].Requests != len(expected) {
				t.Fatalf("%v, %+v", err, profile)
			}
			kind := profile.Logs[0].Kind
			for _, want := range expected {
				subject, list := rbac.FromUsername(want.User), profile.Needs
				if groups := profile.GroupsOf(subject); kind != needs.LogGKE && !slices.Equal(groups, slices.Sorted(slices.Values(want.Groups))) {
					t.Errorf("groups %v, want %v", groups, want.Groups)
				}
				if want.ImpersonatedUser != "" && kind != needs.LogAKSTable {
					subject = rbac.FromUsername(want.ImpersonatedUser)
				}
				if want.Decision == "forbid" {
					list = profile.Denied
				}
				p := rbac.Permission{Verb: want.Verb, Group: want.Group, Resource: strings.TrimSuffix(want.Resource+"/"+want.Subresource, "/"), Scope: rbac.InNamespace(want.Namespace)}
				if !slices.ContainsFunc(list, func(n needs.Need) bool {
					logged, _ := n.Logged()
					return n.Subject == subject && n.Permission == p && logged.Count == 1 && logged.Time.Equal(want.Time) && strings.Join(logged.Names, "") == want.Name
				}) {
					t.Errorf("no %s for %s in\n%s", p, subject, summary(profile))
				}
			}
		})
	}
}
