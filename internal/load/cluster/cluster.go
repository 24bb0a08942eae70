// Package cluster reads the objects that affect access from a live API server. It only lists, and
// what it may not list becomes a gap.
package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"leastwise/internal/diag"
	"leastwise/internal/snapshot"
)

const (
	defaultPageSize = 500
	// parallelRequests is how many requests may be open at once.
	parallelRequests = 8
)

// Options tune Load. The zero value suits any cluster.
type Options struct {
	// Namespaces are tried, with "default", where neither a resource nor namespaces can be listed
	// cluster-wide.
	Namespaces []string
	// PageSize is how many objects one request asks for; 0 is 500.
	PageSize int
	// Progress is told the number of objects read so far, by one goroutine at a time.
	Progress func(objects int)
}

type reader struct {
	Options
	client   kubernetes.Interface
	decoder  *pageDecoder
	requests chan struct{}

	progress sync.Mutex
	objects  int
}

func newReader(config *rest.Config, options Options) (*reader, error) {
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	options.PageSize = cmp.Or(options.PageSize, defaultPageSize)
	return &reader{Options: options, client: client, decoder: newPageDecoder(), requests: make(chan struct{}, parallelRequests)}, nil
}

// Describe reads only a cluster's version and API resources, which requires no permissions.
func Describe(ctx context.Context, config *rest.Config) (*snapshot.Objects, error) {
	r, err := newReader(config, Options{})
	if err != nil {
		return nil, err
	}
	objects, _, err := r.describe(ctx)
	return objects, err
}

// Load reads a cluster. Its errors are client-go's own, and mean that the server could not be used
// at all.
func Load(ctx context.Context, config *rest.Config, options Options) (*snapshot.Objects, error) {
	r, err := newReader(config, options)
	if err != nil {
		return nil, err
	}
	objects, served, err := r.describe(ctx)
	if err != nil {
		return nil, err
	}
	listings, err := r.listEverywhere(ctx, served.sources())
	if err != nil {
		return nil, err
	}
	if err := r.fallBackToNamespaces(ctx, listings); err != nil {
		return nil, err
	}
	for _, listing := range listings {
		objects.Append(listing.objects)
		objects.Gaps = append(objects.Gaps, listing.gaps()...)
	}
	objects.Cluster.ID = objects.SystemUID
	return objects, nil
}

func (r *reader) describe(ctx context.Context) (*snapshot.Objects, served, error) {
	objects := &snapshot.Objects{}
	if err := r.readVersion(ctx, objects); err != nil {
		return nil, served{}, err
	}
	found, err := r.discover(ctx, objects)
	return objects, found, err
}

// readVersion is the first contact, so it is where an unusable server shows.
func (r *reader) readVersion(ctx context.Context, objects *snapshot.Objects) error {
	body, err := r.get(ctx, r.client.Discovery().RESTClient().Get().AbsPath("/version"))
	if apierrors.IsForbidden(err) {
		objects.Cluster = &snapshot.Cluster{}
		objects.Gaps = append(objects.Gaps, diag.GapUnknownVersion.New(diag.Position{}, "the server does not tell these credentials its version"))
		return nil
	}
	if err != nil {
		return err
	}
	var info version.Info
	if json.Unmarshal(body, &info) != nil || info.GitVersion == "" {
		return errors.New("its /version is not that of a Kubernetes API server")
	}
	objects.Cluster = &snapshot.Cluster{Version: info.GitVersion}
	// A server that emulates an older version has that version's behaviour and default roles.
	if emulated := info.EmulationMinor; emulated != "" && emulated != strings.TrimSuffix(info.Minor, "+") {
		objects.Cluster.Version = fmt.Sprintf("v%s.%s", info.EmulationMajor, emulated)
	}
	return nil
}

func (r *reader) listEverywhere(ctx context.Context, sources []source) ([]*listing, error) {
	listings := make([]*listing, len(sources))
	group, ctx := errgroup.WithContext(ctx)
	for i, source := range sources {
		listings[i] = &listing{source: source}
		group.Go(func() (err error) {
			listings[i].objects, listings[i].failure, err = r.tryList(ctx, source, "")
			return err
		})
	}
	return listings, group.Wait()
}

// tryList tells a failure of this one list, which leaves a gap, from an error that ends the load.
func (r *reader) tryList(ctx context.Context, source source, namespace string) (_ *snapshot.Objects, failure, err error) {
	objects, err := r.list(ctx, source, namespace)
	switch {
	case err == nil:
		return objects, nil, nil
	case apierrors.IsNotFound(err) && !source.discovered:
		return &snapshot.Objects{}, nil, nil
	case isAnswer(err), errors.Is(err, errEndless):
		return &snapshot.Objects{}, err, nil
	default:
		return nil, nil, err
	}
}

// isAnswer reports whether the server itself turned down a request from someone it knows.
func isAnswer(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && !apierrors.IsUnauthorized(err) && !strings.Contains(err.Error(), "cannot impersonate")
}

func (r *reader) report(objects int) {
	if r.Progress == nil {
		return
	}
	r.progress.Lock()
	defer r.progress.Unlock()
	r.objects += objects
	r.Progress(r.objects)
}
