// Package seeded runs property tests with the same cases each time.
package seeded

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// Check is rapid.Check, with a fixed seed unless -rapid.seed gives another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	setSeed()
	rapid.Check(t, property)
}

var setSeed = sync.OnceFunc(func() {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1") // a valid number
	}
})
