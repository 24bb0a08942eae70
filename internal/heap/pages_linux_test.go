package heap

import (
	"runtime/metrics"
	"testing"
)

func TestAskingForHugePagesKeepsNoMemory(t *testing.T) {
	before := percent()
	UseHugePages()
	sample := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(sample)
	if kept := sample[0].Value.Uint64() - sample[1].Value.Uint64(); kept > budget/2 || percent() != before {
		t.Errorf("%d bytes are in use, and the heap may grow by %d%%, want %d%%", kept, percent(), before)
	}
}
