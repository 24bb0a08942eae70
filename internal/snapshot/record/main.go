// Record writes what a new API server holds by default (its resources, roles, bindings and
// namespaces) by starting a real one of each version. Run it from the repository's root:
//
//	go run ./internal/snapshot/record [-out DIR] [VERSION...]
//
// No controller manager runs, so aggregated roles are recorded with their selectors and no rules.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"leastwise/internal/test/testcluster"
)

func main() {
	out := flag.String("out", "internal/snapshot/defaults", "the folder to write VERSION.json into")
	flag.Parse()
	versions := flag.Args()
	if len(versions) == 0 {
		versions = testcluster.Versions()
	}
	for _, version := range versions {
		if err := recordVersion(context.Background(), version, *out); err != nil {
			fmt.Fprintf(os.Stderr, "record: %s: %v\n", version, err)
			os.Exit(1)
		}
	}
}

func recordVersion(ctx context.Context, version, dir string) error {
	cluster, err := testcluster.Launch(ctx, testcluster.Options{Version: version})
	if err != nil {
		return err
	}
	defer cluster.Stop()
	recorded, err := record(ctx, cluster)
	if err != nil {
		return err
	}
	text, err := recorded.encode()
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, version+".json"), text, 0o644)
}

// encode writes one record to a line, so that two versions can be compared with diff.
func (r *recording) encode() ([]byte, error) {
	var text bytes.Buffer
	fmt.Fprintf(&text, "{\"version\":%q,\"server\":%q", r.version, r.server)
	for _, section := range []struct {
		name    string
		records []any
	}{{"resources", r.resources}, {"roles", r.roles}, {"bindings", r.bindings}, {"namespaces", r.namespaces}} {
		fmt.Fprintf(&text, ",\n%q:[", section.name)
		for i, record := range section.records {
			line, err := json.Marshal(record)
			if err != nil {
				return nil, err
			}
			if i > 0 {
				text.WriteByte(',')
			}
			fmt.Fprintf(&text, "\n%s", line)
		}
		text.WriteString("\n]")
	}
	text.WriteString("}\n")
	return text.Bytes(), nil
}
