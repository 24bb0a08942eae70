// Package contain runs Helm's and Kustomize's libraries, which execute what the input tells them
// to, within the limits: bounded time and memory, no network, no printing and no panic.
package contain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"leastwise/internal/diag"
	"leastwise/internal/diag/redact"
	"leastwise/internal/heap"
	"leastwise/internal/load"
	"leastwise/internal/load/limit"
)

// ErrRemote is what an HTTP request gets during a rendering that may fetch nothing.
var ErrRemote = errors.New("nothing is fetched without --allow-remote")

// ErrStillRunning is in the chain of an error about a rendering that may still be taking memory.
var ErrStillRunning = errors.New("the rendering could not be stopped")

// stopTime is how long a rendering that is past a limit may take to stop.
const stopTime = 250 * time.Millisecond

// Memory is what a rendering may use.
type Memory struct {
	ceiling atomic.Int64
	// applied is the ceiling that the soft limit was last set for, which stops the world.
	applied int64
}

// Allow raises the ceiling, for input that is large in its own right.
func (m *Memory) Allow(bytes int64) { m.ceiling.Add(bytes) }

// exceeded also keeps the runtime's soft limit below the ceiling, so that garbage is collected
// before it counts.
func (m *Memory) exceeded() bool {
	ceiling := m.ceiling.Load()
	if ceiling != m.applied {
		heap.SetCeiling(ceiling - limit.RenderBytes/4)
		m.applied = ceiling
	}
	return memoryInUse() > ceiling
}

type outcome struct {
	rendering *load.Rendering
	err       error
}

// Run returns what render does, or an error about path as soon as render passes a limit or the
// context ends. Render's own context ends then. If render does not stop soon, it is left running until the
// process exits, and the error wraps ErrStillRunning.
func Run(ctx context.Context, path string, options load.Options, render func(context.Context, *Memory) (*load.Rendering, error)) (*load.Rendering, error) {
	at, memory := diag.Position{File: path}, &Memory{}
	wanted, abandon := context.WithCancel(ctx)
	defer abandon()
	releaseGarbage()
	memory.Allow(memoryInUse() + limit.RenderBytes)
	defer heap.SetCeiling(0)

	restore := isolate(options.AllowRemote)
	done := make(chan outcome, 1)
	go func() {
		var result outcome
		defer func() {
			if cause := recover(); cause != nil {
				result.err = diag.Errorf(at, "rendering failed: %s", redact.Text(fmt.Sprint(cause), "runtime error: index out of range, invalid memory address or nil pointer dereference"))
			}
			restore()
			done <- result
		}()
		result.rendering, result.err = render(wanted, memory)
	}()

	stop := func(exceeded *diag.Error) error {
		abandon()
		select {
		case <-done:
		case <-time.After(stopTime):
			exceeded.Cause = fmt.Errorf("%w%.0w", exceeded.Cause, ErrStillRunning)
		}
		return exceeded
	}
	timeout := cmp.Or(max(options.RenderTimeout, 0), limit.RenderTime)
	deadline, poll := time.After(timeout), time.Tick(2*time.Millisecond)
	for !memory.exceeded() {
		select {
		case result := <-done:
			return result.rendering, result.err
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-deadline:
			return nil, stop(limit.Exceeded(at, "rendering time", timeout.String()).
				WithRemedy("look for a loop that does not end, or increase --render-timeout"))
		case <-poll:
		}
	}
	return nil, stop(limit.RenderMemory(at))
}

// baseline is the memory that was in use after garbage was last released.
var baseline atomic.Int64

// releaseGarbage keeps what earlier renderings left behind from adding to this one's allowance. A collection
// costs more than a small rendering, so a little garbage may stay.
func releaseGarbage() {
	if memoryInUse() > baseline.Load()+limit.RenderBytes/4 {
		debug.FreeOSMemory()
		baseline.Store(memoryInUse())
	}
}

// memoryInUse is what the soft limit counts. It includes an allocation before its pages are touched.
func memoryInUse() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}

// isolation counts the renderings that run, since the libraries print and fetch through globals.
var isolation struct {
	sync.Mutex
	running int
	undo    func()
}

// isolate silences the libraries and, unless allowRemote, cuts them off from HTTP, until every
// rendering has called its restore.
func isolate(allowRemote bool) (restore func()) {
	isolation.Lock()
	defer isolation.Unlock()
	isolation.running++
	if isolation.running == 1 {
		stderr, logOutput, transport := os.Stderr, log.Writer(), http.DefaultTransport
		isolation.undo = func() {
			os.Stderr, http.DefaultTransport = stderr, transport
			log.SetOutput(logOutput)
		}
		os.Stderr = nil // Writing to a nil *os.File fails quietly.
		log.SetOutput(io.Discard)
	}
	if !allowRemote {
		http.DefaultTransport = offline{}
	}
	return func() {
		isolation.Lock()
		defer isolation.Unlock()
		isolation.running--
		if isolation.running == 0 {
			isolation.undo()
		}
	}
}

type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) { return nil, ErrRemote }
