package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"leastwise/internal/load"
)

const gitOpsReleases = 70

// gitOps audits a Flux repository in which each release has a Kustomization of its own. The charts are real
// ones, used in turn, with their default values.
func (b *bench) gitOps(ctx context.Context) error {
	given, found := optionalEnv("LEASTWISE_GITOPS", "the GitOps repositories")
	if !found {
		return nil
	}
	charts := filepath.Join(given, "charts")
	generated, err := b.input("gitops", func(path string) error { return writeFluxRepository(path, b.usableCharts(ctx, charts)) })
	if err != nil {
		return err
	}
	for _, repository := range [][2]string{{"the given repository", filepath.Join(given, "repository")}, {fmt.Sprint(gitOpsReleases, " releases"), generated}} {
		c := b.ours("audit, "+repository[0], "audit", "-f", repository[1], "--charts", charts)
		c.statuses = []int{3} // The given repository may lack charts, and two releases of one chart may conflict.
		result, err := b.measure(ctx, c)
		if err != nil {
			return err
		}
		b.atMost("seconds", result.seconds, 15)
		b.atMost("MiB", result.mib, 1024)
	}
	return nil
}

// usableCharts leaves out the charts that need values, or that give a gap for what they install.
func (b *bench) usableCharts(ctx context.Context, folder string) []string {
	archives, _ := filepath.Glob(filepath.Join(folder, "*.tgz"))
	return slices.DeleteFunc(archives, func(archive string) bool {
		return exec.CommandContext(ctx, b.leastwise, "audit", "-f", archive).Run() != nil
	})
}

func writeFluxRepository(top string, archives []string) error {
	if len(archives) == 0 {
		return errors.New("no packaged chart renders with its default values")
	}
	const source = "sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}"
	files := map[string]string{}
	for i := range gitOpsReleases {
		chart, version, _ := load.ChartIdentity(archives[i%len(archives)])
		name := fmt.Sprint("app", i)
		files["cluster/apps.yaml"] += fmt.Sprintf("---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n"+
			"metadata: {name: %s, namespace: flux-system}\nspec: {path: apps/%[1]s, targetNamespace: %[1]s, %s}\n", name, source)
		files["apps/"+name+"/kustomization.yaml"] = "resources: [release.yaml]\n"
		files["apps/"+name+"/release.yaml"] = fmt.Sprintf("apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: %s}\n"+
			"spec: {chart: {spec: {chart: %s, version: %s, sourceRef: {kind: HelmRepository, name: charts}}}}\n", name, chart, version)
	}
	for name, text := range files {
		path := filepath.Join(top, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			return err
		}
	}
	return nil
}
