package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"leastwise/internal/answer"
	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/load"
	"leastwise/internal/load/gitops"
	"leastwise/internal/load/helm"
	"leastwise/internal/load/kustomize"
	"leastwise/internal/load/limit"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
	"leastwise/internal/snapshot"
	"leastwise/internal/textfile"
)

// inputFlags say where the RBAC comes from. They are the same for every command that reads it.
type inputFlags struct {
	files, kustomizations []string
	values, set           []string
	exclude, charts       []string
	repositories          []string
	release, destination  string
	installNamespace      string
	kubeVersion           string
	live, allowRemote     bool
	renderTimeout         time.Duration
	authorizationMode     []string
	nodeRestriction       bool
	connection            connectionFlags
	operators             []string
	members               memberFlags
	cloud                 []string

	contexts []string

	// otherClusters is load.Options.OtherClusters.
	otherClusters []string
	// keepStreams is set by a command that edits the input's text.
	keepStreams bool
	// sharedValues is set if --values and --set may be meant for a chart under --applies.
	sharedValues bool
}

func (f *inputFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.files, "filename", "f", nil,
		"a `PATH` to read: a YAML or JSON file, a folder, a chart, a kustomization, or - for standard input (repeatable)")
	flags.StringArrayVarP(&f.kustomizations, "kustomize", "k", nil, "a `DIR` with a kustomization (repeatable)")
	flags.BoolVar(&f.live, "live", false, "read the live cluster too, as it would be after the files are applied")
	f.registerRendering(cmd)
}

// registerRendering adds the flags that say how to read the input, without those that name it.
func (f *inputFlags) registerRendering(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.values, "values", nil, "a values `FILE` for charts (repeatable)")
	flags.StringArrayVar(&f.set, "set", nil, "a `KEY=VALUE` for charts, as in Helm (repeatable)")
	flags.StringVar(&f.release, "release", "", "the release `NAME` for charts (default: the chart's name)")
	flags.StringVar(&f.installNamespace, "install-namespace", "", "the `NAMESPACE` for objects that have no namespace (default \"default\")")
	flags.StringVar(&f.kubeVersion, "kube-version", "",
		"use the default roles and behaviour of this Kubernetes `VERSION` for files (default "+snapshot.NewestVersion.String()+")")
	flags.StringArrayVar(&f.exclude, "exclude", nil, "leave out the files that match this `GLOB`, written as in .gitignore (repeatable)")
	flags.StringArrayVar(&f.charts, "charts", nil, "a `DIR` with copies of remote charts, as NAME-VERSION.tgz files or folders (repeatable)")
	flags.StringArrayVar(&f.repositories, "repository", nil,
		"a checkout as `[URL=]DIR`: of a repository that GitOps objects name or, without URL, of this one (repeatable)")
	flags.StringVar(&f.destination, "destination", "", "the `CLUSTER` to read, if GitOps objects install into several (default \"in-cluster\")")
	flags.BoolVar(&f.allowRemote, "allow-remote", false, "download the charts, repositories and kustomization resources that the input names")
	flags.DurationVar(&f.renderTimeout, "render-timeout", limit.RenderTime, "the longest `DURATION` for rendering or downloading one chart or kustomization")
	flags.StringArrayVar(&f.cloud, "cloud", nil, "a `FILE` or folder with the grants that EKS, GKE or AKS adds, as aws, gcloud or az prints them (repeatable)")
	flags.StringSliceVar(&f.authorizationMode, "authorization-mode", []string{rbac.ByNode, rbac.ByRBAC}, "the authorization `MODES` of the API server: Node,RBAC or RBAC")
	flags.BoolVar(&f.nodeRestriction, "node-restriction", true, "whether the NodeRestriction admission plugin is on")
	f.members.register(cmd)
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

// read loads the files, the cluster, or the cluster with the files applied.
func (f *inputFlags) read(ctx context.Context, inv *invocation) (*answer.Input, error) {
	in, err := f.settings(inv)
	if err != nil {
		return nil, err
	}
	members, err := f.members.parse(f.files)
	if err != nil {
		return nil, err
	}
	if err := f.readObjects(ctx, inv, in); err != nil {
		return nil, err
	}
	in.Index()
	if err := f.readCloud(inv, in); err != nil {
		return nil, err
	}
	return in, f.members.add(ctx, inv, in, members)
}

