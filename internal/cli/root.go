package cli

import (
	"fmt"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"leastwise/internal/diag"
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
		newAudit(inv), newExplain(inv), newSubjects(inv), newShow(inv), newCan(inv), newWhy(inv), newWhoCan(inv), newPaths(inv), newDiff(inv),
		newNeeds(inv), newCheck(inv), newFix(inv),
		newWhoAmI(inv), newVerify(inv), newSnapshot(inv),
	}
}

func newRoot(inv *invocation) *cobra.Command {
	root := &cobra.Command{
		Use:   "leastwise",
		Short: "Least privilege for Kubernetes, with proof",
		Long: `Leastwise shows which permissions a subject has and why, which other subjects it can act as, and
which permissions it requires. It also writes narrower RBAC, and checks that change first. It reads
files, charts and kustomizations with -f, and the live cluster without -f. It never changes a
cluster.

Write a subject as sa:NAMESPACE/NAME, user:NAME, group:NAME or node:NAME.

Exit status:
  - 0: the answer is yes, or there is nothing to fix.
  - 1: the answer is no, or there is something to fix.
  - 2: the command failed.
  - 3: the result would be "no" or "nothing to fix", but some input could not be read and might
    change the result.`,
		Example: `  leastwise audit -f install.yaml
  leastwise who-can list secrets -A`,
		Version:          buildVersion(),
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: inv.warnOfIgnoredFlags,
		Annotations:      map[string]string{cobra.CommandDisplayNameAnnotation: inv.program},
	}
	root.SetIn(inv.In)
	root.SetOut(inv.Out)
	root.SetErr(inv.Err)
	root.SetVersionTemplate("leastwise {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		// The error would repeat the value of a mistyped --token or --set.
		message := regexp.MustCompile(`( in -\w*|^unknown flag: [\w-]*)[^\w-].*`).ReplaceAllString(err.Error(), "$1")
		return diag.Usagef("%s", message).WithRemedy("see %s --help", cmd.CommandPath())
	})
	root.AddGroup(
		&cobra.Group{ID: groupHas, Title: "Granted permissions and their risks:"},
		&cobra.Group{ID: groupNeeds, Title: "Required permissions:"},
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
		case len(args) > most && (cmd.Flags().Changed("token") || cmd.Flags().Changed("set") || strings.Contains(args[most], "=")):
			problem = fmt.Sprintf("unexpected argument number %d, which is not shown because it might be a secret value", most+1)
		case len(args) > most:
			problem = fmt.Sprintf("unexpected argument %q", args[most])
		case len(args) >= least:
			return nil
		}
		return diag.Usagef("%s", problem).WithRemedy("usage: %s", cmd.UseLine())
	}
}
