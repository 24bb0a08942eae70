// Package live is a connection to a real API server: who the credentials are, and what they can read.
package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"leastwise/internal/diag"
	"leastwise/internal/live/identity"
	"leastwise/internal/live/review"
	"leastwise/internal/load/cluster"
	"leastwise/internal/snapshot"
)

// Cluster is the server that an input was read from.
type Cluster struct {
	*identity.Connection
	Reviews *review.Client
	// Me asks the server, once, who the credentials are.
	Me func() (*identity.Identity, error)
	// PolicyHidden is set where Read returned no roles or bindings, because the caller may not list them.
	PolicyHidden bool
}

// Open sends no request.
func Open(ctx context.Context, connection *identity.Connection) (*Cluster, error) {
	reviews, err := review.NewClient(connection.Config, review.DefaultRate)
	if err != nil {
		return nil, connection.Explain(err)
	}
	me := sync.OnceValues(func() (*identity.Identity, error) { return connection.Observe(ctx) })
	return &Cluster{Connection: connection, Reviews: reviews, Me: me}, nil
}

// ReadOptions say what a command wants of the cluster.
type ReadOptions struct {
	// Namespace is one to try if the caller may not list in all namespaces.
	Namespace string
	// OnlyAboutMe is for a question that the server can answer itself, if the caller may not read the policy.
	OnlyAboutMe bool
	Progress    func(string)
}

// Read lists the cluster's objects, and asks whether it has another authorizer.
func (c *Cluster) Read(ctx context.Context, options ReadOptions) (*snapshot.Objects, error) {
	if options.OnlyAboutMe {
		readable, err := c.Reviews.ReadsPolicy(ctx)
		if err != nil {
			return nil, err
		}
		c.PolicyHidden = !readable
	}
	objects, err := c.list(ctx, options)
	if err != nil {
		return nil, err
	}
	// A server that refuses this review has said nothing of its authorizers. Its version and its objects still may.
	if authorizers, err := c.Reviews.Authorizers(ctx); err == nil && authorizers.Others != "" {
		objects.Gaps = append(objects.Gaps, diag.GapOtherAuthorizer.New(diag.Position{},
			"another authorizer might allow more requests, but does not list them: %s", authorizers.Others))
	}
	return objects, nil
}

func (c *Cluster) list(ctx context.Context, options ReadOptions) (*snapshot.Objects, error) {
	if c.PolicyHidden {
		return cluster.Describe(ctx, c.Config)
	}
	return cluster.Load(ctx, c.Config, cluster.Options{
		Namespaces: []string{options.Namespace, c.Namespace, c.Predict().Subject.Namespace},
		Progress:   func(objects int) { options.Progress(fmt.Sprintf("read %d objects from %s", objects, c.Server)) },
	})
}

// IgnoredFlags warns of each credential that a flag gives and that is ignored.
func (c *Cluster) IgnoredFlags(program string) ([]diag.Warning, error) {
	if !c.HasFlagCredential() {
		return nil, nil
	}
	me, err := c.Me()
	if errors.Is(err, identity.ErrNoIdentity) {
		me, err = c.Predict(), nil
	}
	if err != nil {
		return nil, err
	}
	var warnings []diag.Warning
	for _, ignored := range me.IgnoredFlags() {
		message := fmt.Sprintf("%s is ignored: %s. This command runs as %s, with %s", ignored.Source, ignored.Reason, cmp.Or(me.Subject.String(), "someone else"), me.Credential)
		if ignored.Command == "" {
			message += fmt.Sprintf("; see `%s whoami`", program)
		} else {
			message += fmt.Sprintf("; add --credential %s to use it", ignored.Kind)
		}
		warnings = append(warnings, diag.Warning{Message: message})
	}
	return warnings, nil
}
