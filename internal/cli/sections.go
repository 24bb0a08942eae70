package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"leastwise/internal/report/text"
)

// flagSection is a set of flags that many commands have, which the help lists apart.
type flagSection struct {
	title string
	flags *pflag.FlagSet
}

func flagsOf(register func(*cobra.Command)) *pflag.FlagSet {
	cmd := &cobra.Command{}
	register(cmd)
	return cmd.Flags()
}

func sharedFlags() []flagSection {
	connection := flagsOf(new(connectionFlags).register)
	input := someFlags(flagsOf(new(inputFlags).register), func(name string) bool { return connection.Lookup(name) == nil })
	return []flagSection{{"Input flags", input}, {"Connection flags", connection}}
}

func someFlags(flags *pflag.FlagSet, keep func(name string) bool) *pflag.FlagSet {
	kept := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.VisitAll(func(flag *pflag.Flag) {
		if keep(flag.Name) {
			kept.AddFlag(flag)
		}
	})
	return kept
}

// writeUsage puts a command's own flags first, since the shared ones far outnumber them.
func writeUsage(cmd *cobra.Command) error {
	own, shared := cmd.Flags(), ""
	for _, section := range sharedFlags() {
		belongs := func(name string) bool { return section.flags.Lookup(name) != nil }
		if flags := someFlags(own, belongs); flags.HasFlags() {
			shared += "\n" + section.title + ":\n" + flags.FlagUsagesWrapped(text.DefaultWidth)
		}
		own = someFlags(own, func(name string) bool { return !belongs(name) })
	}
	_, err := fmt.Fprintf(cmd.OutOrStderr(), "Usage:\n  %s\n\nExamples:\n%s\n\nFlags:\n%s%s",
		cmd.UseLine(), cmd.Example, own.FlagUsagesWrapped(text.DefaultWidth), shared)
	return err
}

// warnOfIgnoredFlags warns of connection flags that have no effect because only files are read.
func (inv *invocation) warnOfIgnoredFlags(cmd *cobra.Command, _ []string) {
	flags := cmd.Flags()
	if !flags.Changed("filename") && !flags.Changed("kustomize") || flags.Changed("live") {
		return
	}
	var ignored []string
	flagsOf(new(connectionFlags).register).VisitAll(func(flag *pflag.Flag) {
		if flag.Name != "namespace" && flags.Changed(flag.Name) {
			ignored = append(ignored, "--"+flag.Name)
		}
	})
	if len(ignored) > 0 {
		inv.tell("warning: only files are read, so Leastwise ignores " + strings.Join(ignored, " and ") + "; add --live to read the cluster too")
	}
	if flags.Changed("namespace") && (cmd.Name() == "check" || cmd.Name() == "fix") {
		inv.tell("warning: -n has no effect here; use --install-namespace for objects that have no namespace, or --subject to choose subjects")
	}
}
