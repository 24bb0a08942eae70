package fetch

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v4/pkg/helmpath"

	"leastwise/internal/lists"
	"leastwise/internal/load/limit"
)

// repositoryEntry is what `helm repo add` saved about a repository.
type repositoryEntry struct {
	Name, URL, Username, Password string
	CertFile                      string `yaml:"certFile"`
	KeyFile                       string `yaml:"keyFile"`
	CAFile                        string `yaml:"caFile"`
	Insecure                      bool   `yaml:"insecure_skip_tls_verify"`
	PassCredentials               bool   `yaml:"pass_credentials_all"`
}

// savedRepository finds a repository by its URL, or by the "@name" that a dependency may use.
func savedRepository(address string) repositoryEntry {
	var file struct{ Repositories []repositoryEntry }
	if text, err := os.ReadFile(cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))); err == nil {
		_ = yaml.Unmarshal(text, &file) // Without credentials, the repository says what is wrong.
	}
	for _, entry := range file.Repositories {
		if strings.TrimSuffix(entry.URL, "/") == strings.TrimSuffix(address, "/") || address == "@"+entry.Name || address == "alias:"+entry.Name {
			return entry
		}
	}
	return repositoryEntry{URL: address}
}

// newTransport does not use http.DefaultTransport, which is cut off while a chart is rendered.
func newTransport(config *tls.Config) *http.Transport {
	return &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, DisableKeepAlives: true}
}

func (e repositoryEntry) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: e.Insecure}
	if e.CAFile != "" {
		text, err := os.ReadFile(e.CAFile)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		config.RootCAs.AppendCertsFromPEM(text)
	}
	if e.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(e.CertFile, e.KeyFile)
		if err != nil {
			return nil, err
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}

// get reads a file whose address is relative to the repository's. As with Helm, the password goes only to
// the repository's own host.
func (e repositoryEntry) get(ctx context.Context, relative string) ([]byte, error) {
	base, err := url.Parse(e.URL)
	if err != nil || base.Scheme != "https" && base.Scheme != "http" {
		return nil, errors.New("the repository's address must start with https://, http:// or oci://")
	}
	base.Path, base.RawPath = strings.TrimSuffix(base.Path, "/")+"/", ""
	address, err := base.Parse(relative)
	if err != nil {
		return nil, err
	}
	isSameHost := address.Host == base.Host && address.Scheme == base.Scheme
	if isSameHost {
		address.RawQuery = cmp.Or(address.RawQuery, base.RawQuery)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	if e.Username != "" && (isSameHost || e.PassCredentials) {
		request.SetBasicAuth(e.Username, e.Password)
	}
	config, err := e.tlsConfig()
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Transport: newTransport(config)}).Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // The wrapper repeats the address, whose query may hold a token.
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s%s answers %s", address.Host, address.Path, response.Status)
	}
	return readAtMost(response.Body)
}

func readAtMost(r io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(r, limit.ChartBytes+1))
	if len(content) > limit.ChartBytes {
		return nil, fmt.Errorf("the download is larger than %s", limit.Size(limit.ChartBytes))
	}
	return content, err
}

// indexOf is the question for a repository's index.
type indexOf string

type indexEntry struct {
	Version, Digest string
	URLs            []string
}

// pullFromRepository returns the version that it chose, and a function that downloads it.
func (s *Store) pullFromRepository(ctx context.Context, chart Chart) (string, func() ([]byte, error), error) {
	repository := savedRepository(chart.Repository)
	text, err := once(s, indexOf(repository.URL), func() ([]byte, error) { return repository.get(ctx, "index.yaml") })
	if err != nil {
		return "", nil, err
	}
	var index struct{ Entries map[string][]indexEntry }
	if yaml.Unmarshal(onlyEntry(text, chart.Name), &index) != nil || index.Entries == nil {
		return "", nil, errors.New("the repository's index.yaml is not a chart index")
	}
	entries := lists.Filter(index.Entries[chart.Name], func(e indexEntry) bool { return len(e.URLs) > 0 })
	if len(entries) == 0 {
		return "", nil, errors.New("the repository has no such chart")
	}
	versions := lists.Map(entries, func(e indexEntry) string { return e.Version })
	i := slices.Index(versions, choose(versions, chart.Version))
	if i < 0 {
		return "", nil, noSuchVersion(chart.Version)
	}
	entry := entries[i]
	if reference, inRegistry := strings.CutPrefix(entry.URLs[0], "oci://"); inRegistry {
		folder, name := path.Split(reference)
		name, _, _ = strings.Cut(name, ":")
		return s.pullFromRegistry(ctx, Chart{Repository: "oci://" + folder, Name: name, Version: entry.Version})
	}
	return entry.Version, func() ([]byte, error) {
		archive, err := repository.get(ctx, entry.URLs[0])
		if sum := sha256.Sum256(archive); err == nil && len(entry.Digest) == 2*len(sum) && entry.Digest != hex.EncodeToString(sum[:]) {
			return nil, errors.New("the download does not have the digest that the index gives")
		}
		return archive, err
	}, nil
}

// onlyEntry cuts an index that Helm wrote down to one chart, because a large one takes gigabytes to parse.
func onlyEntry(index []byte, name string) []byte {
	_, rest, found := bytes.Cut(index, []byte("\n  "+name+":\n  - "))
	if !found {
		return index
	}
	entry := []byte("entries:\n  " + name + ":\n  - ")
	start := len(entry)
	for line := range bytes.Lines(rest) {
		if len(entry) > start && len(line) > 1 && !bytes.HasPrefix(line, []byte("   ")) && !bytes.HasPrefix(line, []byte("  -")) {
			break
		}
		entry = append(entry, line...)
	}
	if yaml.Unmarshal(entry, new(yaml.Node)) != nil { // It may use an anchor of another chart's.
		return index
	}
	return entry
}
