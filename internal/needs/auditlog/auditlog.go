// Package auditlog learns what subjects need from Kubernetes audit logs, as the API server writes
// them and as clouds and log services export them. It streams, so its memory grows with the distinct
// permissions and not with the events.
//
// Every file and every record is read, or is known to hold no request, or is a gap. An unpacker turns
// each source into logFiles, worker.readRecord enters each record in its file's account, and
// logFile.gaps takes whatever that account does not explain for a gap.
//
// It has its own JSON cursor, because with jsontext a log takes about 45% more CPU time from end to
// end (BenchmarkScan compares the two). It has its own splitter, because jsontext and load/split
// cannot go on after a damaged record.
package auditlog

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"runtime"
	"slices"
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
	r := &reading{options: options, sources: sources, files: make([][]*logFile, len(sources)), batches: make(chan *batch, cores)}
	for _, file := range sources {
		r.total += file.size
	}
	finished := make(chan *ledger, 1)
	go func() { finished <- r.run(ctx, cores) }()
	select {
	case <-ctx.Done():
		// A read from a pipe cannot be interrupted, so don't wait for it.
		return needs.Profile{}, ctx.Err()
	case all := <-finished:
		if ctx.Err() != nil {
			return needs.Profile{}, ctx.Err()
		}
		return r.result(all, paths)
	}
}

// reading is the state of one Read.
type reading struct {
	options Options
	sources []source
	// files holds what was found in each source.
	files   [][]*logFile
	batches chan *batch
	spare   sync.Pool

	progress    sync.Mutex
	done, total int64
}

// run has files cut into batches and the batches decoded, each on all cores, and returns the sum.
func (r *reading) run(ctx context.Context, cores int) *ledger {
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
			r.files[i] = r.readSource(ctx, r.sources[i])
			<-turns
		})
	}
	cutting.Wait()
	close(r.batches)
	decoding.Wait()
	for i, w := range workers {
		for file, stats := range w.files {
			file.merge(stats)
		}
		if i > 0 {
			workers[0].merge(&w.ledger)
		}
	}
	return &workers[0].ledger
}

func (r *reading) result(all *ledger, roots []string) (needs.Profile, error) {
	profile := all.profile()
	files := slices.Concat(r.files...)
	pages, incomplete := addUpPages(files), incompleteSummaries(files)
	events, gapsUnder, hasSummary := map[string]int{}, map[string][]diag.Gap{}, map[string]bool{}
	var gaps []diag.Gap
	for i, source := range r.sources {
		for _, file := range r.files[i] {
			if err := fatal(source, file); err != nil {
				return needs.Profile{}, err
			}
			found := append(file.summary.gaps(file.name, incomplete), file.gaps(pages)...)
			gaps = append(gaps, found...)
			for _, root := range source.roots {
				events[root] += file.events
				hasSummary[root] = hasSummary[root] || file.summary.found || file.summary.isDrawing
				gapsUnder[root] = append(gapsUnder[root], found...)
			}
		}
	}
	for _, root := range roots {
		if events[root] == 0 {
			return needs.Profile{}, noEvents(root, gapsUnder[root], hasSummary[root])
		}
	}
	profile.Gaps = append(profile.Gaps, fold(gaps)...)
	if len(profile.Needs)+len(profile.Denied) == 0 {
		return needs.Profile{}, diag.Errorf(diag.Position{File: r.sources[0].name()}, "no audit event shows an authenticated request and its result").
			WithRemedy("the audit policy must record the stage ResponseComplete")
	}
	return needs.Merge(profile), nil
}

// fatal returns an error for the failures that are not gaps.
func fatal(s source, file *logFile) error {
	_, isUnreadable := errors.AsType[*fs.PathError](file.failure)
	switch {
	case isUnreadable && s.isNamed():
		return textfile.ReadError(s.path, file.failure)
	case errors.Is(file.failure, errTooLong):
		return diag.Errorf(diag.Position{File: file.name, Line: file.line}, "this record is longer than the limit of %d MiB", MaxRecord>>20).
			WithRemedy("remove the record, or log at the Metadata level; for the response of a log service, ask for smaller pages")
	default:
		return nil
	}
}

func noEvents(root string, gaps []diag.Gap, hasSummary bool) error {
	const formats = "--audit-log reads the API server's JSON log, and JSON exports of it from EKS, AKS, GKE and log services"
	for _, gap := range gaps {
		if gap.Unreadable {
			remedy := formats
			if hasSummary {
				remedy = gap.Remedy
			}
			return diag.Errorf(gap.Position, "no audit event could be read: %s", gap.Message).WithRemedy("%s", remedy)
		}
	}
	return diag.Errorf(diag.Position{File: textfile.Name(root)}, "no audit event found").WithRemedy(formats)
}
