package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// The sizes of the clusters, in thousands of namespaces with 15 pods each.
const (
	smallScale = 1.0
	largeScale = 10.0
)

func (b *bench) ours(label string, args ...string) command {
	return command{label: "leastwise " + label, args: append([]string{b.leastwise}, args...)}
}

func (b *bench) can(ctx context.Context) error {
	install := cmp.Or(os.Getenv("LEASTWISE_BENCH_INSTALL"), filepath.Join("examples", "shop.yaml"))
	c := b.ours("can, on "+filepath.Base(install), "can", "sa:flux-system/notification-controller", "delete", "deployments", "-A", "-f", install)
	c.statuses = []int{1}
	result, err := b.measure(ctx, c)
	if err == nil {
		b.atMost("milliseconds", result.seconds*1000, 150)
	}
	return err
}

// cluster returns a folder with a List for each kind, and a name for what is made from it.
func (b *bench) cluster(scale float64) (folder, name string, err error) {
	variable := map[float64]string{smallScale: "LEASTWISE_BENCH_SMALL_CLUSTER", largeScale: "LEASTWISE_BENCH_LARGE_CLUSTER"}[scale]
	if folder = os.Getenv(variable); folder != "" {
		return folder, "given-" + filepath.Base(folder), nil
	}
	name = fmt.Sprintf("cluster-%.3g", scale)
	folder, err = b.input(name, func(path string) error { return writeCluster(path, scale) })
	return folder, name, err
}

// converted returns a cluster in another form.
func (b *bench) converted(scale float64, suffix string, convert func(w io.Writer, folder string) error) (string, error) {
	folder, name, err := b.cluster(scale)
	if err != nil {
		return "", err
	}
	return b.input(name+suffix, toFile(func(w io.Writer) error { return convert(w, folder) }))
}

func (b *bench) audit(ctx context.Context, scale float64) (figures, error) {
	folder, _, err := b.cluster(scale)
	if err != nil {
		return figures{}, err
	}
	return b.auditPath(ctx, scale, folder)
}

func (b *bench) auditPath(ctx context.Context, scale float64, path string) (figures, error) {
	return b.measure(ctx, b.ours(fmt.Sprintf("audit, %.0f pods in %s", scale*podsPerScale, size(path)), "audit", "-f", path))
}

func (b *bench) small(ctx context.Context) error {
	ours, err := b.audit(ctx, smallScale)
	if err != nil {
		return err
	}
	peer, found := optionalEnv("LEASTWISE_KUBESPLAINING", "kubesplaining")
	if !found {
		return nil
	}
	snapshot, err := b.converted(smallScale, ".kubesplaining.json", writeKubesplainingSnapshot)
	if err != nil {
		return err
	}
	theirs, err := b.measure(ctx, command{label: "kubesplaining, modules rbac and privesc", isPeer: true, args: []string{
		peer, "scan", "--input-file", snapshot, "--only-modules", "rbac,privesc", "--output-format", "json", "--output-dir", filepath.Join(b.scratch, "report"),
	}})
	if err == nil {
		b.atLeast("times as fast as kubesplaining", theirs.seconds/ours.seconds, 8)
	}
	return err
}

func (b *bench) large(ctx context.Context) error {
	small, err := b.audit(ctx, smallScale)
	if err != nil {
		return err
	}
	large, err := b.audit(ctx, largeScale)
	if err != nil {
		return err
	}
	b.atMost("MiB", large.mib, 600)
	b.atMost("times as long for ten times the cluster", large.seconds/small.seconds, 12)
	jq, found := optionalEnv("LEASTWISE_JQ", "jq")
	if !found {
		return nil
	}
	folder, _, err := b.cluster(largeScale)
	if err != nil {
		return err
	}
	theirs, err := b.measure(ctx, command{label: "jq empty, on the same files", isPeer: true, args: append([]string{jq, "empty"}, listFiles(folder)...)})
	if err == nil {
		b.atMost("share of jq's time", large.seconds/theirs.seconds, 0.3)
	}
	return err
}

