package heap

import (
	"math"
	"os"
	"runtime/debug"
	"strings"
	"syscall"
)

// UseHugePages asks Linux to back the heap's growth with huge pages, which many distributions give only on request.
// With small pages, the faults take a seventh of a command's time. Call it before Pace, while the heap is small.
func UseHugePages() {
	if !settingHas("/sys/kernel/mm/transparent_hugepage/enabled", "[madvise]") || isMemoryRationed() {
		return
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	// The blocks are never touched, so they take no memory. Once they are free, the heap grows into their addresses,
	// which keep the advice. There are many, because Go clears all of a block that overlaps memory which it has used.
	const block = 8 << 20
	for range budget / block {
		_ = syscall.Madvise(make([]byte, block), syscall.MADV_HUGEPAGE) // If it fails, the pages stay small.
	}
	debug.FreeOSMemory()
}

// isMemoryRationed reports whether memory counts before it is touched, or the user has asked Go to save it.
func isMemoryRationed() bool {
	for _, resource := range []int{syscall.RLIMIT_AS, syscall.RLIMIT_DATA} {
		var limit syscall.Rlimit
		if err := syscall.Getrlimit(resource, &limit); err != nil || limit.Cur != math.MaxUint64 {
			return true
		}
	}
	return settingHas("/proc/sys/vm/overcommit_memory", "2") ||
		usualLimit != math.MaxInt64 || strings.Contains(os.Getenv("GODEBUG"), "disablethp=1")
}

func settingHas(path, value string) bool {
	setting, err := os.ReadFile(path)
	return err == nil && strings.Contains(string(setting), value)
}
