package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"leastwise/internal/answer"
	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/heap"
	"leastwise/internal/lists"
	"leastwise/internal/live/identity"
	"leastwise/internal/load"
	"leastwise/internal/rbac"
	"leastwise/internal/textfile"
)

// liveAtOnce is how many clusters are read at the same time. Most of that time is waiting.
const liveAtOnce = 8

// renderedAtOnce is for clusters with files laid over them. The memory limit of a rendering counts the whole process.
const renderedAtOnce = 1

// Flags that are about one cluster. A credential must not be sent to all of them, and a log or an export of one says nothing
// of another.
var (
	ofOneConnection = []string{"context", "cluster", "server", "user", "token", "client-certificate", "client-key"}
	ofOneCluster    = []string{"audit-log", "source", "needs", "applies", "cloud", "base"}
)

// fleet is several clusters, each with the flags that read it alone.
type fleet struct {
	names  []string
	inputs []*inputFlags
	// failed has the clusters that need not be read.
	failed map[string]error
	atOnce int
}

// registerFleet is for a command that can answer for several clusters.
func (f *inputFlags) registerFleet(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.contexts, "contexts", nil, "read each kubeconfig context that matches this `PATTERN`, in which * matches any characters (repeatable)")
}

// readOrFleet is read, unless the input is several clusters.
func (f *inputFlags) readOrFleet(ctx context.Context, inv *invocation, flags *pflag.FlagSet) (*answer.Input, *fleet, error) {
	var clusters *fleet
	if len(f.contexts) > 0 {
		var err error
		if clusters, err = f.liveFleet(inv, flags); err != nil {
			return nil, nil, err
		}
	} else {
		in, err := f.read(ctx, inv)
		stored, isFleet := errors.AsType[*load.FleetError](err)
		if !isFleet || f.live {
			return in, nil, err
		}
		clusters = f.storedFleet(stored)
	}
	if i := slices.IndexFunc(ofOneCluster, flags.Changed); i >= 0 {
		if flags.Lookup(ofOneCluster[i]).Annotations[fromConfig] != nil {
			return nil, nil, diag.Usagef("the configuration sets --%s, which is about one cluster, but the input has %d", ofOneCluster[i], len(clusters.names)).
				WithRemedy("give --config a file without that setting, or give --no-config")
		}
		return nil, nil, diag.Usagef("--%s is about one cluster, but the input has %d", ofOneCluster[i], len(clusters.names)).WithRemedy("run the command for that cluster alone")
	}
	return nil, clusters, nil
}

func (f *inputFlags) liveFleet(inv *invocation, flags *pflag.FlagSet) (*fleet, error) {
	if i := slices.IndexFunc(ofOneConnection, flags.Changed); i >= 0 {
		return nil, diag.Usagef("--contexts cannot be given with --%s", ofOneConnection[i]).WithRemedy("each context names its own cluster and credentials")
	}
	if err := f.needsCluster("--contexts"); err != nil {
		return nil, err
	}
	contexts, err := identity.Contexts(&f.connection.kubectl, inv.getenv)
	if err != nil {
		return nil, err
	}
	chosen := map[string]bool{}
	for _, list := range f.contexts {
		// A name may have a comma in it.
		patterns := []string{list}
		if !slices.Contains(contexts, list) {
			patterns = strings.Split(list, ",")
		}
		for _, pattern := range patterns {
			matches := lists.Filter(contexts, rbac.NewGlob(pattern).Matches)
			if len(matches) == 0 {
				return nil, diag.Usagef("--contexts %s matches no context", pattern).WithRemedy("the kubeconfig has %s: %s", words.Count(len(contexts), "context"), words.Few(contexts, 8))
			}
			for _, name := range matches {
				chosen[name] = true
			}
		}
	}
	names := lists.Filter(contexts, func(name string) bool { return chosen[name] })
	clusters := &fleet{names: names, atOnce: liveAtOnce, inputs: lists.Map(names, func(name string) *inputFlags {
		one := *f
		one.connection.kubectl.Overrides.CurrentContext = name
		return &one
	})}
	if f.hasFiles() {
		clusters.atOnce = renderedAtOnce
	}
	return clusters, nil
}

func (f *inputFlags) storedFleet(stored *load.FleetError) *fleet {
	clusters := &fleet{atOnce: runtime.GOMAXPROCS(0), failed: map[string]error{}}
	if stored.HasOverlay {
		clusters.atOnce = renderedAtOnce
	}
	for _, cluster := range stored.Clusters {
		one := *f
		for _, other := range stored.Clusters {
			if other.Name != cluster.Name {
				one.otherClusters = append(one.otherClusters, other.File)
			}
		}
		clusters.failed[cluster.Name] = cluster.Err
		clusters.names, clusters.inputs = append(clusters.names, cluster.Name), append(clusters.inputs, &one)
	}
	return clusters
}

// askEach reads each cluster and asks it. The failure of one is a part of the result.
func askEach[T any](ctx context.Context, inv *invocation, clusters *fleet, ask func(name string, in *answer.Input) (T, error)) ([]answer.OfCluster[T], error) {
	var piped []byte
	if slices.Contains(clusters.inputs[0].files, textfile.StdinPath) {
		var err error
		if piped, err = io.ReadAll(inv.In); err != nil {
			return nil, textfile.ReadError(textfile.StdinName, err)
		}
	}
	if inv.getenv("GOGC") == "" {
		defer heap.Pace(heap.FleetGoal)()
	}
	progress, stop := inv.progress()
	defer stop()
	answers, own := make([]answer.OfCluster[T], len(clusters.names)), make([]invocation, len(clusters.names))
	var asking errgroup.Group
	asking.SetLimit(clusters.atOnce)
	for i, name := range clusters.names {
		own[i] = invocation{Streams: Streams{In: bytes.NewReader(piped), Err: io.Discard}, env: inv.env, program: inv.program, config: inv.config}
		asking.Go(func() error {
			progress("reading " + name)
			var in *answer.Input
			err := clusters.failed[name]
			if err == nil {
				in, err = clusters.inputs[i].read(ctx, &own[i])
			}
			if answers[i].Name = name; err == nil {
				answers[i].Answer, err = ask(name, in)
			}
			if err != nil {
				answers[i].Fail(err, inv.config.AcceptedGaps)
			}
			return ctx.Err()
		})
	}
	err := asking.Wait()
	for i := range own {
		inv.read.Files = withNames(inv.read.Files, own[i].read.Files)
		if clusters.inputs[i].usesCluster() {
			inv.read.Clusters = append(inv.read.Clusters, own[i].read.Clusters...)
		}
	}
	return answers, err
}

// askOneOrAll answers for one cluster, or for each of several and joins the answers.
func askOneOrAll[T any](ctx context.Context, inv *invocation, input *inputFlags, flags *pflag.FlagSet,
	ask func(*answer.Input) (T, error), join func([]answer.OfCluster[T]) (T, error),
) (result T, err error) {
	in, clusters, err := input.readOrFleet(ctx, inv, flags)
	if err != nil {
		return result, err
	}
	if clusters == nil {
		return ask(in)
	}
	answers, err := askEach(ctx, inv, clusters, func(_ string, in *answer.Input) (T, error) { return ask(in) })
	if err != nil {
		return result, err
	}
	return join(answers)
}

// clusterNames returns what a fleet would call this cluster.
func (f *inputFlags) clusterNames(in *answer.Input) []string {
	var context string
	if cluster := in.Snapshot.Cluster; cluster != nil {
		context = cluster.Name
	}
	names := []string{context}
	for _, file := range f.files {
		names = append(names, load.ClusterNames(context, file)...)
	}
	return names
}
