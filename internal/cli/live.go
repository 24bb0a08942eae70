package cli

import (
	"context"
	"sync"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"leastwise/internal/answer"
	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/live"
	"leastwise/internal/live/identity"
	"leastwise/internal/report"
)

// connectionFlags are kubectl's own.
type connectionFlags struct {
	kubectl       identity.Flags
	namespaceFlag string

	// onlyAboutMe is set by a command that can use the server's self-reviews if the caller may not list roles
	// and bindings.
	onlyAboutMe bool
}

func (f *connectionFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.namespaceFlag, "namespace", "n", "", "the `NAMESPACE` to ask about")
	f.kubectl.Bind(cmd.Flags())
	complete(cmd, "credential", string(identity.Certificate), string(identity.Token), string(identity.TokenFile),
		string(identity.Exec), string(identity.AuthProvider))
}

func (f *connectionFlags) namespace() string { return f.namespaceFlag }

// silenceClientGo stops client-go from logging what it also returns as an error.
var silenceClientGo = sync.OnceFunc(func() { klog.SetLogger(logr.Discard()) })

func (f *connectionFlags) connect(inv *invocation) (*identity.Connection, error) {
	silenceClientGo()
	connection, err := identity.Connect(&f.kubectl, inv.getenv)
	if err != nil {
		return nil, err
	}
	inv.read.Clusters = lists.Distinct(append(inv.read.Clusters, report.ClusterAddress{Context: connection.Context, Server: connection.Server}))
	return connection, nil
}

// needsCluster returns an error if only files are read, for something that must ask a server.
func (f *inputFlags) needsCluster(what string) error {
	if f.usesCluster() {
		return nil
	}
	return diag.Usagef("%s needs a live cluster, but -f reads only files", what).WithRemedy("remove -f, or add --live")
}

// readCluster sets the input's Live and Cluster.
func (f *connectionFlags) readCluster(ctx context.Context, inv *invocation, in *answer.Input, progress func(string)) error {
	connection, err := f.connect(inv)
	if err != nil {
		return err
	}
	if in.Live, err = live.Open(ctx, connection); err != nil {
		return err
	}
	progress("connecting to " + connection.Server)
	warnings, err := in.Live.IgnoredFlags(inv.program)
	if err != nil {
		return err
	}
	in.Cluster, err = in.Live.Read(ctx, live.ReadOptions{Namespace: f.namespaceFlag, OnlyAboutMe: f.onlyAboutMe, Progress: progress})
	if err != nil {
		inv.warn(warnings, true)
		return connection.Explain(err)
	}
	in.Cluster.Cluster.Name = connection.Context
	in.Cluster.Warnings = append(in.Cluster.Warnings, warnings...)
	return nil
}
