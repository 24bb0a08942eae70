package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"leastwise/internal/advice"
	"leastwise/internal/answer"
	"leastwise/internal/lists"
)

// suggestedCommands name the same input as this command, so that they cannot change another cluster.
func suggestedCommands(inv *invocation, in *answer.Input, flags *pflag.FlagSet) advice.Commands {
	connection := givenArguments(flags, "cluster", "user", "as", "as-group")
	if in.Live != nil && in.Live.Context != "" && !flags.Changed("context") {
		connection = append(connection, "--context", in.Live.Context)
	}
	if in.Live != nil && flags.Changed("server") {
		connection = append(connection, "--server", in.Live.Server)
	}
	kubectl := slices.Concat([]string{"kubectl"}, givenArguments(flags, "kubeconfig", "context"), connection)
	if stored := in.Snapshot.Cluster; in.Live == nil && stored != nil && stored.Name != "" {
		kubectl = []string{"kubectl", "--context", stored.Name}
	}
	return advice.Commands{
		Kubectl: kubectl,
		Fix: slices.Concat(strings.Fields(inv.program), []string{"fix"}, inputArguments(flags), connection, givenArguments(flags,
			"values", "release", "config", "no-config", "operators", "source", "audit-log", "needs", "applies", "models", "assume", "trust-log")),
		Withheld: lists.Filter([]string{"--set", "--token", "--client-key"}, func(flag string) bool { return flags.Changed(flag[2:]) }),
	}
}

// inputArguments returns the given flags that choose the input. It leaves out credentials and the
// values of charts, which may be secret.
func inputArguments(flags *pflag.FlagSet) []string {
	return givenArguments(flags, "filename", "kustomize", "exclude", "charts", "cloud", "repository", "destination", "allow-remote", "install-namespace", "kube-version", "live", "kubeconfig", "context",
		"members", "members-user-prefix", "members-group-prefix")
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
