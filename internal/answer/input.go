// Package answer has one function for each command. It takes the input and the question, makes every
// decision, and returns the report. It reads no flags and prints nothing.
package answer

import (
	"cmp"
	"io"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/live"
	"leastwise/internal/load"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/snapshot"
)

// Input is what a command reads, and how the API server is set up.
type Input struct {
	// Files is nil without -f and -k. Cluster and Live are nil without a live cluster.
	Files   *load.Input
	Cluster *snapshot.Objects
	Live    *live.Cluster
	// Cloud is nil without --cloud. It replaces the grants that a stored snapshot has.
	Cloud *snapshot.Cloud

	Options snapshot.Options
	Server  access.Options
	// Operators are the controllers that the user described, besides the built-in ones.
	Operators []reach.Operator
	Process   Process
	// ReadApplied reads a path of --applies.
	ReadApplied AppliedReader

	// Authorizer is set by Index.
	*access.Authorizer
	people people
}

// Process is what slow work takes from the program's surroundings.
type Process struct {
	Stdin io.Reader
	Env   []string
	// Progress starts to show progress. Call stop before anything is printed.
	Progress func() (update func(message string), stop func())
}

// Index makes the input ready for questions. Call it once Files and Cluster are read.
func (in *Input) Index() {
	var fromFiles *snapshot.Objects
	if in.Files != nil {
		fromFiles = in.Files.Objects
	}
	in.people.without = in.snapshotWith(fromFiles)
	in.Authorizer = in.withMembers(in.people.without)
}

// With returns an authorizer for the same cluster and members with other objects, which may be nil, as its files.
func (in *Input) With(files *snapshot.Objects) *access.Authorizer {
	return in.withMembers(in.snapshotWith(files))
}

func (in *Input) snapshotWith(files *snapshot.Objects) *snapshot.Snapshot {
	objects := &snapshot.Objects{}
	for _, layer := range []*snapshot.Objects{in.Cluster, files} {
		if layer != nil {
			objects.Append(layer)
		}
	}
	objects.Cloud = cmp.Or(in.Cloud, objects.Cloud)
	return snapshot.New(objects, in.Options)
}

// NamesVersion reports whether a flag, a cluster or a snapshot says which Kubernetes version applies.
func (in *Input) NamesVersion() bool {
	return in.Options.Version != 0 || in.Files == nil || in.Snapshot.Cluster != nil || in.Files.Objects.KubeVersion != 0
}

// ReadingGaps are the gaps that came from reading, without those that an analysis finds again.
func (in *Input) ReadingGaps() []diag.Gap {
	var gaps []diag.Gap
	if in.Cluster != nil {
		gaps = append(gaps, in.Cluster.Gaps...)
	}
	if in.Files != nil {
		gaps = append(gaps, in.Files.Objects.Gaps...)
	}
	return gaps
}

// graph returns who can become whom. It has each of the subjects, with these extra groups.
func (in *Input) graph(a *access.Authorizer, subjects map[rbac.Subject][]string) *reach.Graph {
	return reach.New(a, reach.Options{Operators: in.Operators, Subjects: subjects})
}

// contextNamespace is the kubeconfig context's, if a cluster was read.
func (in *Input) contextNamespace() string {
	if in.Live == nil {
		return ""
	}
	return in.Live.Namespace
}
