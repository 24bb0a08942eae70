package cli

import (
	"cmp"
	"context"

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
