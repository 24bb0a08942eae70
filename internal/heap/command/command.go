// Package command sets up the heap for a command when it is imported. In main that would be too late: the libraries'
// start-up would already have caused several collections. Go initialises this package early, as it imports so little.
package command

import (
	"os"
	"runtime"
	"runtime/debug"

	"leastwise/internal/heap"
)

// firstPercent puts the first collection at 128 MiB, since Go scales its smallest heap of 4 MiB by the percentage.
// After that collection, the goal applies.
const firstPercent = 3200

func init() {
	runtime.MemProfileRate = 0 // A library links the profiler, which would then sample allocations for nobody.
	if os.Getenv("GOGC") == "" {
		heap.UseHugePages()
		heap.Pace(heap.CommandGoal)
		debug.SetGCPercent(firstPercent)
	}
}
