package auditlog

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"leastwise/internal/needs"
)

// FuzzRead requires that any input ends in an error or in a profile that can be saved and read back.
func FuzzRead(f *testing.F) {
	for _, format := range formats(sample[1:4]) {
		f.Add(format.text)
	}
	f.Add(logOf(request{verb: "get", resource: "pods", as: deployer, code: 403, message: `User "a" cannot get resource "b" in API group ""`}))
	f.Add(zipped("a.tar", tarred("audit.log", logOf(sample[0]))))
	f.Add(lines([]object{{"message": cutInBody(sample[1])}}))
	f.Fuzz(func(t *testing.T, text string) {
		profile, err := readText(t, text)
		if err != nil {
			return
		}
		saved := compact(struct {
			SchemaVersion int `json:"schemaVersion"`
			needs.Saved
		}{needs.SchemaVersion, profile.Saved()})
		if _, err := needs.Decode("saved", []byte(saved)); err != nil {
			t.Errorf("%v in %s", err, saved)
		}
	})
}

// FuzzCursor holds the cursor to encoding/json on all that that accepts.
func FuzzCursor(f *testing.F) {
	for _, seed := range []string{`"a\\"`, `"\"\\\"\u00e9\ud83d\ude00\ud83d\n"`, `{"a":[1,-2.5e+3,true,null,{"b\"":"\\\\"}]}`, `"\`, `[[],{}]`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		c := newCursor(data, new([]byte))
		text := c.text()
		if json.Valid(data) && (c.failed || !c.atEnd()) {
			t.Fatalf("refused %q", data)
		}
		var want string
		if utf8.Valid(data) && json.Unmarshal(data, &want) == nil && string(text) != want {
			t.Errorf("%q gave %q, want %q", data, text, want)
		}
	})
}

func busyLog(events int) []byte {
	var log strings.Builder
	for i := range events {
		log.WriteString(logOf(request{user: fmt.Sprintf("system:serviceaccount:ns-%d:app", i%200), verb: []string{"get", "update", "patch"}[i%3],
			resource: "configmaps", namespace: "shop", name: fmt.Sprintf("object-%d", i%997), second: i}))
	}
	return []byte(log.String())
}

func TestKnownRequestsAllocateNothing(t *testing.T) {
	w, b := newWorker(), &batch{data: busyLog(1000)}
	if allocations := testing.AllocsPerRun(3, func() { w.read(b) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func BenchmarkDecode(b *testing.B) {
	w, lines := newWorker(), &batch{data: busyLog(10000)}
	b.SetBytes(int64(len(lines.data)))
	for b.Loop() {
		w.read(lines)
	}
}

// BenchmarkScan shows what the cursor gains over the library, when both visit every token of a log.
func BenchmarkScan(b *testing.B) {
	log := busyLog(10000)
	b.Run("cursor", func(b *testing.B) {
		b.SetBytes(int64(len(log)))
		for b.Loop() {
			for c := newCursor(log, new([]byte)); !c.atEnd(); {
				c.skip()
			}
		}
	})
	b.Run("jsontext", func(b *testing.B) {
		b.SetBytes(int64(len(log)))
		for b.Loop() {
			decoder := jsontext.NewDecoder(bytes.NewBuffer(log), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
			for decoder.PeekKind() != 0 {
				if _, err := decoder.ReadToken(); err != nil {
					b.Fatal(err)
				}
			}
		}
	})
}