func (f *inputFlags) readObjects(ctx context.Context, inv *invocation, in *answer.Input) (err error) {
	progress, stop := inv.progress()
	defer stop()
	if f.usesCluster() {
		if err := f.connection.readCluster(ctx, inv, in, progress); err != nil {
			return err
		}
		if in.Cluster != nil {
			inv.config.AcceptedGaps.Apply(in.Cluster.Gaps)
		}
	}
	if f.hasFiles() {
		inv.read.Files = withNames(inv.read.Files, f.files, f.kustomizations)
		if in.Files, err = load.Read(ctx, f.loadOptions(inv, in, progress)); err != nil {
			return err
		}
		stored := in.Files.Objects.Cluster
		if stored != nil && in.Cluster != nil && stored.IsOtherThan(in.Cluster.Cluster) {
			return diag.Usagef("the files have a snapshot of another cluster, whose objects would replace those of this one").WithRemedy("remove --live, or compare the two with diff")
		}
		if stored != nil && stored.Name != "" {
			inv.read.Clusters = append(inv.read.Clusters, report.ClusterAddress{Context: stored.Name})
		}
	}
	return nil
}

// withNames adds paths to a sorted list of names.
func withNames(names []string, paths ...[]string) []string {
	return lists.SortedUnion(names, lists.Map(slices.Concat(paths...), textfile.Name))
}

// readAbout is read for a question about one subject. For "me", the caller needs no permissions.
func (f *inputFlags) readAbout(ctx context.Context, inv *invocation, who string) (*answer.Input, error) {
	f.connection.onlyAboutMe = who == answer.Me && !f.hasFiles()
	return f.read(ctx, inv)
}

// settings returns an input with nothing read into it yet.
func (f *inputFlags) settings(inv *invocation) (*answer.Input, error) {
	in := &answer.Input{
		Options: snapshot.Options{InstallNamespace: f.installNamespace},
		Process: answer.Process{Stdin: inv.In, Env: inv.env, Progress: inv.progress},
	}
	in.ReadApplied = f.appliedReader(inv, in)
	if f.kubeVersion != "" {
		version, err := snapshot.ParseVersion(f.kubeVersion)
		if err != nil {
			return nil, diag.Usagef("--kube-version: %w", err)
		}
		in.Options.Version = version
	}
	modes := slices.Sorted(slices.Values(f.authorizationMode))
	switch strings.ToLower(strings.Join(modes, ",")) {
	case "node,rbac":
	case "rbac":
		in.Server.NoNodeAuthorizer = true
	default:
		return nil, diag.Usagef("--authorization-mode %s is not supported", strings.Join(f.authorizationMode, ",")).
			WithRemedy("give Node,RBAC or RBAC; %q shows what other authorizers allow", "leastwise verify")
	}
	in.Server.NoNodeRestriction = !f.nodeRestriction
	var err error
	in.Operators, err = readOperators(f.operators)
	return in, err
}

func (f *inputFlags) loadOptions(inv *invocation, in *answer.Input, progress func(string)) load.Options {
	options := load.Options{
		Paths: f.files, Kustomizations: f.kustomizations, Stdin: inv.In,
		Values: f.values, Set: f.set, Release: f.release, Namespace: f.installNamespace, KubeVersion: f.kubeVersion,
		Exclude: f.exclude, Charts: f.charts, Repositories: f.repositories, Destination: f.destination, AcceptedGaps: inv.config.AcceptedGaps,
		GitOps: gitops.Follow, Helm: helm.Render, Kustomize: kustomize.Render, RenderTimeout: f.renderTimeout,
		AllowRemote: f.allowRemote, KeepStreams: f.keepStreams, SharedValues: f.sharedValues, OtherClusters: f.otherClusters, Progress: progress,
	}
	if options.KubeVersion == "" && in.Cluster != nil {
		options.KubeVersion = in.Cluster.Cluster.Version
	}
	return options
}
