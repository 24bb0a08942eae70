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
		Short:   "Save a cluster's access policy to a file that -f reads",
		Long: `Write what Leastwise reads of a cluster to standard output, as JSON that -f reads with the same
answers, gaps and version. It holds no Secret data, no environment values, and of annotations,
ConfigMaps and container arguments only the few that an analysis reads.

It exits 3 when something could not be listed; the file is still whole, and records the gap.`,
		Example: `  leastwise snapshot > cluster.json
  leastwise audit -f cluster.json`,
		Args: argumentsBetween(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context(), inv) },
	}
	cmd.Flags().VarP(&formatFlag{formatJSON, []string{formatJSON}}, "output", "o", "always json")
	cmd.Flags().BoolVar(&c.allowGaps, "allow-gaps", false, "do not exit 3 when something could not be listed")
	c.input.register(cmd)
	return cmd
}

func (c *snapshotCommand) run(ctx context.Context, inv *invocation) error {
	in, err := c.input.read(ctx, inv)
	if err != nil {
		return err
	}
	gaps := in.ReadingGaps()
	inv.warn(in.Snapshot.Warnings, true)
	inv.tellGaps(diag.SortGaps(gaps))
	if err := snapfile.Write(inv.Out, in.Snapshot, gaps); err != nil {
		return fmt.Errorf("writing the snapshot: %w", err)
	}
	inv.setStatus(report.Outcome{Incomplete: diag.AnyUnreadable(gaps)}, c.allowGaps)
	return nil
}
