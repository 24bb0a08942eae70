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
	// HasOverlay is set if there is other input, which is laid over each cluster.
	HasOverlay bool
}

// StoredCluster is the snapshot of one cluster. Its Name is unique in its FleetError.
type StoredCluster struct {
	Name, File string
	// Err is set if the file stands for a cluster, but reading it would give nothing.
	Err error
}

func (e *FleetError) Error() string {
	names := lists.Map(e.Clusters, func(c StoredCluster) string { return c.Name })
	return fmt.Sprintf("the input has snapshots of %d clusters: %s", len(names), words.Few(names, 3))
}

// keepOneCluster keeps no objects, because a fleet may not fit in memory.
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
			for _, file := range peekCluster(part.Path) {
				file.isNamed = filepath.Clean(part.Argument) == filepath.Clean(part.Path)
				stored = append(stored, file)
			}
		}
	}
	stored = lists.Filter(stored, func(file storedFile) bool { return !file.isEmpty || slices.ContainsFunc(stored, file.isFailureBeside) })
	if len(stored) < 2 {
		return nil
	}
	return diag.Errorf(diag.Position{}, "%w", &FleetError{nameClusters(stored), len(stored) < len(r.parts)}).
		WithRemedy("give one of them; audit, who-can and subjects read them all")
}

type storedFile struct {
	path, name       string
	isEmpty, isNamed bool
}

// isFailureBeside reports whether an empty file is what a failed snapshot left, going by a real one.
func (empty storedFile) isFailureBeside(other storedFile) bool {
	extension := filepath.Ext(withoutCompression(empty.path))
	return !other.isEmpty && (empty.isNamed || filepath.Dir(empty.path) == filepath.Dir(other.path)) &&
		(extension == ".json" || extension == filepath.Ext(withoutCompression(other.path)))
}

// peekCluster returns the file if it is a snapshot of a cluster, or a damaged snapshot. It leaves a pipe unread.
func peekCluster(path string) []storedFile {
	info, err := os.Stat(path)
	switch {
	case err != nil || !info.Mode().IsRegular():
		return nil
	case info.Size() == 0:
		return []storedFile{{path: path, isEmpty: true}}
	}
	file, err := textfile.Open(path, nil)
	if err != nil {
		return nil
	}
	defer file.Close()
	start := make([]byte, 1<<10)
	length, err := io.ReadFull(file, start) // Reading the file meets any other error again.
	if errors.Is(err, io.EOF) {
		return []storedFile{{path: path, isEmpty: true}}
	}
	// A List with gaps is a snapshot, in whatever order its keys are.
	hasHeader := bytes.Contains(start, []byte(snapfile.Group+"/v1"))
	if !hasHeader && !bytes.Contains(start, []byte(`"gaps"`)) && !bytes.Contains(start, []byte("\ngaps:")) {
		return nil
	}
	var text bytes.Buffer
	whole := io.MultiReader(bytes.NewReader(start[:length]), file)
	objects := &snapshot.Objects{}
	if item, err := firstItem(io.TeeReader(whole, &text)); err != nil || snapfile.ReadHeader(item, diag.Position{}, objects) != nil || objects.Cluster == nil {
		_, _ = text.ReadFrom(whole)
		if objects, err = Parse(Stream{Name: path, Text: text.Bytes()}); err != nil && bytes.Contains(text.Bytes(), []byte(snapfile.Group+"/v1")) {
			return []storedFile{{path: path}}
		}
	}
	switch {
	case objects == nil:
		return nil
	case objects.Cluster != nil:
		return []storedFile{{path: path, name: objects.Cluster.Name}}
	// A snapshot of files is of a cluster if it has what only a cluster has.
	case objects.KubeVersion != 0 && (objects.Cloud != nil || slices.ContainsFunc(objects.Bindings, func(b *snapshot.Binding) bool { return b.Name == "system:basic-user" })):
		return []storedFile{{path: path}}
	default:
		return nil
	}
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

// ClusterNames returns the names that a stored cluster may have, the best first. The context may be "".
func ClusterNames(context, path string) []string {
	name := filepath.Base(withoutCompression(path))
	return lists.Distinct([]string{context, strings.TrimSuffix(name, filepath.Ext(name)), path})
}

// nameClusters takes each file for a cluster of its own: an older snapshot must not hide a newer one, and a restored cluster
// has the ID of the original. It gives each the first of its ClusterNames that no other has.
func nameClusters(stored []storedFile) []StoredCluster {
	choices, uses := map[string][]string{}, map[string]int{}
	for _, file := range stored {
		choices[file.path] = ClusterNames(file.name, file.path)
		for _, choice := range choices[file.path] {
			uses[choice]++
		}
	}
	clusters := lists.Map(stored, func(file storedFile) StoredCluster {
		free := lists.Filter(choices[file.path], func(choice string) bool { return choice != "" && uses[choice] == 1 })
		cluster := StoredCluster{Name: append(free, file.path)[0], File: file.path}
		if file.isEmpty {
			cluster.Err = diag.Errorf(diag.Position{File: file.path}, "the file is empty").WithRemedy("take the snapshot again")
		}
		return cluster
	})
	slices.SortFunc(clusters, func(a, b StoredCluster) int { return strings.Compare(a.Name, b.Name) })
	return clusters
}

// refuseMixedClusters is for the snapshots that keepOneCluster cannot see, such as those in a pipe.
func refuseMixedClusters(sources []*source) error {
	count := 0
	for _, s := range sources {
		if count += s.found.clusters; count > 1 {
			return diag.Errorf(diag.Position{File: s.Name}, "this has a snapshot of a second cluster, whose objects would replace those of the first").
				WithRemedy("give each snapshot as a file of its own")
		}
	}
	return nil
}
