package gitops

import (
	"cmp"
	"context"
	"path"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/load/fetch"
)

// bootstrapName is the name and the namespace of the source that `flux bootstrap` makes for this repository.
const bootstrapName = "flux-system"

// fluxSource is the spec of any of Flux's sources.
type fluxSource struct {
	URL      string `json:"url"`
	Insecure bool   `json:"insecure"`
	Ref      struct {
		Branch, Tag, Semver, SemverFilter, Name, Commit, Digest string
	} `json:"ref"`
	Ignore            *string `json:"ignore"`
	Include           []any   `json:"include"`
	RecurseSubmodules bool    `json:"recurseSubmodules"`
}

func (s *fluxSource) git() gitSource {
	return gitSource{url: s.URL, revision: cmp.Or(s.Ref.Commit, s.Ref.Name, s.Ref.Semver, s.Ref.Tag, s.Ref.Branch)}
}

func (s *fluxSource) artifact() fetch.Chart {
	repository, name := path.Split(strings.TrimSuffix(s.URL, "/"))
	artifact := fetch.Chart{
		Repository: strings.TrimSuffix(repository, "/"), Name: name, Version: cmp.Or(s.Ref.Semver, s.Ref.Tag),
		Digest: s.Ref.Digest, Filter: s.Ref.SemverFilter, PlainHTTP: s.Insecure,
	}
	if artifact.Digest == "" {
		artifact.Version = cmp.Or(artifact.Version, "latest")
	}
	return artifact
}

// source returns a source's spec, or nil if the input does not have it.
func (res *result) source(id identity) *fluxSource {
	spec := &fluxSource{}
	if found := res.lookup(id); found == nil || found.spec(spec) != nil {
		return nil
	}
	return spec
}

func (res *result) bootstrapSource() gitSource {
	if spec := res.source(identity{res.cluster, "GitRepository", bootstrapName, bootstrapName}); spec != nil {
		return spec.git()
	}
	return gitSource{}
}

// use notes that the install depends on another object, and so on that object's variables.
func (res *result) use(id identity) {
	if used := res.lookup(id); used != nil {
		if res.sawSecret = res.sawSecret || used.hasSecret || id.kind == "Secret"; used.doubt != "" {
			res.gap(diag.GapUnknownValues, "uses %s, which contains %s", id, used.doubt)
		}
	}
}

func (res *result) lacksSource(id identity) {
	res.gap(diag.GapMissingSource, "installs from %s, which is not in the input", id).Remedy = "add the file that defines the source with -f"
}

// fluxRepository returns the files of a source, or nil with a gap. path is what the object wants from it.
func (res *result) fluxRepository(ctx context.Context, id identity, path string) *repository {
	spec := res.source(id)
	if spec != nil && len(spec.Include) > 0 {
		res.gap(diag.GapNotFollowed, "installs from %s, which includes other repositories; those were not read", id)
	}
	if id.name == bootstrapName && id.kind != "ExternalArtifact" && (spec == nil || id.namespace == bootstrapName) {
		return res.gitRepository(ctx, gitSource{isThis: true}, path)
	}
	res.use(id)
	switch {
	case spec == nil:
		res.lacksSource(id)
	case res.lookup(id).kind == "ArtifactGenerator":
		return res.generatedRepository(ctx, res.lookup(id), id.name)
	case id.kind == "GitRepository":
		repo := res.gitRepository(ctx, spec.git(), path)
		if repo != nil && repo.label != "" && spec.RecurseSubmodules {
			res.gap(diag.GapNotFollowed, "installs from %s, whose submodules were not downloaded", id)
		}
		return repo
	case id.kind != "OCIRepository":
		res.gap(diag.GapNotFollowed, "installs from %s, and Leastwise does not read that kind of source", id)
	case res.checkouts.given[normalisedURL(spec.URL)] != "":
		return res.gitRepository(ctx, gitSource{url: spec.URL}, path)
	default:
		return res.artifactRepository(ctx, spec.artifact())
	}
	return nil
}

func (res *result) artifactRepository(ctx context.Context, artifact fetch.Chart) *repository {
	if res.isSurvey {
		return nil
	}
	url := artifact.Repository + "/" + artifact.Name
	folder, err := res.store.Artifact(ctx, artifact)
	if res.noteMissing(url, err); err != nil {
		return nil
	}
	return res.downloaded(folder, url)
}

// fluxTarget is the part of a spec that both of Flux's controllers have.
type fluxTarget struct {
	TargetNamespace string `json:"targetNamespace"`
	CommonMetadata  struct {
		Labels map[string]string `json:"labels"`
	} `json:"commonMetadata"`
	KubeConfig struct {
		SecretRef    reference `json:"secretRef"`
		ConfigMapRef reference `json:"configMapRef"`
	} `json:"kubeConfig"`
}

// setDestination names another cluster after the object that holds its kubeconfig.
func (t *fluxTarget) setDestination(res *result) {
	if name := cmp.Or(t.KubeConfig.SecretRef.Name, t.KubeConfig.ConfigMapRef.Name); name != "" {
		res.destination = res.namespace + "/" + name
	}
}
