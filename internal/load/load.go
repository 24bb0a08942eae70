// Package load reads manifests into snapshot.Objects: YAML and JSON files, folders and standard
// input, and through a Renderer also charts and kustomizations.
package load

import (
	"bytes"
	"context"
	"io"
	"slices"
	"time"

	"leastwise/internal/diag"
	"leastwise/internal/snapshot"
)

// Options say what to read.
type Options struct {
	// Paths are files, folders, charts and kustomizations, or "-" for Stdin.
	Paths []string
	// Kustomizations are folders that must be kustomizations.
	Kustomizations []string
	Stdin          io.Reader

	// Helm and Kustomize are helm.Render and kustomize.Render. They are given, not imported, so
	// that reading plain manifests does not link their libraries.
	Helm, Kustomize Renderer
	// GitOps is gitops.Follow. Without it, what GitOps objects install is left out, with no gap.
	GitOps Follower
	// Exclude has patterns, as in .gitignore, for the files that are not part of the input.
	Exclude []string
	// Excludes applies those patterns. Read sets it for the Follower.
	Excludes func(path string) bool
	// AcceptedGaps do not make the input incomplete.
	AcceptedGaps diag.GapAcceptances
	// Charts are folders with copies of remote charts, and Repositories are checkouts, as [URL=]DIR.
	Charts, Repositories []string
	// Destination chooses among the clusters that GitOps objects install into.
	Destination string
	// Values, Set, Release, Namespace and KubeVersion are for charts, and mean what Helm's flags do.
	Values, Set                     []string
	Release, Namespace, KubeVersion string
	// Project is set by Read for a kustomization that it found in a whole project. The kustomization may use any
	// file below this real path, since the project may build it without Kustomize's restrictions.
	Project string
	// AllowRemote permits downloads: of charts, of repositories and of what a kustomization names by URL.
	AllowRemote bool
	// RenderTimeout, if set, replaces limit.RenderTime.
	RenderTimeout time.Duration

	// OtherClusters, unless it is nil, are the snapshots of a Fleet that are not to be read.
	OtherClusters []string
	// Shallow reads the objects that someone applies. It leaves out what GitOps objects install, with no gap
	// for it. Every other object matters, so no file is excluded or skipped, and no gap is accepted.
	Shallow bool
	// SharedValues is set if Values and Set may be meant for a chart in another input.
	SharedValues bool

	// KeepStreams fills Input.Streams.
	KeepStreams bool
	// Progress, if set, is told what is being read.
	Progress func(string)
}

// Renderer turns the chart or kustomization at a path into manifests.
type Renderer func(ctx context.Context, path string, options Options) (*Rendering, error)

// Rendering is what a Renderer made.
type Rendering struct {
	Streams  []Stream
	Gaps     []diag.Gap
	Warnings []diag.Warning
	// Release is set for a chart.
	Release *Release
	// Files are the real paths of the files that it was made from.
	Files []string
}

// Input is what Read found.
type Input struct {
	Objects *snapshot.Objects
	// Streams are the texts that hold Kubernetes objects, in the order that they apply.
	Streams []Stream
	// Installs are the charts and the GitOps objects that were rendered.
	Installs []Install
	// Files say what became of each file that was found, in the order of their names.
	Files []FileStatus
}

// ForgetObjects frees the objects, for a caller that has made its last Snapshot of them. A Snapshot has its own copy of each role and binding.
func (in *Input) ForgetObjects() {
	in.Objects = &snapshot.Objects{Gaps: in.Objects.Gaps, KubeVersion: in.Objects.KubeVersion}
}

// Origin says where a Stream's text came from.
type Origin uint8

// The origins.
const (
	FromFile Origin = iota
	FromStdin
	FromHelm
	FromKustomize
	// FromCompressedFile has the unpacked text, which cannot be written back as it is.
	FromCompressedFile
)

// Stream is a text of YAML or JSON documents.
type Stream struct {
	// Name is the file: the one read, the chart's template, or the one that a kustomization took
	// the objects from.
	Name   string
	Origin Origin
	// Text is a file's own bytes, in whatever encoding it has, or a rendering.
	Text []byte
	// Lines maps a rendering's lines to those of the named file, where they are known. Without
	// it, positions are lines of Text.
	Lines map[int]int
	// ChartCRDs is set for a file in a chart's crds folder.
	ChartCRDs bool
	// Namespace, if it is set, is for the objects that name none.
	Namespace string
	// Installer is the GitOps object that installs the text, and Shaped is as in snapshot.Meta.
	Installer *snapshot.Installer
	Shaped    bool
}

// Parse reads the objects in the streams. Unlike Read, it does not mind finding none.
func Parse(streams ...Stream) (*snapshot.Objects, error) {
	sources := make([]*source, len(streams))
	for i, stream := range streams {
		sources[i] = &source{Stream: stream, open: textOpener(stream.Text)}
	}
	if err := readSources(context.Background(), sources, Options{}); err != nil {
		return nil, err
	}
	for _, s := range sources {
		if s.err != nil {
			return nil, s.err
		}
	}
	return gather(sources), nil
}

// DecodeLive reads an object or a List as an API server sent it, in JSON. The objects are Live
// and have no position. It is safe for concurrent use.
func DecodeLive(text []byte) (*snapshot.Objects, error) {
	nowhere := &Stream{Lines: map[int]int{}}
	found, err := decodeStream(context.Background(), newParserPool(1), nowhere, bytes.NewReader(text), cutJSON)
	if err != nil {
		return nil, err
	}
	markLive(&found.Objects)
	forgetEnvironments(&found.Objects)
	// What a cluster's objects install or contain is in the cluster too.
	found.Gaps = slices.DeleteFunc(found.Gaps, func(gap diag.Gap) bool { return gap.Kind != diag.GapPartialList })
	return &found.Objects, nil
}

func textOpener(text []byte) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text)), nil }
}
