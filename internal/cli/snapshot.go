package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"leastwise/internal/diag"
	"leastwise/internal/report"
	"leastwise/internal/snapshot/snapfile"
)

type snapshotCommand struct {
	input     inputFlags
	allowGaps bool
}

func newSnapshot(inv *invocation) *cobra.Command {
	c := &snapshotCommand{}
	cmd := &cobra.Command{
		Use:     "snapshot",
		GroupID: groupCluster,
		Short:   "Save the RBAC and related objects of a cluster, to read later with -f",
		Long: `Write the objects that Leastwise reads from a cluster to standard output, as JSON. When you read
that file with -f, you get the same results, gaps and Kubernetes version as from the cluster.

The file contains no Secret data and no values of environment variables. It contains only the few
annotations, ConfigMaps and container arguments that Leastwise analyses.

Exits 3 if some objects could not be listed. The file is still valid, and records the gap.`,
		Example: `  leastwise snapshot > cluster.json
  leastwise audit -f cluster.json`,
		Args: argumentsBetween(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context(), inv) },
	}
	cmd.Flags().VarP(&formatFlag{formatJSON, []string{formatJSON}}, "output", "o", "always json")
	complete(cmd, "output", formatJSON)
	cmd.Flags().BoolVar(&c.allowGaps, "allow-gaps", false, "do not exit 3 when some objects could not be listed")
	c.input.register(cmd)
	return cmd
}

func (c *snapshotCommand) run(ctx context.Context, inv *invocation) error {
	in, err := c.input.read(ctx, inv)
	if err != nil {
		return err
	}
	gaps := snapfile.Gaps(in.Snapshot, in.ReadingGaps())
	inv.warn(in.Snapshot.Warnings, true)
	inv.tellGaps(gaps)
	if err := snapfile.Write(inv.Out, in.Snapshot, in.ReadingGaps()); err != nil {
		return fmt.Errorf("writing the snapshot: %w", err)
	}
	inv.setStatus(report.Outcome{Incomplete: diag.AnyUnreadable(gaps)}, c.allowGaps)
	return nil
}