func (b *bench) yamlList(ctx context.Context) error {
	results := map[float64]figures{}
	for _, scale := range []float64{smallScale, largeScale} {
		list, err := b.converted(scale, ".yaml", writeYAMLList)
		if err != nil {
			return err
		}
		results[scale], err = b.auditPath(ctx, scale, list)
		if err != nil {
			return err
		}
	}
	b.atMost("MiB", results[largeScale].mib, 2048)
	b.atMost("times as long for ten times the cluster", results[largeScale].seconds/results[smallScale].seconds, 12)
	return nil
}

// reviews takes the time of loading from a run with one review.
func (b *bench) reviews(ctx context.Context) error {
	const count = 1_000_000
	folder, _, err := b.cluster(largeScale)
	if err != nil {
		return err
	}
	results := map[int]figures{}
	for _, n := range []int{1, count} {
		reviews, err := b.input(fmt.Sprintf("reviews-%d.jsonl", n), toFile(func(w io.Writer) error { return writeReviews(w, n, largeScale) }))
		if err != nil {
			return err
		}
		label := fmt.Sprintf("can --reviews, %d against %.0f pods", n, largeScale*podsPerScale)
		results[n], err = b.measure(ctx, b.ours(label, "can", "--reviews", reviews, "-f", folder))
		if err != nil {
			return err
		}
	}
	b.atLeast("reviews a second after loading", count/(results[count].seconds-results[1].seconds), 100_000)
	return nil
}

func (b *bench) auditLog(ctx context.Context) (err error) {
	const events = 500_000
	log := os.Getenv("LEASTWISE_BENCH_AUDIT_LOG")
	if log == "" {
		if log, err = b.input("audit.jsonl", toFile(func(w io.Writer) error { return writeAuditLog(w, events) })); err != nil {
			return err
		}
	}
	ours, err := b.measure(ctx, b.ours("needs, all subjects, "+size(log), "needs", "--audit-log", log, "-o", "json"))
	if err != nil {
		return err
	}
	piped := b.ours("needs, ten times the events through a pipe", "needs", "--audit-log", "-", "-o", "json")
	piped.stdin, piped.once = func(w io.Writer) error { return writeAuditLog(w, 10*events) }, true
	longer, err := b.measure(ctx, piped)
	if err != nil {
		return err
	}
	b.atMost("MiB", max(ours.mib, longer.mib), 200)
	// Peaks differ by this much from run to run, with the timing of garbage collection.
	b.atMost("times the memory for ten times the events", longer.mib/ours.mib, 1.25)
	return b.auditLogPeers(ctx, log, ours)
}

func (b *bench) auditLogPeers(ctx context.Context, log string, ours figures) error {
	const user = "system:serviceaccount:ns-0:sa-0"
	if jq, found := optionalEnv("LEASTWISE_JQ", "jq"); found {
		filter := fmt.Sprintf("select(.user.username == %q)", user)
		if _, err := b.measure(ctx, command{label: "jq, filtering one subject", isPeer: true, args: []string{jq, "-c", filter, log}}); err != nil {
			return err
		}
	}
	peer, found := optionalEnv("LEASTWISE_RBAC_TOOL", "rbac-tool")
	if !found {
		return nil
	}
	theirs, err := b.measure(ctx, command{label: "rbac-tool auditgen, one subject", isPeer: true, args: []string{peer, "auditgen", "-f", log, "-u", user}})
	if err == nil {
		b.atLeast("times as fast as rbac-tool", theirs.seconds/ours.seconds, 30)
	}
	return err
}

func (b *bench) source(ctx context.Context) error {
	program, found := optionalEnv("LEASTWISE_BENCH_SOURCE", "a Go program")
	if !found {
		return nil
	}
	c := b.ours("needs --source "+filepath.Base(program)+", empty build cache", "needs", "--source", program, "-o", "json")
	c.env, c.once = []string{"GOCACHE=" + filepath.Join(b.scratch, "gocache")}, true
	result, err := b.measure(ctx, c)
	if err == nil {
		b.atMost("CPU seconds", result.cpuSeconds, 20)
		b.atMost("MiB", result.mib, 1024)
	}
	return err
}

// size states the size of a file, or of a cluster's folder.
func size(path string) string {
	var bytes int64
	for _, file := range append(listFiles(path), path) {
		if info, err := os.Stat(file); err == nil && !info.IsDir() {
			bytes += info.Size()
		}
	}
	return fmt.Sprintf("%d MB", bytes/1e6)
}
