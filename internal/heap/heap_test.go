package heap

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func percent() uint64 {
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestTheLatestGoalAppliesUntilItStops(t *testing.T) {
	times := func(factor uint64) Goal { return func(live uint64) uint64 { return factor * live } }
	expect := func(want uint64) {
		t.Helper()
		if got := percent(); got != want {
			t.Errorf("the heap may grow by %d%%, want %d%%", got, want)
		}
	}
	usual := percent()
	stopFirst, stopSecond, stopThird := Pace(times(3)), Pace(times(4)), Pace(times(5))
	expect(400)
	stopSecond()
	expect(400)
	stopThird()
	expect(200)
	stopFirst()
	expect(usual)
}

func TestTheGoalIsAskedAgainAfterACollection(t *testing.T) {
	const size = 2 * smallestHeap
	grown := make(chan struct{}, 1)
	defer Pace(func(live uint64) uint64 {
		if live >= size && len(grown) == 0 {
			grown <- struct{}{}
		}
		return 2 * live
	})()
	kept := make([]byte, size)
	defer runtime.KeepAlive(kept)
	for range 1000 {
		runtime.GC()
		select {
		case <-grown:
			return
		case <-time.After(10 * time.Millisecond):
		}
	}
	t.Error("the goal was never told of the larger heap")
}

func TestACommandsHeapAlwaysHasRoomToGrow(t *testing.T) {
	for live := uint64(smallestHeap); live < 64<<30; live += live / 20 {
		if goal := CommandGoal(live); goal < live+live/8 || goal > 5*live {
			t.Errorf("with %d bytes in use, the goal is %d", live, goal)
		}
	}
}
