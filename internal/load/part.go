package load

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/load/limit"
	"leastwise/internal/load/tree"
)

// PartKind says how a Part is read.
type PartKind uint8

// The kinds.
const (
	FilePart PartKind = iota
	ChartPart
	KustomizationPart
)

// Part is a file, a chart or a kustomization of the input, read on its own.
type Part struct {
	// Path is as the user would write it, and Argument is the path that the user did write.
	Path, Argument string
	Kind           PartKind
	// Files are the real paths of what a chart or kustomization is made from.
	Files []string

	// inFolder marks a part that was found, not named.
	inFolder bool
	// bases are the folders of the kustomizations that it builds on, and its own.
	bases     []string
	sources   []*source
	rendering Rendering
	// err is why it could not be rendered.
	err error
	// isSkipped is set if that failure is no gap.
	isSkipped bool
}

// MainFile is the real path of the file that makes it what it is.
func (p *Part) MainFile() string {
	switch {
	case p.Kind == KustomizationPart:
		return RealPath(KustomizationFile(p.Path))
	case p.Kind == ChartPart && IsChart(p.Path):
		return RealPath(filepath.Join(p.Path, ChartFile))
	default:
		return RealPath(p.Path)
	}
}

// Documents are the part's GitOps objects, and the objects that those may name.
func (p *Part) Documents() []*Document {
	var documents []*Document
	for _, s := range p.sources {
		documents = append(documents, s.found.documents...)
	}
	return documents
}

// render gives a chart or a kustomization its sources. It fails only if nothing more can be read.
func (r *reader) render(ctx context.Context, part *Part) error {
	renderer := map[PartKind]Renderer{ChartPart: r.Helm, KustomizationPart: r.Kustomize}[part.Kind]
	if renderer == nil {
		return diag.Errorf(diag.Position{File: part.Path}, "charts and kustomizations cannot be read here")
	}
	r.report("rendering " + part.Path)
	options := r.Options
	if part.inFolder && isProject(part.Argument) {
		options.Project = RealPath(part.Argument)
	}
	rendering, err := renderer(ctx, part.Path, options)
	if err != nil {
		if part.err = err; part.inFolder && !errors.Is(err, limit.ErrExceeded) && isAboutAFile(err) {
			return nil
		}
		return err
	}
	part.rendering, part.Files = *rendering, append(part.Files, rendering.Files...)
	for _, stream := range rendering.Streams {
		if !r.exclusions.excludes(stream.Name, false) {
			part.sources = append(part.sources, &source{Stream: stream, open: textOpener(stream.Text)})
		}
	}
	return nil
}

func isAboutAFile(err error) bool {
	located, ok := errors.AsType[*diag.Error](err)
	return ok && located.File != ""
}

// settle turns a part's failures into gaps, so that the rest of a folder is read. What the user named must
// be readable, and so must the YAML in a folder of manifests. A whole project also holds examples, templates
// and test data that are not meant to parse.
func (r *reader) settle(part *Part) error {
	isStrict := r.Shallow || !isProject(part.Argument)
	settle := func(err error, mayGrant bool) error {
		if err == nil {
			return nil
		}
		failure, _ := errors.AsType[*diag.Error](err)
		isBroken := part.Kind == FilePart || errors.Is(err, tree.ErrInvalidYAML) || errors.Is(err, tree.ErrUnrendered)
		if !part.inFolder || failure == nil || isBroken && isStrict {
			return err
		}
		if r.skipped == nil {
			r.skipped = err
		}
		if mayGrant {
			r.gaps = append(r.gaps, diag.GapNotRendered.New(failure.Position, "%s", failure.Cause).WithRemedy(failure.Remedy))
		} else {
			r.unparsed = append(r.unparsed, failure.File)
			r.ledger[RealPath(failure.File)].set(StatusSkipped, "it mentions no RBAC, and does not parse or build: "+failure.Cause.Error())
		}
		return nil
	}
	part.isSkipped = part.err != nil && !isStrict && !part.mayGrant()
	if err := settle(part.err, !part.isSkipped); err != nil {
		return err
	}
	for _, s := range part.sources {
		if err := settle(s.err, s.mentionsRBAC); err != nil {
			return err
		}
	}
	return nil
}

// mayGrant reports whether a part that does not render could give RBAC once it is mended. A kustomization
// cannot, if all that it names is here and mentions none.
func (p *Part) mayGrant() bool {
	return p.Kind != KustomizationPart || slices.ContainsFunc(p.Files, func(path string) bool {
		text, err := readStart(cmp.Or(KustomizationFile(path), path), limit.ObjectBytes)
		return err != nil || len(text) == limit.ObjectBytes || mentionsRBAC(text) || bytes.Contains(text, []byte("helmChart")) || bytes.Contains(text, []byte("generators:"))
	})
}

// isProject reports whether a folder is the top of a repository.
func isProject(folder string) bool {
	return slices.ContainsFunc([]string{".git", ".gitignore", "go.mod", "LICENSE"}, func(name string) bool {
		_, err := os.Stat(filepath.Join(folder, name))
		return err == nil
	})
}
