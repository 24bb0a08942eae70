package auditlog

import (
	"strings"
	"testing"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
)

// asWritten is r's event with a body, and with its fields in the order in which the server writes them.
func asWritten(r request) string {
	event := with(r.event(), object{"requestObject": object{"data": strings.Repeat("x", 40) + `"é\`, "replicas": 12, "items": []any{true}}})
	var members []string
	for _, name := range strings.Fields(`kind apiVersion level auditID stage requestURI verb user impersonatedUser sourceIPs userAgent
		objectRef responseStatus requestObject requestReceivedTimestamp stageTimestamp annotations`) {
		if value, ok := event[name]; ok {
			members = append(members, compact(name)+":"+compact(value))
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

func cutInBody(r request) string {
	start, _, _ := strings.Cut(asWritten(r), "xxxxx")
	return start
}

// Wherever the cut is, the result is the whole event's or a gap, and from sourceIPs on it is the whole event's.
func TestACutAtEveryByte(t *testing.T) {
	skipIfShort(t)
	r := sample[1]
	r.as = deployer
	event, other := asWritten(r), lines([]object{{"message": logOf(sample[0])}})
	want := summary(mustRead(t, other+event))
	for _, mark := range []string{"", "[Truncated...]"} {
		for end := len(`{"`); end < len(event); end++ {
			profile := mustRead(t, other+lines([]object{{"message": event[:end] + mark}}))
			isUsable, isAnswered := strings.Contains(event[:end], `"sourceIPs"`), strings.Contains(event[:end], `"message":""}`)
			switch got := summary(profile); {
			case isUsable && (got != want || diag.AnyUnreadable(profile.Gaps) || isAnswered != (len(profile.Gaps) == 0)):
				t.Fatalf("%s gives\n%s\n%+v", event[:end]+mark, got, profile.Gaps)
			case !isUsable && (got != sampleSummary[0] || !diag.AnyUnreadable(profile.Gaps)):
				t.Fatalf("%s gives\n%s\n%+v", event[:end]+mark, got, profile.Gaps)
			}
		}
	}
}

func TestCutRecords(t *testing.T) {
	cut, rejected := cutInBody(sample[1]), sample[1]
	rejected.code = 403
	for name, test := range map[string]struct {
		text string
		kind needs.LogKind
	}{
		"AKS":                   {lines([]object{{"properties": object{"log": cut}, "category": "kube-audit"}}), needs.LogAKS},
		"AKS's admin log":       {`{"log_s":` + compact(cut) + `,"Category":"kube-audit-admin"}`, needs.LogAKSAdmin},
		"CloudWatch":            {pretty(object{"events": []object{{"message": cut + "[Truncated...]"}}}), needs.LogEKS},
		"S3 export":             {sample[1].time() + " " + cut + "[Truncated...]", needs.LogEKS},
		"Splunk":                {lines([]object{{"result": object{"_raw": cut}}}), needs.LogAPIServer},
		"a line":                {cut + "\n", needs.LogAPIServer},
		"rejected by admission": {cutInBody(rejected) + "\n", needs.LogAPIServer},
	} {
		profile := mustRead(t, test.text)
		if summary(profile) != sampleSummary[2] || len(profile.Gaps) > 0 || profile.Logs[0].Kind != test.kind {
			t.Errorf("%s: got %+v", name, profile)
		}
	}
}

func TestDamageIsNotTakenForACut(t *testing.T) {
	good, cut := logOf(sample[0]), cutInBody(sample[1])
	for text, want := range map[string]string{
		cut:                                      "log-cut-short:2",
		`{"items":[` + cut + "\n":                "log-corrupt-record:2",
		lines([]object{{"content": good + cut}}): "log-corrupt-record:2",
		cut + good:                               "log-corrupt-record:2",
		lines([]object{{"message": cut + good}}): "log-corrupt-record:2",
	} {
		expect(t, gapSummary(mustRead(t, good+text)), want)
	}
}
