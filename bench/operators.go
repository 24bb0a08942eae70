package main

import (
	"context"
	"path/filepath"

	"leastwise/internal/test/corpus"
)

// operators checks each public operator with one command, which may analyse several programs.
func (b *bench) operators(ctx context.Context) error {
	sources, found := optionalEnv("LEASTWISE_SOURCES", "the public operators")
	if !found {
		return nil
	}
	installs, err := corpus.Installs(".")
	if err != nil {
		return err
	}
	var most figures
	for _, install := range installs {
		c := b.ours("check, on "+install.Folder, install.Command()...)
		c.dir, c.statuses, c.once = filepath.Join(sources, install.Folder), []int{1}, true
		result, err := b.measure(ctx, c)
		if err != nil {
			return err
		}
		most.cpuSeconds, most.mib = max(most.cpuSeconds, result.cpuSeconds), max(most.mib, result.mib)
	}
	b.atMost("most CPU seconds", most.cpuSeconds, 30)
	b.atMost("most MiB", most.mib, 1536)
	return nil
}
