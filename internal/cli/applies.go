package cli

import (
	"cmp"
	"context"

	"github.com/spf13/pflag"

	"leastwise/internal/answer"
	"leastwise/internal/load"
)

// appliedReader returns a function that reads one path of --applies, with the input's options for charts.
func (f *inputFlags) appliedReader(inv *invocation, in *answer.Input) answer.AppliedReader {
	return func(ctx context.Context, path string, progress func(string)) (*load.Input, string, error) {
		options := f.loadOptions(inv, in, progress)
		options.Paths, options.Kustomizations = []string{path}, nil
		options.Namespace = cmp.Or(options.Namespace, f.namespace())
		options.KeepStreams, options.Shallow, options.SharedValues = true, true, true
		applied, err := load.Read(ctx, options)
		return applied, options.Namespace, err
	}
}

// inputArguments returns the given flags that choose the input. It leaves out credentials and the
// values of charts, which may be secret.
func inputArguments(flags *pflag.FlagSet) []string {
	spelled := map[string]string{"filename": "-f", "kustomize": "-k"}
	var arguments []string
	for _, name := range []string{"filename", "kustomize", "exclude", "charts", "repository", "destination", "allow-remote", "install-namespace", "kube-version", "live", "kubeconfig", "context"} {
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
