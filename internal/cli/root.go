package cli

import (
	"fmt"
	"path/filepath"
	"runtime/debug"
	"strings"

	"leastwise/internal/diag"

	"github.com/spf13/cobra"
)

// version is set by a release build.
var version string

// The sections of the help.
const (
	groupHas     = "has"
	groupNeeds   = "needs"
	groupCluster = "cluster"
)

func commands(inv *invocation) []*cobra.Command {
	return []*cobra.Command{
		newAudit(inv), newExplain(inv), newShow(inv), newCan(inv), newWhoCan(inv), newPaths(inv), newDiff(inv),
		newNeeds(inv), newCheck(inv), newFix(inv),
		newWhoAmI(inv), newVerify(inv), newSnapshot(inv),
	}
}

func newRoot(inv *invocation) *cobra.Command {
	root := &cobra.Command{
		Use:   "leastwise",
		Short: "Least privilege for Kubernetes, with proof",
		Long: `Leastwise says what an identity has and why, what it can reach from there and what it needs, and
writes a fix that it has checked. It reads files, charts and kustomizations (-f), or else the live
cluster, and changes nothing in a cluster.

Subjects are written sa:NAMESPACE/NAME, user:NAME, group:NAME and node:NAME.

Exit status: 0 yes or clean; 1 no, or something to act on; 2 the command could not do its job;
3 the answer would be clean or no, but input that could change it was unreadable.`,
		Example: `  leastwise audit -f install.yaml
  leastwise who-can list secrets -A`,
		Version:          buildVersion(),
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: inv.warnOfIdleFlags,
		Annotations:      map[string]string{cobra.CommandDisplayNameAnnotation: inv.program},
	}
	root.SetIn(inv.In)
	root.SetOut(inv.Out)
	root.SetErr(inv.Err)
	root.SetVersionTemplate("leastwise {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return diag.Usagef("%w", err).WithRemedy("see %s --help", cmd.CommandPath())
	})
	root.AddGroup(
		&cobra.Group{ID: groupHas, Title: "What identities have and can reach:"},
		&cobra.Group{ID: groupNeeds, Title: "What they need, and the fix:"},
		&cobra.Group{ID: groupCluster, Title: "Live clusters:"})
	for _, cmd := range commands(inv) {
		cmd.SetUsageFunc(writeUsage)
		root.AddCommand(cmd)
	}
	useConfig(inv, root.Commands())
	return root
}

func programName(executable string) string {
	if strings.HasPrefix(filepath.Base(executable), "kubectl") {
		return "kubectl leastwise"
	}
	return "leastwise"
}

// impliedArguments makes the program complete its own command line when it is linked under the
// name by which kubectl finds a plugin's completion. The result is never nil.
func impliedArguments(executable string) []string {
	if strings.HasPrefix(filepath.Base(executable), "kubectl_complete-") {
		return []string{cobra.ShellCompRequestCmd}
	}
	return []string{}
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

// argumentsBetween checks the number of arguments, and shows the usage line when it is wrong.
func argumentsBetween(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		problem := "too few arguments"
		switch {
		case len(args) > most:
			problem = fmt.Sprintf("unexpected argument %q", args[most])
		case len(args) >= least:
			return nil
		}
		return diag.Usagef("%s", problem).WithRemedy("usage: %s", cmd.UseLine())
	}
}
