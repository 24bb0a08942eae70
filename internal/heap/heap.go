// Package heap tells the garbage collector how far the heap may grow, by how much of it is in use.
package heap

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync"
)

// Goal returns the size at which to collect next, for the bytes that the last collection left.
type Goal func(live uint64) uint64

// smallestHeap keeps the percentage in bounds while the heap is nearly empty.
const smallestHeap = 32 << 20

// besideHeap is what the process may keep beyond the goal, before it gives free pages back to the system.
const besideHeap = 48 << 20

// usualLimit is GOMEMLIMIT.
var usualLimit = debug.SetMemoryLimit(-1)

// pacer sets the collector's percentage after each collection.
type pacer struct {
	sync.Mutex
	goals        []*Goal
	usualPercent int
	isWaiting    bool
	// goalLimit and ceiling are soft limits of the process's memory, or 0.
	goalLimit, ceiling int64
}

var collections pacer

// Pace applies a goal to the whole process until stop is called. Of several goals, the latest applies.
func Pace(goal Goal) (stop func()) {
	p := &collections
	p.Lock()
	defer p.Unlock()
	p.goals = append(p.goals, &goal)
	if before := p.adjust(); len(p.goals) == 1 {
		p.usualPercent = before
	}
	return func() {
		p.Lock()
		defer p.Unlock()
		p.goals = slices.DeleteFunc(p.goals, func(other *Goal) bool { return other == &goal })
		p.adjust()
	}
}

// adjust returns the percentage that it replaces.
func (p *pacer) adjust() int {
	if len(p.goals) == 0 {
		p.goalLimit = 0
		p.applyLimits()
		return debug.SetGCPercent(p.usualPercent)
	}
	if !p.isWaiting {
		p.isWaiting = true
		runtime.AddCleanup(new(*int), (*pacer).collected, p)
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live, goal := max(sample[0].Value.Uint64(), smallestHeap), *p.goals[len(p.goals)-1]
	p.goalLimit = int64(goal(live) + besideHeap)
	p.applyLimits()
	return debug.SetGCPercent(int(100*goal(live)/live) - 100)
}

// SetCeiling makes the collector keep the process below a size, whatever the goal. 0 removes the ceiling.
func SetCeiling(bytes int64) {
	collections.Lock()
	defer collections.Unlock()
	collections.ceiling = bytes
	collections.applyLimits()
}

func (p *pacer) applyLimits() {
	debug.SetMemoryLimit(min(usualLimit, cmp.Or(p.goalLimit, usualLimit), cmp.Or(p.ceiling, usualLimit)))
}

func (p *pacer) collected() {
	p.Lock()
	defer p.Unlock()
	p.isWaiting = false
	if len(p.goals) > 0 {
		p.adjust()
	}
}

const (
	// A small heap may grow by spare, because collections would cost much of the time and save little.
	spare = 128 << 20
	// A heap that can stay within budget does so, at the cost of more collections. A cluster at
	// Kubernetes' size limit does. Far past it, the heap may double again.
	budget = 440 << 20
)

// CommandGoal suits a command, which keeps most of what it reads until it exits.
func CommandGoal(live uint64) uint64 {
	least := live + live/6
	if live > budget {
		least = min(least+live-budget, 2*live)
	}
	return max(min(max(3*live, live+spare), budget), least)
}

// FleetGoal suits a command that reads one cluster after another, and keeps little of each.
func FleetGoal(live uint64) uint64 {
	return max(CommandGoal(live), min(live+budget+spare, 2*budget-spare))
}
