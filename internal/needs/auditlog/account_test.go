package auditlog

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/test/seeded"
)

func writeFolder(t testing.TB, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o755))
		must(0, os.WriteFile(path, []byte(text), 0o644))
	}
	return dir
}

func readFolder(t testing.TB, files map[string]string) needs.Profile {
	t.Helper()
	profile, err := Read(t.Context(), []string{writeFolder(t, files)}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return profile
}

func unreadable(profile needs.Profile) []diag.Gap {
	return lists.Filter(profile.Gaps, func(gap diag.Gap) bool { return gap.Unreadable })
}

// companions are found beside logs, and hold no request.
var companions = map[string]string{
	"README":            "Logs of the shop cluster.\nSee who did what with: jq '.verb, .objectRef' audit.log\n",
	"README.md":         "# Logs\n\nEach line is like this one:\n\n```json\n" + logOf(request{user: "example", verb: "get", resource: "nodes"}) + "```\n",
	"notes.txt":         "[ ] ask Zo\xeb for last week's logs\n\"urgent\"\n42\n",
	"SHA256SUMS":        strings.Repeat("ab", 32) + "  audit.log\n",
	"audit.log.md5":     "MD5 (audit.log) = " + strings.Repeat("ab", 16),
	"hashes":            strings.Repeat("12", 32) + " *audit.log\n",
	"audit.log.sig":     "\x89\x02\x33\x04\x00{\"\n",
	"policy.yaml":       "apiVersion: audit.k8s.io/v1\nkind: Policy\nomitStages: [RequestReceived]\nrules:\n- level: None\n  users: [\"system:kube-proxy\"]\n  verbs: [get, list, watch]\n",
	"export.sh":         "#!/bin/sh\njq -c 'select(.auditID)' raw >audit.log\n",
	"empty.log":         "",
	"no-results.json":   `{"events": [], "searchedLogStreams": []}`,
	".git/objects/pack": "PACK\x00\x00\x00\x02",
}

func TestCompanionsAreQuiet(t *testing.T) {
	profile := readFolder(t, withFile(companions, "audit.log", logOf(sample...)))
	expect(t, summary(profile), sampleSummary...)
	if len(profile.Gaps) > 0 {
		t.Errorf("got %+v", profile.Gaps)
	}
}

func withFile(files map[string]string, name, text string) map[string]string {
	files = maps.Clone(files)
	files[name] = text
	return files
}

func TestFilesWithoutEvents(t *testing.T) {
	const klog = `I0501 12:00:00.000000 1 httplog.go:132] "HTTP" verb="GET" URI="/api/v1/pods" audit-ID="1"`
	for text, want := range map[string]diag.GapKind{
		klog + "\nTrace[12]: ---\"Listing from storage done\" 501ms\n":                                  diag.GapLogForeign,
		"2026-05-01T12:00:00.000Z " + klog + "\n":                                                       diag.GapLogForeign,
		lines([]object{{"category": "kube-apiserver", "properties": object{"log": klog}}}):              diag.GapLogForeign,
		`2026-05-01T12:00:00.000Z time="2026-05-01T12:00:00Z" level=info msg="access granted"` + "\n":   diag.GapLogForeign,
		`{"ts":1.5,"caller":"httplog/httplog.go:132","msg":"HTTP","verb":"GET","URI":"/api/v1/pods"}`:   diag.GapLogForeign,
		"version https://git-lfs.github.com/spec/v1\noid sha256:1234\nsize 99\n":                        diag.GapLogUnread,
		`<?xml version="1.0"?><Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>`: diag.GapLogUnread,
		`{"apiVersion":"rbac.authorization.k8s.io/v1","kind":"Role","rules":[{"verbs":["get"]}]}`:       diag.GapLogForeign,
		`{"message":"Forbidden"}`:                              diag.GapLogUnread,
		`{"kind":"Status","status":"Failure","code":403}`:      diag.GapLogPartial,
		"PAR1\x15\x04\x15":                                     diag.GapLogUnread,
		"-----BEGIN AGE ENCRYPTED FILE-----\nYWdlLWVuY3J5cA\n": diag.GapLogUnread,
		`{"kind":"Event","apiVer`:                              diag.GapLogCut,
	} {
		if gaps := readFolder(t, map[string]string{"audit.log": logOf(sample[0]), "audit.log.1": text}).Gaps; len(gaps) != 1 || gaps[0].Kind != want {
			t.Errorf("%q: got %+v, want %s", text, gaps, want)
		}
	}
}

func TestManyUnreadFilesAreFolded(t *testing.T) {
	files := map[string]string{"audit.log": logOf(sample[0])}
	for i := range 30 {
		files[fmt.Sprintf("%02d.parquet", i)] = "PAR1\x15"
	}
	gaps := unreadable(readFolder(t, files))
	if len(gaps) != maxGapsOfAKind+1 || !strings.HasPrefix(gaps[maxGapsOfAKind].Message, "this file and 9 more") {
		t.Errorf("got %+v", gaps)
	}
}

// drawnFile is a file with requests, each in a namespace of its own.
type drawnFile struct {
	text       string
	namespaces []string
	// isSound is false if a part of it was written in a form that is not read, or was damaged.
	isSound bool
}

func pick[T any](t *rapid.T, label string, choices map[string]T) T {
	return choices[rapid.SampledFrom(slices.Sorted(maps.Keys(choices))).Draw(t, label)]
}

// drawWrapper puts a record into objects, arrays and strings, under names that the reader knows or does not.
func drawWrapper(t *rapid.T, text string, isJSON bool) string {
	keys := rapid.SampledFrom(strings.Fields("_source line body data result message log properties value items events hits rows user labels x"))
	for range rapid.IntRange(0, 4).Draw(t, "wrappers") {
		if !isJSON || rapid.Bool().Draw(t, "quoted") {
			text = compact(text)
		}
		if rapid.Bool().Draw(t, "listed") {
			text = "[" + text + "]"
		}
		text, isJSON = fmt.Sprintf(`{"host":"node-1",%q:%s,"n":[1]}`, keys.Draw(t, "key"), text), true
	}
	return text
}

func drawFile(t *rapid.T, name string) drawnFile {
	file := drawnFile{isSound: true}
	var requests []request
	for i := range rapid.IntRange(1, 3).Draw(t, "requests") {
		file.namespaces = append(file.namespaces, fmt.Sprintf("%s-%d", name, i))
		requests = append(requests, request{verb: "list", resource: "secrets", namespace: file.namespaces[i]})
	}
	if rapid.IntRange(0, 3).Draw(t, "known format") == 0 {
		file.text = pick(t, "format", formats(slices.Repeat(requests, 2))).text
		return file
	}
	for _, r := range requests {
		text := compact(r.event())
		switch rapid.IntRange(0, 5).Draw(t, "form") {
		case 1:
			text, file.isSound = pick(t, "unreadable form", unreadableForms)(r), false
		case 2:
			text = asWritten(r)
			text, file.isSound = text[:rapid.IntRange(len(`{"`), len(text)-1).Draw(t, "cut")], false
		case 3:
			file.text += drawWrapper(t, `{"level":"info","msg":"started"}`, true) + "\n"
		}
		file.text += drawWrapper(t, text, isJSON([]byte(text), new([]byte))) + "\n"
	}
	return file
}

func drawPacking(t *rapid.T, file drawnFile) drawnFile {
	if rapid.Bool().Draw(t, "hole") {
		file.text = strings.Repeat("\x00", rapid.IntRange(1, 600).Draw(t, "NULs")) + file.text
	}
	for range rapid.IntRange(0, 3).Draw(t, "layers") {
		file.text = pick(t, "packing", map[string]func(string) string{
			"gzip": gzipped, "xz": xzipped, "zstd": zstdPacked,
			"tar": func(s string) string { return tarred("README", companions["README"], "logs/audit.log", s) },
			"zip": func(s string) string { return zipped("logs/audit.log", s, "SHA256SUMS", companions["SHA256SUMS"]) },
		})(file.text)
		if rapid.IntRange(0, 7).Draw(t, "damage") == 1 {
			file.text, file.isSound = file.text[:rapid.IntRange(len("README\x00"), len(file.text)-1).Draw(t, "end")], false
		}
	}
	return file
}

// However a request is written, wrapped, packed, named or damaged, it is a need or its file is a gap
// that keeps every permission. Sound files give no such gap, and nothing is made up.
func TestEveryRequestIsReadOrIsAGap(t *testing.T) {
	skipIfShort(t)
	seeded.Check(t, func(rt *rapid.T) {
		files, drawn := withFile(companions, "audit.log", logOf(request{verb: "list", resource: "secrets", namespace: "first"})), map[string]drawnFile{}
		for _, folder := range []string{"a", "b", "c"} {
			drawn[folder] = drawPacking(rt, drawFile(rt, folder))
			files[folder+"/"+rapid.SampledFrom([]string{"audit.log.1", "out.txt", "events.yaml", ".old/log"}).Draw(rt, "name")] = drawn[folder].text
		}
		dir := writeFolder(t, files)
		profile := must(Read(t.Context(), []string{dir}, Options{}))
		found, gaps := needs.Permissions(profile.Needs), unreadable(profile)
		listSecrets := func(namespace string) rbac.Permission {
			return rbac.Permission{Verb: "list", Resource: "secrets", Scope: rbac.InNamespace(namespace)}
		}
		made := []rbac.Permission{listSecrets("first")}
		for folder, file := range drawn {
			own := lists.Filter(gaps, func(gap diag.Gap) bool {
				return strings.HasPrefix(gap.File, filepath.Join(dir, folder)+string(filepath.Separator))
			})
			if file.isSound && len(own) > 0 {
				rt.Fatalf("a sound file gives %+v:\n%q", own, file.text)
			}
			for _, namespace := range file.namespaces {
				if made = append(made, listSecrets(namespace)); !found.Contains(listSecrets(namespace)) && len(own) == 0 {
					rt.Fatalf("the request in %s is lost:\n%q", namespace, file.text)
				}
			}
		}
		if !rbac.NewSet(made...).ContainsAll(found) || len(profile.Denied) > 0 {
			rt.Fatalf("made up: %s", summary(profile))
		}
	})
}

func TestAFailedExportIsAGapUnderAnyName(t *testing.T) {
	for _, name := range []string{"audit-2.txt", "audit.log.asc"} {
		profile := readFolder(t, map[string]string{"audit.log": logOf(sample...), name: "An error occurred (AccessDeniedException)\n"})
		if len(unreadable(profile)) != 1 {
			t.Errorf("%s: got %v", name, profile.Gaps)
		}
	}
}
