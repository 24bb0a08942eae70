package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// argumentKind is what an argument holds, for completion.
type argumentKind int

const (
	argumentSubject argumentKind = iota
	argumentVerb
	argumentResource
)

// completeArguments offers subjects and resources from the files named so far. It never waits for
// a cluster.
func completeArguments(inv *invocation, input *inputFlags, kinds ...argumentKind) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(kinds) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		a := access.New(snapshot.New(&snapshot.Objects{}, snapshot.Options{}), access.Options{})
		if !input.usesCluster() && !slices.Contains(input.files, "-") {
			if in, err := input.read(cmd.Context(), inv); err == nil {
				a = in.Authorizer
			}
		}
		var words []string
		switch kinds[len(args)] {
		case argumentSubject:
			for _, subject := range a.Subjects() {
				words = append(words, subject.String())
			}
		case argumentVerb:
			words = rbac.ResourceVerbs
		case argumentResource:
			for _, resource := range a.Snapshot.Catalog.All() {
				words = append(words, resource.Target())
			}
		}
		return words, cobra.ShellCompDirectiveNoFileComp
	}
}

// complete gives a flag a fixed list of completions.
func complete(cmd *cobra.Command, flag string, values ...string) {
	completeWith(cmd, flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

func completeWith(cmd *cobra.Command, flag string, completion cobra.CompletionFunc) {
	// Registering fails only for a flag that does not exist, which any test of the command would show.
	if err := cmd.RegisterFlagCompletionFunc(flag, completion); err != nil {
		panic(err)
	}
}
