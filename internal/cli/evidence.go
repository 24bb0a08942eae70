package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"leastwise/internal/answer"
	"leastwise/internal/diag"
	"leastwise/internal/needs/assume"
	"leastwise/internal/needs/evidence"
	"leastwise/internal/needs/gosource"
	"leastwise/internal/rbac"
	"leastwise/internal/textfile"
)

// evidenceFlags say where needs come from. They are the same for needs, check, fix and audit.
type evidenceFlags struct {
	answer.Evidence
	// optional is set where the command has work to do without evidence.
	optional bool
}

func (f *evidenceFlags) register(cmd *cobra.Command) {
	f.registerInputs(cmd)
	cmd.Flags().BoolVar(&f.TrustLog, "trust-log", false, "treat a permission as unused if the audit log does not show it, even without Go source")
	cmd.Flags().StringSliceVar(&f.Assume, "assume", nil, "accept the assumption with this `ID`, which check and fix list (repeatable)")
	_ = cmd.RegisterFlagCompletionFunc("assume", cobra.FixedCompletions(assume.IDs(), cobra.ShellCompDirectiveNoFileComp)) // The flag exists.
}

// registerInputs leaves out the flags that only matter when grants are judged.
func (f *evidenceFlags) registerInputs(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.Source, "source", nil, "Go source as `[SUBJECT=]DIR`: the folder of a main package or of a module (repeatable)")
	flags.DurationVar(&f.Timeout, "source-timeout", gosource.DefaultTimeout, "stop the analysis of one program after this `DURATION`, and report a gap")
	flags.StringArrayVar(&f.Logs, "audit-log", nil, "the `PATH` of an audit log: a file, a folder, or - for standard input (repeatable)")
	flags.StringArrayVar(&f.Applies, "applies", nil,
		"as `SUBJECT=PATH`: the subject installs, upgrades and removes the manifests, chart or kustomization at this path (repeatable)")
	f.InputArguments = func() []string { return inputArguments(flags) }
	flags.StringArrayVar(&f.Saved, "needs", nil, "a `FILE` saved by needs -o json (repeatable)")
	flags.StringArrayVar(&f.Subjects, "subject", nil, "the `SUBJECT` to report on (repeatable; default: every subject in the evidence)")
	flags.StringArrayVar(&f.Models, "models", nil, "a `FILE` with more models of Go libraries, for --source (repeatable)")
}

// validate names the evidence for the report and finds the faults in the command line, so call it before any slow work.
func (f *evidenceFlags) validate(inv *invocation, input *inputFlags) error {
	inv.read.Evidence = withNames(nil, f.Source, f.Logs, f.Saved, f.Applies)
	paths := slices.Concat(f.Logs, f.Saved, input.files)
	for _, value := range f.Applies {
		who, path, err := evidence.SplitApplied(value)
		if err != nil {
			return err
		}
		if _, err := rbac.ParseSubject(who); err != nil && who != answer.Me {
			return diag.Usagef("--applies %s: %w", value, err)
		}
		paths = append(paths, path)
	}
	input.sharedValues = len(f.Applies) > 0
	// Where Flux objects may be the only evidence, the other objects show what else their accounts do.
	input.keepStreams = input.keepStreams || !f.Given() || len(f.Subjects)+len(f.Logs)+len(f.Saved) > 0
	readers := 0
	for _, path := range paths {
		if path == textfile.StdinPath {
			readers++
		}
	}
	switch {
	case !f.Given() && !input.hasFiles() && !f.optional:
		return answer.ErrNoEvidence()
	case f.Timeout <= 0:
		return diag.Usagef("--source-timeout must be more than 0")
	case readers > 1:
		return diag.Usagef("standard input can be read only once, but - is given %d times", readers)
	}
	for _, id := range f.Assume {
		if _, err := assume.Lookup(id); err != nil {
			return diag.Usagef("--assume: %w", err)
		}
	}
	for _, text := range f.Subjects {
		if _, err := rbac.ParseSubject(text); err != nil && text != answer.Me {
			return diag.Usagef("--subject: %w", err)
		}
	}
	return nil
}
