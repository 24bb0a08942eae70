package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"leastwise/internal/access"
	"leastwise/internal/answer"
	"leastwise/internal/diag"
	"leastwise/internal/load"
	"leastwise/internal/report/text"
	"leastwise/internal/textfile"
)

// clusterPrefix starts a side of a diff that is a live cluster. A context's name may follow.
const clusterPrefix = "cluster:"

type diffCommand struct {
	input    inputFlags
	output   outputFlags
	subjects []string
	old, new diffSide
}

// diffSide is one of the two inputs, with the chart flags that apply only to that input.
type diffSide struct {
	name        string
	values, set []string
}

func newDiff(inv *invocation) *cobra.Command {
	c := &diffCommand{}
	cmd := &cobra.Command{
		Use:     "diff OLD NEW",
		GroupID: groupHas,
		Short:   "Show which permissions subjects gain and lose between two inputs",
		Long: `Compare the effective permissions of each subject in two inputs. Roles that are only renamed,
reordered or regrouped are not a change. Also show which paths to cluster-admin are added and
removed. Exits 1 if the permissions of any subject differ.

OLD and NEW can each be a file, a folder, a chart, a kustomization, - for standard input, "cluster:"
for the live cluster, or "cluster:CONTEXT" for the cluster of another kubeconfig context.`,
		Example: `  leastwise diff main/deploy pull-request/deploy -o markdown
  leastwise diff app-1.4.0.tgz app-1.5.0.tgz --values production.yaml
  leastwise diff charts/app charts/app --new-set rbac.clusterWide=true
  leastwise diff cluster: install.yaml --live`,
		Args: argumentsBetween(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			c.old.name, c.new.name = args[0], args[1]
			return c.run(cmd.Context(), inv)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&c.subjects, "subject", nil, "compare only this `SUBJECT` (repeatable)")
	flags.BoolVar(&c.input.live, "live", false, "read the live cluster too, as it would be after the files of OLD or NEW are applied")
	for prefix, side := range map[string]*diffSide{"old": &c.old, "new": &c.new} {
		flags.StringArrayVar(&side.values, prefix+"-values", nil, "a values `FILE` for "+strings.ToUpper(prefix)+" only (repeatable)")
		flags.StringArrayVar(&side.set, prefix+"-set", nil, "a `KEY=VALUE` for "+strings.ToUpper(prefix)+" only (repeatable)")
	}
	c.input.registerOperators(cmd)
	c.output.register(cmd)
	c.input.registerRendering(cmd)
	return cmd
}

func (c *diffCommand) run(ctx context.Context, inv *invocation) error {
	if c.old.name == textfile.StdinPath && c.new.name == textfile.StdinPath {
		return diag.Usagef("OLD and NEW cannot both be standard input")
	}
	in, after, err := c.readSides(ctx, inv)
	if err != nil {
		return err
	}
	diff, err := answer.Diff(ctx, in, after, c.subjects)
	if err != nil {
		return err
	}
	diff.Old, diff.New = c.old.name, c.new.name
	return inv.emit(&c.output, result{document: diff, view: func() *text.Page { return text.Diff(diff, c.output.all) }})
}

func (c *diffCommand) inputOf(side diffSide) *inputFlags {
	input := c.input
	input.values, input.set = slices.Concat(input.values, side.values), slices.Concat(input.set, side.set)
	if kubeContext, isCluster := strings.CutPrefix(side.name, clusterPrefix); !isCluster {
		input.files = []string{side.name}
	} else if kubeContext != "" {
		input.connection.kubectl.Overrides.CurrentContext = kubeContext
	}
	return &input
}

// readSides reads the cluster only once if both sides use it. Otherwise, changes between the two reads
// would show as differences.
func (c *diffCommand) readSides(ctx context.Context, inv *invocation) (before *answer.Input, after *access.Authorizer, err error) {
	first, second := c.inputOf(c.old), c.inputOf(c.new)
	before, err = first.read(ctx, inv)
	if err != nil {
		return nil, nil, err
	}
	sameContext := first.connection.kubectl.Overrides.CurrentContext == second.connection.kubectl.Overrides.CurrentContext
	if before.Cluster == nil || !second.usesCluster() || !sameContext {
		other, err := second.read(ctx, inv)
		if err != nil {
			return nil, nil, err
		}
		if before, err = first.forVersionOf(ctx, inv, before, other); err != nil {
			return nil, nil, err
		}
		if other, err = second.forVersionOf(ctx, inv, other, before); err != nil {
			return nil, nil, err
		}
		return before, other.Authorizer, nil
	}
	if !second.hasFiles() {
		return before, before.With(nil), nil
	}
	inv.read.Files = withNames(inv.read.Files, second.files)
	files, err := load.Read(ctx, second.loadOptions(inv, before, nil))
	if err != nil {
		return nil, nil, err
	}
	return before, before.With(files.Objects), nil
}

// forVersionOf gives files the Kubernetes version of the cluster or snapshot that they are compared with.
// Otherwise, what changed in Kubernetes' own roles would show as a difference.
func (f *inputFlags) forVersionOf(ctx context.Context, inv *invocation, in, other *answer.Input) (*answer.Input, error) {
	if in.NamesVersion() || in.Snapshot.Version == other.Snapshot.Version {
		return in, nil
	}
	if len(in.Files.Installs) > 0 && !slices.Contains(f.files, textfile.StdinPath) {
		f.kubeVersion = other.Snapshot.Version.String() // Charts may depend on it.
		return f.read(ctx, inv)
	}
	in.Options.Version = other.Snapshot.Version
	in.Index()
	return in, nil
}
