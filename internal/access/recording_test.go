package access_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"

	"leastwise/internal/test/testenv"
)

var update = flag.Bool("update", false, "record the servers' decisions in testdata/decisions")

// writeRecording keeps a world, and what a real server decided in it.
func writeRecording(t *testing.T, version string, w *world, decisions []*authorizationv1.SubjectAccessReview) {
	t.Helper()
	var reviews bytes.Buffer
	compressed := gzip.NewWriter(&reviews)
	lines := json.NewEncoder(compressed)
	for _, decided := range decisions {
		if err := lines.Encode(object{"spec": decided.Spec, "status": object{"allowed": decided.Status.Allowed}}); err != nil {
			t.Fatal(err)
		}
	}
	manifests, err := json.Marshal(object{"apiVersion": "v1", "kind": "List", "items": w.objects})
	folder := filepath.Join(testenv.Testdata(t, "decisions"), version)
	if err := errors.Join(err, compressed.Close(), os.MkdirAll(folder, 0o755),
		os.WriteFile(filepath.Join(folder, "world.json"), append(manifests, '\n'), 0o644),
		os.WriteFile(filepath.Join(folder, "reviews.jsonl.gz"), reviews.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}
}
