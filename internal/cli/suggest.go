package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"leastwise/internal/answer"
)

// suggestedKubectl starts a command that a report suggests. It names the context, so that the command cannot change another cluster.
func suggestedKubectl(in *answer.Input, flags *pflag.FlagSet) []string {
	command := append([]string{"kubectl"}, givenArguments(flags, "kubeconfig", "cluster")...)
	if in.Live == nil {
		return command
	}
	if in.Live.Context != "" {
		command = append(command, "--context", in.Live.Context)
	}
	if flags.Changed("server") {
		command = append(command, "--server", in.Live.Server)
	}
	return command
}

// suggestedFix runs fix on the same input and evidence.
func suggestedFix(inv *invocation, flags *pflag.FlagSet) []string {
	return slices.Concat(strings.Fields(inv.program), []string{"fix"}, inputArguments(flags),
		givenArguments(flags, "values", "release", "source", "audit-log", "needs", "applies", "models", "assume", "trust-log"))
}

// inputArguments returns the given flags that choose the input. It leaves out credentials and the
// values of charts, which may be secret.
func inputArguments(flags *pflag.FlagSet) []string {
	return givenArguments(flags, "filename", "kustomize", "exclude", "charts", "repository", "destination", "allow-remote", "install-namespace", "kube-version", "live", "kubeconfig", "context")
}

func givenArguments(flags *pflag.FlagSet, names ...string) []string {
	spelled := map[string]string{"filename": "-f", "kustomize": "-k"}
	var arguments []string
	for _, name := range names {
		flag := flags.Lookup(name)
		if flag == nil || !flag.Changed {
			continue
		}
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			if flag.NoOptDefVal == "" {
				arguments = append(arguments, cmp.Or(spelled[name], "--"+name), value)
			} else if value == flag.NoOptDefVal {
				arguments = append(arguments, "--"+name)
			}
		}
	}
	return arguments
}
