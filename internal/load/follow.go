package load

import (
	"context"
	"fmt"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/snapshot"
)

// Follower renders what the GitOps objects in the parts install.
type Follower func(ctx context.Context, parts []*Part, options Options) (*Followed, error)

// Followed is what a Follower found.
type Followed struct {
	Installs []Install
	// Used says, for the real path of each file that an install was made from, what it is used for. A
	// Part with such a file is not read on its own too.
	Used map[string]string
	// Values is like Used, for the files that are only values. A manifest among them is still read.
	Values map[string]string
	// Elsewhere has the real paths of the files that only another cluster uses. Unless the user chose the
	// cluster, a gap names the others.
	Elsewhere map[string]bool
	// MissingCharts name one chart each, at the GitOps object that installs it.
	MissingCharts []MissingChart
	Gaps          []diag.Gap
	Warnings      []diag.Warning
}

// Document is a GitOps object, or a source, ConfigMap or Secret that such an object may name. It can hold
// secret values, so it never enters a snapshot.
type Document struct {
	Group, Kind string
	// Namespace is "" if neither the object nor its stream has one.
	Namespace, Name string
	diag.Position
	// Fields is the object as encoding/json would decode it.
	Fields map[string]any
}

// The API groups of the GitOps objects.
const (
	FluxKustomizeGroup = "kustomize.toolkit.fluxcd.io"
	FluxHelmGroup      = "helm.toolkit.fluxcd.io"
	FluxSourceGroup    = snapshot.FluxSourceGroup
	ArgoGroup          = "argoproj.io"
)

var followedKinds = []groupKind{
	{FluxKustomizeGroup, "Kustomization"}, {FluxHelmGroup, "HelmRelease"}, {ArgoGroup, "Application"}, {ArgoGroup, "ApplicationSet"},
}

// dataKinds hold values, or become a Secret that does.
var dataKinds = []groupKind{{"", "ConfigMap"}, {"", "Secret"}, {"external-secrets.io", "ExternalSecret"}, {"bitnami.com", "SealedSecret"}}

// Installs reports whether the object installs others.
func (d *Document) Installs() bool { return slices.Contains(followedKinds, groupKind{d.Group, d.Kind}) }

// keepDocument leaves out a cluster's ConfigMaps and Secrets, of which there may be very many.
func (d *decoder) keepDocument(o object, kind groupKind) {
	isGitOps := kind.group == FluxSourceGroup || kind == groupKind{"source.extensions.fluxcd.io", "ArtifactGenerator"} || slices.Contains(followedKinds, kind)
	if !isGitOps && (!slices.Contains(dataKinds, kind) || d.isExported(o)) {
		return
	}
	documents := &d.documents
	if d.isExported(o) {
		documents = &d.exportedDocuments
	}
	fields, _ := o.Any().(map[string]any)
	*documents = append(*documents, &Document{
		Group: kind.group, Kind: kind.kind, Namespace: d.namespaceOf(o), Name: o.name(), Position: d.at(o.Value), Fields: fields,
	})
}

// Decode reads the install's streams, and returns the documents in each. A stream that cannot be read is
// left out, and the first such error is returned with the rest. A gap in a shaped stream moves to its installer.
func (i *Install) Decode(ctx context.Context) (documents [][]*Document, err error) {
	i.sources = make([]*source, len(i.Streams))
	for n, stream := range i.Streams {
		i.sources[n] = &source{Stream: stream, open: textOpener(stream.Text)}
	}
	if err := readSources(ctx, i.sources, Options{}); err != nil {
		return nil, err
	}
	for _, s := range i.sources {
		if documents = append(documents, s.found.documents); err == nil {
			err = s.err
		}
		for n := range s.found.Gaps {
			if gap := &s.found.Gaps[n]; s.Shaped {
				gap.Message, gap.Position = fmt.Sprintf("%s; %s installs it from %s", gap.Message, s.Installer.Title(), gap.Position), s.Installer.Position
			}
		}
		i.Incomplete = i.Incomplete || s.err != nil || diag.AnyUnreadable(s.found.Gaps)
	}
	return documents, err
}
