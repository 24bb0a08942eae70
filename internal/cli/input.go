package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"leastwise/internal/access"
	"leastwise/internal/load"
	"leastwise/internal/load/helm"
	"leastwise/internal/load/kustomize"
	"leastwise/internal/load/limit"
	"leastwise/internal/snapshot"
)

// inputFlags say where the RBAC comes from. They are the same for every command that reads it.
type inputFlags struct {
	files, kustomizations []string
	values, set           []string
	release               string
	installNamespace      string
	kubeVersion           string
	live, allowRemote     bool
	renderTimeout         time.Duration
	authorizationMode     []string
	nodeRestriction       bool
	connection            connectionFlags

	// keepStreams is set by a command that edits the input's text.
	keepStreams bool
}

func (f *inputFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.files, "filename", "f", nil,
		"a `PATH` to read: a YAML or JSON file, a folder, a chart, a kustomization, or - (repeatable)")
	flags.StringArrayVarP(&f.kustomizations, "kustomize", "k", nil, "a kustomization's `DIR` (repeatable)")
	flags.BoolVar(&f.live, "live", false, "lay the files over the live cluster, as if they were applied")
	f.registerRendering(cmd)
}

// registerRendering adds the flags that say how to read the input, without those that name it.
func (f *inputFlags) registerRendering(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.values, "values", nil, "a values `FILE` for charts (repeatable)")
	flags.StringArrayVar(&f.set, "set", nil, "a `KEY=VALUE` for charts, as in Helm (repeatable)")
	flags.StringVar(&f.release, "release", "", "the release `NAME` for charts (default: the chart's name)")
	flags.StringVar(&f.installNamespace, "install-namespace", "", "the `NAMESPACE` for objects that name none (default \"default\")")
	flags.StringVar(&f.kubeVersion, "kube-version", "",
		"the `VERSION` whose default roles and behaviour apply to files (default "+snapshot.NewestVersion.String()+")")
	flags.BoolVar(&f.allowRemote, "allow-remote", false, "let a kustomization fetch remote resources")
	flags.DurationVar(&f.renderTimeout, "render-timeout", limit.RenderTime, "the `DURATION` that one chart or kustomization may take")
	flags.StringSliceVar(&f.authorizationMode, "authorization-mode", []string{access.ByNode, access.ByRBAC}, "the API server's authorizers: `MODES` is Node,RBAC or RBAC")
	flags.BoolVar(&f.nodeRestriction, "node-restriction", true, "whether the NodeRestriction admission plugin is on")
	f.connection.register(cmd)

	var versions []string
	for version := snapshot.OldestVersion; version <= snapshot.NewestVersion; version++ {
		versions = append(versions, version.String())
	}
	complete(cmd, "kube-version", versions...)
	complete(cmd, "authorization-mode", "Node,RBAC", "RBAC")
}

func (f *inputFlags) hasFiles() bool { return len(f.files)+len(f.kustomizations) > 0 }

func (f *inputFlags) usesCluster() bool { return f.live || !f.hasFiles() }

// namespace is the value of -n.
func (f *inputFlags) namespace() string { return f.connection.namespace() }

// world is the input, ready for questions.
type world struct {
	// files is what -f and -k named, and nil without them. cluster is nil without a live cluster.
	files   *load.Input
	cluster *snapshot.Objects
	// contextNamespace is the kubeconfig context's, if a cluster was read.
	contextNamespace string
	live             *liveCluster

	options      snapshot.Options
	authzOptions access.Options
	snapshot     *snapshot.Snapshot
	authorizer   *access.Authorizer
}

// read loads the files, the cluster, or the one over the other.
func (f *inputFlags) read(ctx context.Context, inv *invocation) (*world, error) {
	w, err := f.newWorld()
	if err != nil {
		return nil, err
	}
	progress, stop := inv.progress()
	defer stop()
	if f.usesCluster() {
		if err := f.connection.readCluster(ctx, inv, w, progress); err != nil {
			return nil, err
		}
	}
	var fromFiles *snapshot.Objects
	if f.hasFiles() {
		if w.files, err = load.Read(ctx, f.loadOptions(inv, w, progress)); err != nil {
			return nil, err
		}
		fromFiles = w.files.Objects
	}
	w.authorizer = w.with(fromFiles)
	w.snapshot = w.authorizer.Snapshot
	return w, nil
}

// with returns an authorizer for this world with other objects, which may be nil, as its files.
func (w *world) with(files *snapshot.Objects) *access.Authorizer {
	objects := &snapshot.Objects{}
	for _, layer := range []*snapshot.Objects{w.cluster, files} {
		if layer != nil {
			objects.Append(layer)
		}
	}
	return access.New(snapshot.New(objects, w.options), w.authzOptions)
}

func (f *inputFlags) newWorld() (*world, error) {
	w := &world{options: snapshot.Options{InstallNamespace: f.installNamespace}}
	if f.kubeVersion != "" {
		version, err := snapshot.ParseVersion(f.kubeVersion)
		if err != nil {
			return nil, usageErrorf("--kube-version: %w", err)
		}
		w.options.Version = version
	}
	modes := slices.Sorted(slices.Values(f.authorizationMode))
	switch strings.ToLower(strings.Join(modes, ",")) {
	case "node,rbac":
	case "rbac":
		w.authzOptions.NoNodeAuthorizer = true
	default:
		return nil, usageErrorf("--authorization-mode %s cannot be modelled", strings.Join(f.authorizationMode, ",")).
			WithRemedy("give Node,RBAC or RBAC; %q shows what other authorizers add", "leastwise verify")
	}
	w.authzOptions.NoNodeRestriction = !f.nodeRestriction
	return w, nil
}

func (f *inputFlags) loadOptions(inv *invocation, w *world, progress func(string)) load.Options {
	options := load.Options{
		Paths: f.files, Kustomizations: f.kustomizations, Stdin: inv.In,
		Values: f.values, Set: f.set, Release: f.release, Namespace: f.installNamespace, KubeVersion: f.kubeVersion,
		Helm: helm.Render, Kustomize: kustomize.Render, RenderTimeout: f.renderTimeout,
		AllowRemote: f.allowRemote, KeepStreams: f.keepStreams, Progress: progress,
	}
	if options.KubeVersion == "" && w.cluster != nil {
		options.KubeVersion = w.cluster.Cluster.Version
	}
	return options
}
