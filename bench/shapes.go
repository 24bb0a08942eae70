package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
)

// shapeSizes are the larger size of each shape. The smaller is a tenth of it.
var shapeSizes = []struct {
	name string
	size int
}{{"names", 5000}, {"crdteams", 2000}, {"teams", 3000}, {"subjects", 5000}, {"rancher", 30000}, {"crossplane", 2000}, {"operators", 3000}}

// shapeCommands returns the default output of each command, for what the generator wrote to a folder.
func shapeCommands(folder string) [][]string {
	cluster := filepath.Join(folder, "c.json")
	evidence := []string{"-f", cluster, "--audit-log", filepath.Join(folder, "log.jsonl"), "--trust-log"}
	return [][]string{
		{"audit", "-f", cluster}, {"show", "sa:ops/main", "-f", cluster}, {"who-can", "get", "secrets", "-f", cluster}, {"paths", "-f", cluster},
		{"diff", cluster, filepath.Join(folder, "d.json")}, append([]string{"check"}, evidence...), append([]string{"fix"}, evidence...),
	}
}

// shapes measures how the cost grows with large shared roles, many namespaces and many subjects.
func (b *bench) shapes(ctx context.Context) error {
	corpus, found := optionalEnv("LEASTWISE_CORPUS", "the shapes of real clusters")
	if !found {
		return nil
	}
	for _, shape := range shapeSizes {
		var results [2][]figures
		for i, size := range []int{shape.size / 10, shape.size} {
			folder, err := b.input(fmt.Sprint(shape.name, "-", size), func(path string) error {
				return exec.CommandContext(ctx, "python3", filepath.Join(corpus, "lab", "shapes"), shape.name, fmt.Sprint(size), path).Run()
			})
			if err != nil {
				return err
			}
			for _, args := range shapeCommands(folder) {
				c := b.ours(fmt.Sprint(args[0], ", ", shape.name, " ", size), args...)
				c.statuses = []int{1}
				result, err := b.measure(ctx, c)
				if err != nil {
					return err
				}
				results[i] = append(results[i], result)
			}
		}
		var growth, seconds, memory float64
		for i, large := range results[1] {
			growth, seconds, memory = max(growth, large.cpuSeconds/results[0][i].cpuSeconds), max(seconds, large.seconds), max(memory, large.mib)
		}
		b.atMost("the most that CPU time grows", growth, 12)
		b.atMost("the most seconds", seconds, 10)
		b.atMost("the most MiB", memory, 600)
	}
	return nil
}
