package gosource

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// Most of the heap stays in use during an analysis, so a collection costs much and frees little.
const (
	// heapFloor is how large the heap may grow in any case.
	heapFloor = 700 << 20
	// leastGCPercent is how much it may grow beyond that. The default would let it double.
	leastGCPercent = 50
	// A heap that is largeHeap in any case may grow to largeFloor, which saves several long collections.
	largeHeap  = 500 << 20
	largeFloor = 1200 << 20
	// smallestHeap keeps the percentage in bounds while the heap is nearly empty.
	smallestHeap = 32 << 20
)

// pacer sets the garbage collector's goal after each collection, while any analysis runs.
type pacer struct {
	sync.Mutex
	analyses, usualPercent int
	isWaiting              bool
}

var collections pacer

func (p *pacer) start() {
	p.Lock()
	defer p.Unlock()
	p.analyses++
	if p.analyses == 1 {
		p.usualPercent = debug.SetGCPercent(leastGCPercent)
	}
	p.adjust()
}

func (p *pacer) stop() {
	p.Lock()
	defer p.Unlock()
	p.analyses--
	if p.analyses == 0 {
		debug.SetGCPercent(p.usualPercent)
	}
}

func (p *pacer) adjust() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	size, floor := max(live[0].Value.Uint64(), smallestHeap), uint64(heapFloor)
	if size > largeHeap {
		floor = largeFloor
	}
	debug.SetGCPercent(max(leastGCPercent, int(100*floor/size)-100))
	if !p.isWaiting {
		p.isWaiting = true
		runtime.AddCleanup(new(*int), (*pacer).collected, p)
	}
}

func (p *pacer) collected() {
	p.Lock()
	defer p.Unlock()
	p.isWaiting = false
	if p.analyses > 0 {
		p.adjust()
	}
}
