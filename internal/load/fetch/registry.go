package fetch

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"helm.sh/helm/v4/pkg/helmpath"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"leastwise/internal/load/limit"
)

const chartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

// registryCredentials are those of `helm registry login`, and then those of `docker login`.
func registryCredentials() auth.CredentialFunc {
	var stores []credentials.Store
	if store, err := credentials.NewStore(cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry", "config.json")), credentials.StoreOptions{}); err == nil {
		stores = append(stores, store)
	}
	if store, err := credentials.NewStoreFromDocker(credentials.StoreOptions{}); err == nil {
		stores = append(stores, store)
	}
	if len(stores) == 0 {
		return nil
	}
	return credentials.Credential(credentials.NewStoreWithFallbacks(stores[0], stores[1:]...))
}

// pullFromRegistry returns the tag that it chose, and a function that downloads the chart, or else the first layer.
func (s *Store) pullFromRegistry(ctx context.Context, chart Chart) (string, func() ([]byte, error), error) {
	repository, err := remote.NewRepository(strings.TrimSuffix(strings.TrimPrefix(chart.Repository, "oci://"), "/") + "/" + chart.Name)
	if err != nil {
		return "", nil, err
	}
	repository.Client = &auth.Client{Client: &http.Client{Transport: newTransport(nil)}, Cache: auth.NewCache(), Credential: registryCredentials()}
	repository.PlainHTTP = chart.PlainHTTP || isPlainLoopback(ctx, repository.Reference.Registry)
	tag := strings.ReplaceAll(chart.Version, "+", "_")
	if chart.Digest == "" && !isTag(chart.Version) {
		if tag, err = newestTag(ctx, repository, chart); err != nil {
			return "", nil, err
		}
	}
	return tag, func() ([]byte, error) {
		_, text, err := oras.FetchBytes(ctx, repository, cmp.Or(chart.Digest, tag), oras.DefaultFetchBytesOptions)
		if errors.Is(err, errdef.ErrNotFound) && chart.Digest == "" {
			// The tag may be another way to write the version, such as v1.2.0 for 1.2.0.
			if tag, err = newestTag(ctx, repository, chart); err == nil {
				_, text, err = oras.FetchBytes(ctx, repository, tag, oras.DefaultFetchBytesOptions)
			}
		}
		if err != nil {
			return nil, err
		}
		var manifest ocispec.Manifest
		if json.Unmarshal(text, &manifest) != nil || len(manifest.Layers) == 0 {
			return nil, errors.New("the artifact has no layer")
		}
		layer := manifest.Layers[max(0, slices.IndexFunc(manifest.Layers, func(layer ocispec.Descriptor) bool { return layer.MediaType == chartLayer }))]
		if layer.Size > limit.ChartBytes {
			return nil, fmt.Errorf("the download is larger than %s", limit.Size(limit.ChartBytes))
		}
		return content.FetchAll(ctx, repository, layer)
	}, nil
}

// isTag tells one version, or a name such as "latest", from a range.
func isTag(version string) bool {
	return IsExact(strings.ReplaceAll(version, "_", "+")) || regexp.MustCompile(`^[a-uwyzA-WYZ][\w.-]*$`).MatchString(version)
}

func newestTag(ctx context.Context, repository *remote.Repository, chart Chart) (string, error) {
	const mostTags = 100_000
	filter, err := regexp.Compile(chart.Filter)
	if err != nil {
		return "", errors.New("the filter for tags is not a regular expression")
	}
	var tags []string
	err = repository.Tags(ctx, "", func(page []string) error {
		if tags = append(tags, slices.DeleteFunc(page, func(tag string) bool { return !filter.MatchString(tag) })...); len(tags) > mostTags {
			return fmt.Errorf("the registry has more than %d tags", mostTags)
		}
		return nil
	})
	if tag := choose(tags, chart.Version); err != nil || tag != "" {
		return tag, err
	}
	return "", noSuchVersion(chart.Version)
}

// isPlainLoopback reports whether a registry is on this machine and speaks no TLS. Docker allows that too.
func isPlainLoopback(ctx context.Context, registry string) bool {
	if host := (&url.URL{Host: registry}).Hostname(); host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return false
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+registry+"/v2/", nil)
	if err != nil {
		return false
	}
	response, err := (&http.Client{Transport: newTransport(nil)}).Do(request)
	if err == nil {
		response.Body.Close()
	}
	return errors.Is(err, http.ErrSchemeMismatch)
}

// Artifact returns a folder with the files of an artifact, as `flux push artifact` makes them.
func (s *Store) Artifact(ctx context.Context, artifact Chart) (string, error) {
	if !s.options.AllowRemote {
		return "", ErrOffline
	}
	copied, err := s.download(ctx, artifact)
	if err != nil {
		return "", err
	}
	archive, err := os.ReadFile(copied.Path)
	if err != nil {
		return "", err
	}
	folder, err := cacheFolder("artifacts", string(archive))
	if err != nil {
		return "", err
	}
	folder = filepath.Join(folder, "files")
	return folder, fillFolder(folder, func(scratch string) error { return unpack(archive, scratch) })
}

// unpack writes only regular files, and only inside the folder.
func unpack(archive []byte, folder string) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return errors.New("the artifact is not a .tar.gz archive")
	}
	for files := tar.NewReader(io.LimitReader(unzipped, limit.ChartBytes)); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("the artifact is damaged, or larger than %s", limit.Size(limit.ChartBytes))
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}
		text, err := readAtMost(files)
		name := filepath.FromSlash(header.Name)
		if err := cmp.Or(err, root.MkdirAll(filepath.Dir(name), 0o700)); err != nil {
			return err
		}
		if err := root.WriteFile(name, text, 0o600); err != nil {
			return err
		}
	}
}
