package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const fleetSize = 30

// fleet compares the audit of many snapshots with that of one.
func (b *bench) fleet(ctx context.Context) error {
	cluster, name, err := b.cluster(smallScale)
	if err != nil {
		return err
	}
	folder, err := b.input(name+"-fleet", func(path string) error {
		stored, err := exec.CommandContext(ctx, b.leastwise, "snapshot", "-f", cluster).Output()
		if err == nil {
			err = os.MkdirAll(path, 0o750)
		}
		for i := 0; i < fleetSize && err == nil; i++ {
			header := fmt.Appendf(nil, `"cluster":{"version":"v1.34.3","name":"c%[1]d","id":"%[1]d"},"kubeVersion"`, i)
			err = os.WriteFile(filepath.Join(path, fmt.Sprint(i, ".json")), bytes.Replace(stored, []byte(`"kubeVersion"`), header, 1), 0o600)
		}
		return err
	})
	if err != nil {
		return err
	}
	one, err := b.measure(ctx, b.ours("audit, one snapshot", "audit", "-f", filepath.Join(folder, "0.json")))
	if err != nil {
		return err
	}
	all, err := b.measure(ctx, b.ours(fmt.Sprintf("audit, %d snapshots in %s", fleetSize, size(folder)), "audit", "-f", folder))
	if err == nil {
		b.atMost("times as long as for one", all.seconds/one.seconds, fleetSize)
		b.atMost("MiB", all.mib, 1024)
	}
	return err
}
