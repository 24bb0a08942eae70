package load

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/snapshot"
	"leastwise/internal/snapshot/snapfile"
	"leastwise/internal/textfile"
)

// FleetError is the error of Read for snapshots of several clusters, whose objects must not replace each other.
// Read them one at a time, with Options.OtherClusters.
type FleetError struct {
	// Clusters are sorted by name.
	Clusters []StoredCluster
}

// StoredCluster is the snapshots of one cluster. Its Name is unique in its FleetError.
type StoredCluster struct {
	Name  string
	Files []string
}

func (e *FleetError) Error() string {
	names := lists.Map(e.Clusters, func(c StoredCluster) string { return c.Name })
	return fmt.Sprintf("the input has snapshots of %d clusters: %s", len(names), words.Few(names, 3))
}

// keepOneCluster looks at headers only, because a fleet may not fit in memory.
func (r *reader) keepOneCluster() error {
	if r.OtherClusters != nil {
		r.parts = slices.DeleteFunc(r.parts, func(part *Part) bool {
			isOther := slices.Contains(r.OtherClusters, part.Path)
			if isOther {
				r.ledger.skip(part.Path, "it is a snapshot of another cluster")
				r.repeated = append(r.repeated, part.Argument)
			}
			return isOther
		})
		return nil
	}
	if len(r.parts) < 2 {
		return nil
	}
	var stored []storedFile
	for _, part := range r.parts {
		if part.Kind == FilePart && part.sources[0].Origin == FromFile {
			stored = append(stored, peekCluster(part.Path)...)
		}
	}
	// An empty file is what a failed snapshot leaves, but only beside other snapshots does it stand for a cluster.
	if !slices.ContainsFunc(stored, func(file storedFile) bool { return !file.isEmpty }) {
		return nil
	}
	if clusters := nameClusters(stored); len(clusters) > 1 {
		return diag.Errorf(diag.Position{}, "%w", &FleetError{clusters}).WithRemedy("give one of them; audit, who-can and subjects read them all")
	}
	return nil
}

type storedFile struct {
	path string
	snapshot.Cluster
	isEmpty bool
}

// peekCluster returns the file if it is a snapshot of a cluster, or a damaged snapshot. It leaves a pipe unread.
func peekCluster(path string) []storedFile {
	info, err := os.Stat(path)
	switch {
	case err != nil || !info.Mode().IsRegular():
		return nil
	case info.Size() == 0 && filepath.Ext(path) == ".json":
		return []storedFile{{path: path, isEmpty: true}}
	}
	file, err := textfile.Open(path, nil)
	if err != nil {
		return nil
	}
	defer file.Close()
	start := make([]byte, 1<<10)
	length, _ := io.ReadFull(file, start) // Reading the file meets any error again.
	// A List with gaps is a snapshot, in whatever order its keys are.
	hasHeader := bytes.Contains(start, []byte(snapfile.Group+"/v1"))
	if !hasHeader && !bytes.Contains(start, []byte(`"gaps"`)) && !bytes.Contains(start, []byte("\ngaps:")) {
		return nil
	}
	var text bytes.Buffer
	whole := io.MultiReader(bytes.NewReader(start[:length]), file)
	objects := &snapshot.Objects{}
	if item, err := firstItem(io.TeeReader(whole, &text)); err != nil || snapfile.ReadHeader(item, diag.Position{}, objects) != nil {
		_, _ = text.ReadFrom(whole)
		if objects, err = Parse(Stream{Name: path, Text: text.Bytes()}); err != nil && bytes.Contains(text.Bytes(), []byte(snapfile.Group+"/v1")) {
			return []storedFile{{path: path}}
		}
	}
	if objects == nil || objects.Cluster == nil {
		return nil
	}
	return []storedFile{{path: path, Cluster: *objects.Cluster}}
}

func firstItem(list io.Reader) (jsontext.Value, error) {
	decoder := jsontext.NewDecoder(list)
	_, err := decoder.ReadToken()
	for err == nil && decoder.StackDepth() == 1 {
		var key jsontext.Token
		if key, err = decoder.ReadToken(); err == nil && key.String() == "items" {
			_, err = decoder.ReadToken()
		} else if err == nil {
			err = decoder.SkipValue()
		}
	}
	if err != nil || decoder.StackDepth() != 2 {
		return nil, cmp.Or(err, errors.New("it has no items"))
	}
	return decoder.ReadValue()
}

// nameClusters takes files without an ID for clusters of their own. It names a cluster after its context, its file or its
// path, whichever is the first that no other cluster has.
func nameClusters(stored []storedFile) []StoredCluster {
	groups := lists.GroupBy(stored, func(file storedFile) string { return cmp.Or(file.ID, "\x00"+file.path) })
	choices, uses := map[string][]string{}, map[string]int{}
	for _, key := range groups.Keys {
		first := groups.Items[key][0]
		name := filepath.Base(withoutCompression(first.path))
		choices[key] = lists.Distinct([]string{first.Name, strings.TrimSuffix(name, filepath.Ext(name)), first.path})
		for _, choice := range choices[key] {
			uses[choice]++
		}
	}
	clusters := lists.Map(groups.Keys, func(key string) StoredCluster {
		files := lists.Map(groups.Items[key], func(file storedFile) string { return file.path })
		free := lists.Filter(choices[key], func(choice string) bool { return choice != "" && uses[choice] == 1 })
		return StoredCluster{append(free, files[0])[0], files}
	})
	slices.SortFunc(clusters, func(a, b StoredCluster) int { return strings.Compare(a.Name, b.Name) })
	return clusters
}

// refuseMixedClusters is for the snapshots that keepOneCluster cannot see, such as those in a pipe.
func refuseMixedClusters(sources []*source) error {
	var first *snapshot.Cluster
	for _, s := range sources {
		for _, cluster := range s.found.clusters {
			if first != nil && (cluster.ID == "" || cluster.ID != first.ID) {
				return diag.Errorf(diag.Position{File: s.Name}, "this has a snapshot of a second cluster, whose objects would replace those of the first").
					WithRemedy("give each snapshot as a file of its own")
			}
			first = cluster
		}
	}
	return nil
}
