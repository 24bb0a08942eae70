// Package auditlog learns what subjects need from Kubernetes audit logs, as the API server writes
// them and as EKS, AKS and GKE export them. It streams, so its memory grows with the distinct
// permissions and not with the events.
//
// It has its own JSON cursor, because with jsontext a log takes about 45% more CPU time from end to
// end (BenchmarkScan compares the two). It has its own splitter, because jsontext and load/split
// cannot go on after a damaged record.
package auditlog

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"sync"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/textfile"
)

// Options adjust a Read. The zero value works, unless a path is "-".
type Options struct {
	Stdin io.Reader
	// Progress, if set, is told how many bytes of the files have been read, and their total, to
	// which a pipe adds nothing. Calls do not overlap.
	Progress func(done, total int64)
}

// Read returns what the logs at the paths say: files, folders of them, or "-". Formats,
// compression and text encodings are detected. Records that cannot be used become gaps; a path
// without any audit event is an error. The result does not depend on the order of events or paths.
func Read(ctx context.Context, paths []string, options Options) (needs.Profile, error) {
	sources, err := list(paths)
	if err != nil {
		return needs.Profile{}, err
	}
	cores := runtime.GOMAXPROCS(0)
	r := &reading{options: options, sources: sources, failures: make([]error, len(sources)), batches: make(chan *batch, cores)}
	for _, file := range sources {
		r.total += file.size
	}
	finished := make(chan *worker, 1)
	go func() { finished <- r.run(ctx, cores) }()
	select {
	case <-ctx.Done():
		// A read from a pipe cannot be interrupted, so don't wait for it.
		return needs.Profile{}, ctx.Err()
	case all := <-finished:
		if ctx.Err() != nil {
			return needs.Profile{}, ctx.Err()
		}
		return r.result(all)
	}
}

// reading is the state of one Read.
type reading struct {
	options Options
	sources []source
	// failures holds, for each source, why it could not be read to its end.
	failures []error
	batches  chan *batch
	spare    sync.Pool

	progress    sync.Mutex
	done, total int64
}

// brokenStream is compressed data that could be read only up to a line.
type brokenStream struct {
	line  int
	cause error
}

func (b *brokenStream) Error() string { return b.cause.Error() }

// run has files cut into batches and the batches decoded, each on all cores, and returns the sum.
func (r *reading) run(ctx context.Context, cores int) *worker {
	workers := make([]*worker, cores)
	var decoding sync.WaitGroup
	for i := range workers {
		workers[i] = newWorker()
		decoding.Go(func() {
			for b := range r.batches {
				workers[i].read(b)
				r.recycle(b)
			}
		})
	}
	var cutting sync.WaitGroup
	turns := make(chan struct{}, cores)
	for i := range r.sources {
		turns <- struct{}{}
		cutting.Go(func() {
			r.failures[i] = r.readFile(ctx, i)
			<-turns
		})
	}
	cutting.Wait()
	close(r.batches)
	decoding.Wait()
	for _, w := range workers[1:] {
		workers[0].merge(w)
	}
	return workers[0]
}

func (w *worker) merge(other *worker) {
	w.ledger.merge(&other.ledger)
	for file, theirs := range other.files {
		if w.files[file] == nil {
			w.files[file] = &fileStats{}
		}
		w.files[file].merge(theirs)
	}
}

func (r *reading) result(all *worker) (needs.Profile, error) {
	profile := all.profile()
	events := map[string]int{}
	gaps := map[string][]diag.Gap{}
	for i, source := range r.sources {
		broken, isBroken := errors.AsType[*brokenStream](r.failures[i])
		if r.failures[i] != nil && !isBroken {
			return needs.Profile{}, r.failures[i]
		}
		found := cmp.Or(all.files[i], &fileStats{})
		events[source.root] += found.events
		gaps[source.root] = append(gaps[source.root], found.gaps(source.name(), broken)...)
	}
	for _, source := range r.sources {
		if events[source.root] == 0 {
			return needs.Profile{}, noEvents(source.root, gaps[source.root])
		}
		profile.Gaps = append(profile.Gaps, gaps[source.root]...)
		delete(gaps, source.root)
	}
	if len(profile.Needs)+len(profile.Denied) == 0 {
		return needs.Profile{}, diag.Errorf(diag.Position{File: r.sources[0].name()}, "no audit event shows an authenticated request and its result").
			WithRemedy("the audit policy must record the stage ResponseComplete")
	}
	return needs.Merge(profile), nil
}

func noEvents(root string, gaps []diag.Gap) error {
	const formats = "--audit-log reads the API server's JSON log, and JSON exports from EKS, AKS and GKE"
	for _, gap := range gaps {
		if gap.Unreadable {
			return diag.Errorf(gap.Position, "no audit event could be read: %s", gap.Message).WithRemedy(formats)
		}
	}
	return diag.Errorf(diag.Position{File: textfile.Name(root)}, "no audit event found").WithRemedy(formats)
}
