package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"leastwise/internal/snapshot"
	"leastwise/internal/test/testcluster"
)

// recordUnserved adds to the list of unserved resources what a server with every API on has, and
// the oldest version lacks. A rule that names one of these works on some cluster.
func recordUnserved(ctx context.Context, version string) error {
	cluster, err := testcluster.Launch(ctx, testcluster.Options{Version: version, Flags: testcluster.EveryFeature})
	if err != nil {
		return err
	}
	defer cluster.Stop()
	served, err := servedBy(cluster)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(unservedFile)
	if err != nil {
		return err
	}
	var unserved []snapshot.APIResource
	if err := json.Unmarshal(text, &unserved); err != nil {
		return fmt.Errorf("%s: %w", unservedFile, err)
	}
	oldest := snapshot.DefaultCatalog(snapshot.OldestVersion)
	for _, resource := range served {
		_, known := oldest.Lookup(resource.Group, resource.Name)
		if !known && !slices.ContainsFunc(unserved, func(r snapshot.APIResource) bool { return r.Target() == resource.Target() }) {
			unserved = append(unserved, snapshot.APIResource{Group: resource.Group, Name: resource.Name, Kind: resource.Kind, Namespaced: resource.Namespaced})
		}
	}
	lines := make([][]byte, len(unserved))
	for i, resource := range unserved {
		if lines[i], err = json.Marshal(resource); err != nil {
			return err
		}
	}
	return os.WriteFile(unservedFile, fmt.Appendf(nil, "[\n%s\n]\n", bytes.Join(lines, []byte(",\n"))), 0o644)
}
