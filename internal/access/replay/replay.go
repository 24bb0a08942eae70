// Package replay answers recorded SubjectAccessReviews from a Snapshot, as the API server would.
package replay

import (
	"context"
	"fmt"
	"io"
	"runtime"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// Refused is told of each request that is not allowed, from any goroutine.
type Refused func(rbac.User, rbac.Request)

// batch is a run of documents that one goroutine answers.
type batch struct {
	documents []document
	// unread is why the input ends after these documents, if that is an error.
	unread error

	done    chan struct{}
	lines   []byte
	failure error
}

// Answer copies the reviews in the named text to out as JSON lines, in order, each with its status
// recomputed. The reviews before a bad one are still written.
func Answer(ctx context.Context, a *access.Authorizer, name string, in io.Reader, out io.Writer, refused Refused) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// The channel's size bounds how many batches are being answered at once.
	batches := make(chan *batch, 2*runtime.GOMAXPROCS(0))
	go func() {
		defer close(batches)
		eachBatch(name, in, func(b *batch) bool {
			b.done = make(chan struct{})
			go b.answer(&judge{authorizer: a, refused: refused}, name)
			select {
			case batches <- b:
				return true
			case <-ctx.Done():
				return false
			}
		})
	}()
	inert, answered := diag.InertJSON(out), false
	for b := range batches {
		<-b.done
		if _, err := inert.Write(b.lines); err != nil {
			return fmt.Errorf("writing the result: %w", err)
		}
		if b.failure != nil {
			return b.failure
		}
		answered = answered || len(b.lines) > 0
	}
	if ctx.Err() == nil && !answered {
		return diag.Errorf(diag.Position{File: name}, "no SubjectAccessReview found")
	}
	return ctx.Err()
}

func (b *batch) answer(j *judge, name string) {
	defer close(b.done)
	const usualStatus = 64
	size := 0
	for _, d := range b.documents {
		size += len(d.text) + usualStatus
	}
	j.lines, b.failure = make([]byte, 0, size), b.unread
	for _, d := range b.documents {
		if err := j.answer(d.text); err != nil {
			b.failure = diag.Errorf(diag.Position{File: name, Line: d.line}, "the review %w", err)
			break
		}
	}
	b.lines = j.lines
}
