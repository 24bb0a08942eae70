package auditlog

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
)

func TestDamageIsLocatedAndTheRestIsRead(t *testing.T) {
	good, other := logOf(sample[0]), logOf(sample[1])
	array := pretty(each([]request{sample[0], sample[1], sample[0]}, request.event))
	firstRecord, _, _ := strings.Cut(array, "\n  },")
	cutArray, _, _ := strings.Cut(array, "deployments")
	secondRecord := strings.Count(firstRecord, "\n") + 3
	for name, test := range map[string]struct {
		text     string
		gap      diag.GapKind
		line     int
		requests int
	}{
		"cut last line":             {good + other[:200], diag.GapLogCut, 2, 1},
		"cut first line":            {other[200:] + good, diag.GapLogCorrupt, 1, 1},
		"half a first line":         {other[:200] + "\n" + good, diag.GapLogCorrupt, 1, 1},
		"two records run as one":    {good + other[:200] + other + good, diag.GapLogCorrupt, 2, 2},
		"not JSON":                  {good + "\n\x00\x00 nonsense\n" + good, diag.GapLogCorrupt, 3, 2},
		"an event with no verb":     {good + strings.Replace(other, `"verb"`, `"berv"`, 1), diag.GapLogCorrupt, 2, 1},
		"nesting without end":       {good + `{"requestObject":` + strings.Repeat("[", 1e6) + "\n" + good, diag.GapLogCorrupt, 2, 2},
		"cut by CloudWatch":         {lines([]object{{"message": good}, {"message": other[:200]}}), diag.GapLogCorrupt, 2, 1},
		"foreign JSON":              {good + `{"level":"info","message":"hello","user":"x"}` + "\n", diag.GapLogForeign, 2, 1},
		"the server's own log":      {"I0501 12:00:00.000000  1 server.go:1] started {a}\n" + good, diag.GapLogForeign, 1, 1},
		"another Google service":    {good + `{"protoPayload":{"serviceName":"compute.googleapis.com","methodName":"v1.compute.instances.get"}}`, diag.GapLogForeign, 2, 1},
		"a warning before an array": {"WARNING: slow query\n" + array, diag.GapLogCorrupt, 1, 3},
		"cut array":                 {cutArray, diag.GapLogCut, secondRecord, 1},
		"lost quote in an array":    {strings.Replace(array, `"deployments"`, `"deployments`, 1), diag.GapLogCorrupt, secondRecord, 2},
		"lost brace in an array":    {strings.Replace(array, "\"patch\"\n  },", `"patch"`, 1), diag.GapLogCorrupt, secondRecord, 2},
		"cut list on one line":      {`{"items":[` + strings.TrimSpace(good) + "," + other[:200], diag.GapLogCut, 1, 1},
		"cut gzip":                  {strings.TrimSuffix(gzipped(good)+gzipped(other)[:20], "\n"), diag.GapLogCut, 2, 1},
	} {
		t.Run(name, func(t *testing.T) {
			profile := mustRead(t, test.text)
			if len(profile.Gaps) != 1 || profile.Logs[0].Requests != test.requests {
				t.Fatalf("%d requests, gaps %+v", profile.Logs[0].Requests, profile.Gaps)
			}
			if gap := profile.Gaps[0]; gap.Kind != test.gap || gap.Line != test.line || gap.Unreadable != (test.gap != diag.GapLogForeign) {
				t.Errorf("got %+v, want %s at line %d", gap, test.gap, test.line)
			}
		})
	}
}

func TestDamageIsCounted(t *testing.T) {
	profile := mustRead(t, strings.Repeat(strings.Repeat(logOf(sample[0]), 500)+"{oops\n", 7))
	expect(t, profile.Gaps[0].Message, "skipped 7 records (lines 501, 1002, 1503, 2004, 2505, ...) as corrupt; the skipped text could contain any request")
}

func TestNoEventIsAnError(t *testing.T) {
	for _, text := range []string{"", "\n", "[]", `{"items":[]}`, "kind: Role\n", `{"kind":"Pod"}`, "\x1f\x8b", logOf(sample[0])[:50],
		logOf(request{verb: "list", resource: "pods", stage: "RequestReceived"})} {
		if _, err := readText(t, text); err == nil || !strings.Contains(err.Error(), "no audit event") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

type endless byte

func (b endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(b)
	}
	return len(p), nil
}

func TestTheLimitOnARecord(t *testing.T) {
	for _, start := range []string{logOf(sample[0]), "[\n"} {
		_, err := Read(t.Context(), []string{"-"}, Options{Stdin: io.MultiReader(strings.NewReader(start+`{"a":"`), endless('x'))})
		if err == nil || err.Error() != "<stdin>:2: this record is longer than the limit of 64 MiB" {
			t.Errorf("got %v", err)
		}
	}
	large := sample[0].event()
	large["responseObject"] = strings.Repeat("x", 3*chunk)
	expect(t, summary(mustRead(t, lines([]object{large, large}))), "operator list pods cluster-wide [] x2")
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Read(ctx, []string{"-"}, Options{Stdin: endless('\n'), Progress: func(int64, int64) { cancel() }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestFoldersAndOrderAndCores(t *testing.T) {
	dir := writeFolder(t, map[string]string{
		"a.log": strings.Repeat(logOf(sample[:2]...), 1000), "old/b.log.gz": gzipped(logOf(sample[2:]...)), "README": "notes\n", ".hidden": "{oops",
	})
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	paths := []string{dir, filepath.Join(dir, "a.log")}
	var first needs.Profile
	for _, cores := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(cores)
		slices.Reverse(paths)
		profile, err := Read(t.Context(), paths, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if cores == 1 {
			first = profile
		} else if !reflect.DeepEqual(profile, first) {
			t.Errorf("%d cores give\n%+v\nand one gives\n%+v", cores, profile, first)
		}
	}
	expect(t, strings.ReplaceAll(summary(first), "x1000", "x1"), sampleSummary...)
	expect(t, gapSummary(first))
	if _, err := Read(t.Context(), []string{paths[0], filepath.Join(dir, "absent")}, Options{}); err == nil {
		t.Error("a file that does not exist was read")
	}
}
