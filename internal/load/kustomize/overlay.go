package kustomize

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"leastwise/internal/diag"
	"leastwise/internal/diag/redact"
	"leastwise/internal/load"
	"leastwise/internal/load/contain"
	"leastwise/internal/load/limit"
)

// Edits are the fields that Flux and Argo CD write into a kustomization. The JSON names are those of both.
type Edits struct {
	NamePrefix string   `json:"namePrefix"`
	NameSuffix string   `json:"nameSuffix"`
	Components []string `json:"components"`
	Patches    []Patch  `json:"patches"`
}

// Overlay is what a GitOps controller changes in a kustomization before it builds it.
type Overlay struct {
	Edits
	Namespace string
	Images    []Image
	Labels    map[string]string
	// Resources, if it is not nil, are for a folder that has no kustomization file.
	Resources []string
	// Repository, if it is set, is the real path of the folder that files may come from.
	Repository string
}

// Image replaces a container's image.
type Image = types.Image

// Patch changes the objects that its target selects.
type Patch = types.Patch

// Selector is a Patch's target.
type Selector = types.Selector

// Changes reports whether the overlay changes any object.
func (o *Overlay) Changes() bool {
	return o.Namespace+o.NamePrefix+o.NameSuffix != "" || len(o.Components)+len(o.Patches)+len(o.Images)+len(o.Labels) > 0
}

func (o *Overlay) mayChangeRBAC() bool { return len(o.Patches)+len(o.Components) > 0 }

func (o *Overlay) applyTo(k *types.Kustomization) {
	k.Namespace, k.NamePrefix, k.NameSuffix = cmp.Or(o.Namespace, k.Namespace), cmp.Or(o.NamePrefix, k.NamePrefix), cmp.Or(o.NameSuffix, k.NameSuffix)
	k.Resources, k.Components, k.Patches = append(k.Resources, o.Resources...), append(k.Components, o.Components...), append(k.Patches, o.Patches...)
	for _, image := range o.Images {
		i := slices.IndexFunc(k.Images, func(written Image) bool { return written.Name == image.Name })
		if i < 0 {
			k.Images = append(k.Images, image)
			continue
		}
		k.Images[i].NewName = cmp.Or(image.NewName, k.Images[i].NewName)
		if image.NewTag+image.Digest != "" {
			k.Images[i].NewTag, k.Images[i].Digest = image.NewTag, image.Digest
		}
	}
	if len(o.Labels) > 0 {
		k.Labels = append(k.Labels, types.Label{Pairs: o.Labels})
	}
}

// PostRender applies an overlay to a chart's output. Each object keeps the name of its template.
func PostRender(ctx context.Context, at string, streams []load.Stream, overlay Overlay, options load.Options) ([]load.Stream, error) {
	rendering, err := contain.Run(ctx, at, options, func(_ context.Context, memory *contain.Memory) (*load.Rendering, error) {
		rendering, files := &load.Rendering{}, filesys.MakeFsInMemory()
		k := types.Kustomization{BuildMetadata: []string{types.OriginAnnotations}}
		overlay.applyTo(&k)
		for i, stream := range streams {
			if stream.ChartCRDs {
				rendering.Streams = append(rendering.Streams, stream)
				continue
			}
			memory.Allow(int64(len(stream.Text)) * limit.RenderBytesPerByte)
			k.Resources = append(k.Resources, strconv.Itoa(i))
			_ = files.WriteFile(strconv.Itoa(i), stream.Text) // Writing to memory cannot fail.
		}
		text, err := yaml.Marshal(k)
		if err != nil {
			return nil, err
		}
		_ = files.WriteFile("kustomization.yaml", text)
		built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, ".")
		if err != nil {
			public := namesIn(text)
			for _, stream := range streams {
				public = append(public, namesIn(stream.Text)...)
			}
			cause := innermost(strings.Join(strings.Fields(err.Error()), " "))
			return nil, diag.Errorf(diag.Position{File: at}, "the post-renderer fails: %s", redact.Text(cause, public...))
		}
		for _, object := range built.Resources() {
			stream := load.Stream{Name: at, Origin: load.FromHelm, Lines: map[int]int{}}
			if origin, _ := object.GetOrigin(); origin != nil {
				if i, err := strconv.Atoi(origin.Path); err == nil && i >= 0 && i < len(streams) {
					stream.Name = streams[i].Name
				}
			}
			if stream.Text, err = withoutOrigin(object); err != nil {
				return nil, redact.Error(err)
			}
			rendering.Streams = append(rendering.Streams, stream)
		}
		return rendering, nil
	})
	if err != nil {
		return nil, err
	}
	return rendering.Streams, nil
}
