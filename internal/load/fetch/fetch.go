// Package fetch finds the charts and repositories that the input names: in the user's own copies or, with
// --allow-remote, in the cache or on the network. Nothing else in Leastwise downloads them.
package fetch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"

	"leastwise/internal/diag/redact"
	"leastwise/internal/load"
	"leastwise/internal/load/limit"
)

// ErrOffline means that there is no local copy, and that downloads are not allowed.
var ErrOffline = errors.New("there is no local copy")

// Store is safe for concurrent use. It asks for each thing only once.
type Store struct {
	options load.Options
	local   func() []localChart
	// answers holds a function for each question, and stalled the hosts that did not answer in time.
	answers, stalled sync.Map
}

// NewStore returns a store that does nothing until it is asked.
func NewStore(options load.Options) *Store {
	return &Store{options: options, local: sync.OnceValue(func() []localChart { return findCharts(options.Charts) })}
}

// Chart names a chart in a Helm repository or, if Repository starts with oci://, in a registry.
type Chart struct {
	Repository, Name string
	// Version is exact, or a range, or "" for the newest.
	Version string
	// Digest, Filter and PlainHTTP are for a registry. Filter is a regular expression for its tags.
	Digest, Filter string
	PlainHTTP      bool
}

func (c Chart) String() string { return strings.TrimSpace(c.Name + " " + cmp.Or(c.Version, c.Digest)) }

// Copy is a chart on disk.
type Copy struct {
	Path, Version string
	// Label names a downloaded chart in place of its path.
	Label string
}

// Chart returns the best copy under --charts, or else downloads the chart.
func (s *Store) Chart(ctx context.Context, chart Chart) (Copy, error) {
	return once(s, chart, func() (Copy, error) {
		found, others := s.localCopy(chart)
		switch {
		case found.Path != "":
			return found, nil
		case !s.options.AllowRemote && len(others) > 0:
			return Copy{}, fmt.Errorf("%w; --charts has %s", ErrOffline, strings.Join(others, ", "))
		case !s.options.AllowRemote, chart.Repository == "":
			return Copy{}, ErrOffline
		}
		found, err := s.download(ctx, chart)
		found.Label = redact.Address(strings.TrimSuffix(chart.Repository, "/")) + "/" + chart.Name + "-" + found.Version
		return found, err
	})
}

func (s *Store) download(ctx context.Context, chart Chart) (found Copy, err error) {
	folder, err := cacheFolder("charts", chart.Repository, chart.Name)
	if err != nil {
		return Copy{}, err
	}
	// A released version does not change, so one that is in the cache needs no request.
	cached := func(version string) (Copy, bool) {
		path := filepath.Join(folder, url.QueryEscape(version)+".tgz")
		_, err := os.Stat(path)
		return Copy{Path: path, Version: version}, err == nil
	}
	if found, ok := cached(cmp.Or(chart.Digest, chart.Version)); ok && (chart.Digest != "" || IsExact(chart.Version)) {
		return found, nil
	}
	err = s.contact(ctx, chart.Repository, "chart "+chart.String(), func(ctx context.Context) error {
		pull := s.pullFromRepository
		if strings.HasPrefix(chart.Repository, "oci://") {
			pull = s.pullFromRegistry
		}
		version, read, err := pull(ctx, chart)
		if err != nil {
			return err
		}
		var isCached bool
		if IsExact(chart.Version) {
			version = chart.Version
		}
		if found, isCached = cached(cmp.Or(chart.Digest, version)); isCached && IsExact(version) {
			return nil
		}
		archive, err := read()
		if err != nil {
			return err
		}
		return writeWhole(found.Path, archive)
	})
	return found, err
}

// contact runs one download within the time limit. A host that has stalled is not tried again, so that many
// charts do not each wait for it.
func (s *Store) contact(ctx context.Context, address, what string, download func(context.Context) error) error {
	host := address
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		host = parsed.Host
	}
	timeout := cmp.Or(max(s.options.RenderTimeout, 0), limit.RenderTime)
	if _, stalled := s.stalled.Load(host); !stalled {
		if s.options.Progress != nil {
			s.options.Progress("downloading " + what)
		}
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		err := download(ctx)
		if !errors.Is(ctx.Err(), context.DeadlineExceeded) || err == nil {
			if err != nil {
				err = errors.New(redact.About(address, err.Error()))
			}
			return err
		}
		s.stalled.Store(host, true)
	}
	return fmt.Errorf("%s did not answer within %s (--render-timeout)", redact.Address(host), timeout)
}

func once[K comparable, V any](s *Store, question K, answer func() (V, error)) (V, error) {
	stored, _ := s.answers.LoadOrStore(question, sync.OnceValues(answer))
	ask, _ := stored.(func() (V, error))
	return ask()
}

// cacheFolder is named by a hash, since the names come from the input.
func cacheFolder(sort string, names ...string) (string, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256([]byte(strings.Join(names, "\n")))
	folder := filepath.Join(root, "leastwise", sort, hex.EncodeToString(sum[:16]))
	return folder, os.MkdirAll(folder, 0o700)
}

// writeWhole lets another run see all of the file or none of it.
func writeWhole(path string, content []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), "partial")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(content)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// fillFolder makes a folder in the same way, unless it exists.
func fillFolder(folder string, fill func(scratch string) error) error {
	if _, err := os.Stat(folder); err == nil {
		return nil
	}
	scratch, err := os.MkdirTemp(filepath.Dir(folder), "partial")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := fill(scratch); err != nil {
		return err
	}
	if err := os.Rename(scratch, folder); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	return nil
}

// IsExact reports whether a version names one release, and is not a range.
func IsExact(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	return err == nil
}

// choose returns the version that is written so, or else the highest in the range, or "". A tag has "_" for
// a version's "+".
func choose(versions []string, wanted string) string {
	constraint, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	var (
		best    string
		highest *semver.Version
	)
	for _, written := range versions {
		plain := strings.ReplaceAll(written, "_", "+")
		if written == wanted || plain == strings.ReplaceAll(wanted, "_", "+") {
			return written
		}
		if version, invalid := semver.NewVersion(plain); err == nil && invalid == nil && constraint.Check(version) && (highest == nil || version.GreaterThan(highest)) {
			best, highest = written, version
		}
	}
	return best
}

func noSuchVersion(wanted string) error {
	return fmt.Errorf("no version matches %q", cmp.Or(wanted, "*"))
}
