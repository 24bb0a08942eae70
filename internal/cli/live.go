package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"leastwise/internal/diag"
	"leastwise/internal/live/identity"
	"leastwise/internal/live/review"
	"leastwise/internal/load/cluster"
	"leastwise/internal/snapshot"
)

// connectionFlags are kubectl's own.
type connectionFlags struct {
	kubectl       identity.Flags
	namespaceFlag string

	// onlyAboutMe is set by a command that the server's reviews of the caller can answer, if the
	// caller may not read the policy.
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
	return identity.Connect(&f.kubectl, inv.getenv)
}

// liveCluster is the server that a world was read from.
type liveCluster struct {
	*identity.Connection
	reviews *review.Client
	// me asks the server, once, who the credentials are.
	me func() (*identity.Identity, error)
	// policyHidden is set where the world holds no objects, because the caller may not list them.
	policyHidden bool
}

// readCluster sets the world's live, cluster and contextNamespace.
func (f *connectionFlags) readCluster(ctx context.Context, inv *invocation, w *world, progress func(string)) error {
	connection, err := f.connect(inv)
	if err != nil {
		return err
	}
	live := &liveCluster{Connection: connection, me: sync.OnceValues(func() (*identity.Identity, error) { return connection.Observe(ctx) })}
	if live.reviews, err = review.NewClient(connection.Config, review.DefaultRate); err != nil {
		return live.Explain(err)
	}
	progress("connecting to " + live.Server)
	warnings, err := live.ignoredFlags(inv.program)
	if err != nil {
		return err
	}
	if w.cluster, err = f.readObjects(ctx, live, progress); err != nil {
		inv.warn(warnings, true)
		return live.Explain(err)
	}
	w.cluster.Warnings = append(w.cluster.Warnings, warnings...)
	w.live, w.contextNamespace = live, live.Namespace
	return nil
}

func (f *connectionFlags) readObjects(ctx context.Context, live *liveCluster, progress func(string)) (*snapshot.Objects, error) {
	if f.onlyAboutMe {
		readable, err := live.reviews.ReadsPolicy(ctx)
		if err != nil {
			return nil, err
		}
		if live.policyHidden = !readable; live.policyHidden {
			return cluster.Describe(ctx, live.Config)
		}
	}
	return cluster.Load(ctx, live.Config, cluster.Options{
		Namespaces: []string{f.namespaceFlag, live.Namespace, live.Predict().Subject.Namespace},
		Progress:   func(objects int) { progress(fmt.Sprintf("read %d objects from %s", objects, live.Server)) },
	})
}

// ignoredFlags warns of each credential that a flag gives in vain.
func (l *liveCluster) ignoredFlags(program string) ([]diag.Warning, error) {
	if !l.HasFlagCredential() {
		return nil, nil
	}
	me, err := l.me()
	if errors.Is(err, identity.ErrUntold) {
		me, err = l.Predict(), nil
	}
	if err != nil {
		return nil, err
	}
	var warnings []diag.Warning
	for _, ignored := range me.IgnoredFlags() {
		message := fmt.Sprintf("%s is ignored: %s. This runs as %s, with %s", ignored.Source, ignored.Reason, cmp.Or(me.Subject.String(), "someone else"), me.Credential)
		if ignored.Command == "" {
			message += fmt.Sprintf("; see `%s whoami`", program)
		} else {
			message += fmt.Sprintf("; add --credential %s to make it count", ignored.Kind)
		}
		warnings = append(warnings, diag.Warning{Message: message})
	}
	return warnings, nil
}

// needsCluster refuses files alone for something that asks a server.
func (f *inputFlags) needsCluster(what string) error {
	if f.usesCluster() {
		return nil
	}
	return usageErrorf("%s needs a live cluster, and -f alone opens none", what).WithRemedy("leave out -f, or add --live")
}
