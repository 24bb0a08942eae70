package gosource

// Most of the heap stays in use during an analysis, so a collection costs much and frees little.
const (
	// heapFloor is how large the heap may grow in any case.
	heapFloor = 700 << 20
	// A heap that is largeHeap in any case may grow to largeFloor, which saves several long collections.
	largeHeap  = 500 << 20
	largeFloor = 1200 << 20
)

// heapGoal lets the heap grow by half beyond the floor. The default would let it double.
func heapGoal(live uint64) uint64 {
	floor := uint64(heapFloor)
	if live > largeHeap {
		floor = largeFloor
	}
	return max(floor, live+live/2)
}
