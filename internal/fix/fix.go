// Package fix narrows RBAC from end to end: it plans the change, carries it out on the text, reads
// that text back and proves it. It hands out no text that has not been proved.
package fix

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/access/compare"
	"leastwise/internal/diag"
	"leastwise/internal/fix/edit"
	"leastwise/internal/fix/narrow"
	"leastwise/internal/load"
	"leastwise/internal/snapshot"
)

// ClusterName names the stream that holds a cluster's RBAC.
const ClusterName = "<cluster>"

// Input is the RBAC to narrow: files, a cluster, or files over a cluster, of which only the files change.
type Input struct {
	// Files must have its Streams.
	Files   *load.Input
	Cluster *snapshot.Objects
	// Before is the authorizer for those, and Options are what its Snapshot was made with.
	Before  *access.Authorizer
	Options snapshot.Options
}

// Result is a proved fix.
type Result struct {
	Input
	Plan *narrow.Plan
	// Edited holds every stream of the input. For a cluster that is one, named ClusterName, with
	// the roles and bindings of the subjects.
	Edited []*edit.File
	// After is the authorizer for the edited text, and Lost is all that differs from Before.
	After *access.Authorizer
	Lost  []compare.Changes

	goals   []narrow.Goal
	only    narrow.Selection
	streams []load.Stream
}

// Run narrows each goal's subject, in the selected resources.
func Run(ctx context.Context, input Input, goals []narrow.Goal, only narrow.Selection) (r *Result, err error) {
	r = &Result{Input: input, goals: goals, only: only}
	options := narrow.Options{Only: only, FilesOnly: input.Files != nil && input.Cluster != nil}
	r.Plan, err = narrow.New(ctx, input.Before, goals, options)
	if err != nil {
		return nil, err
	}
	if input.Files != nil {
		r.streams = input.Files.Streams
	} else {
		r.streams = []load.Stream{r.clusterStream()}
	}
	r.Edited, err = edit.Apply(r.Plan, r.streams, input.Options.InstallNamespace)
	if err != nil {
		return nil, err
	}
	edited := make([]load.Stream, len(r.Edited))
	for i, file := range r.Edited {
		edited[i] = file.Stream
	}
	r.After, r.Lost, err = r.prove(ctx, nil, edited...)
	if err != nil {
		return nil, err
	}
	return r, nil
}

// YAML returns the whole input, fixed, as one stream.
func (r *Result) YAML(ctx context.Context) (string, error) {
	text := edit.Join(r.Edited, r.isNamespaced)
	if len(r.Edited) == 1 && text == string(r.Edited[0].Text) {
		return text, nil
	}
	_, _, err := r.prove(ctx, nil, load.Stream{Name: "the output", Text: []byte(text)})
	return text, err
}

// isNamespaced takes an unknown kind for a namespaced one, since the server ignores a namespace that does not apply.
func (r *Result) isNamespaced(apiVersion, kind string) bool {
	resource, known := r.Before.Snapshot.Catalog.ForKind(strings.TrimSuffix(path.Dir(apiVersion), "."), kind)
	return !known || resource.Namespaced
}

// clusterStream writes out the subjects' own roles and bindings, which are all that a plan can concern.
func (r *Result) clusterStream() load.Stream {
	roles, bindings := map[*snapshot.Role]bool{}, map[*snapshot.Binding]bool{}
	for _, goal := range r.goals {
		for _, attachment := range r.Before.AttachedTo(goal.Subject) {
			if attachment.Bound.Default || attachment.Binding.Derived || !attachment.IsStated() {
				continue
			}
			bindings[attachment.Binding] = true
			if attachment.Role != nil && !attachment.Role.BuiltIn && !goal.Remove {
				roles[attachment.Role] = true
				for _, source := range attachment.Role.Sources {
					roles[source] = true
				}
			}
		}
	}
	maps.DeleteFunc(roles, func(role *snapshot.Role, _ bool) bool { return role.BuiltIn })
	return load.Stream{Name: ClusterName, Text: edit.Manifests(
		slices.SortedFunc(maps.Keys(roles), func(a, b *snapshot.Role) int { return a.Ref().Compare(b.Ref()) }),
		slices.SortedFunc(maps.Keys(bindings), func(a, b *snapshot.Binding) int { return a.Ref().Compare(b.Ref()) }))}
}

// prove reads text back, lays it over the cluster and any other objects from the files, deletes
// from the cluster what the user is told to delete, and checks the result.
func (r *Result) prove(ctx context.Context, otherFiles *snapshot.Objects, text ...load.Stream) (*access.Authorizer, []compare.Changes, error) {
	reloaded, err := load.Parse(text...)
	if err != nil {
		return nil, nil, proofFailed(err)
	}
	if r.Files == nil {
		for meta := range reloaded.Metas() {
			meta.Live = true
		}
	}
	objects := &snapshot.Objects{Members: slices.Clone(r.Before.Snapshot.Members)}
	for _, layer := range []*snapshot.Objects{r.without(r.Cluster, r.Plan.Deleted()), otherFiles, reloaded} {
		if layer != nil {
			objects.Append(layer)
		}
	}
	objects.Cloud = r.Before.Snapshot.Cloud
	after := access.New(snapshot.New(objects, r.Options), r.Before.Options)
	lost, err := narrow.Prove(ctx, r.Before, after, r.goals, r.only)
	if err = cmp.Or(err, r.Plan.ProveRemoved(after, r.goals)); err != nil {
		return nil, nil, proofFailed(err)
	}
	return after, lost, nil
}

func proofFailed(cause error) error {
	return diag.Errorf(diag.Position{}, "the fix failed verification: %w", cause).
		WithRemedy("nothing was written; try a smaller change, with --only or --subject")
}

// without returns the objects, which may be nil, less every definition of some roles and bindings.
func (r *Result) without(objects *snapshot.Objects, gone []*snapshot.Meta) *snapshot.Objects {
	if objects == nil {
		return nil
	}
	isGone := func(written *snapshot.Meta) bool {
		return slices.ContainsFunc(gone, func(meta *snapshot.Meta) bool {
			return meta.Kind == written.Kind && meta.Name == written.Name &&
				(meta.Namespace == "" || meta.Namespace == cmp.Or(written.Namespace, r.Options.InstallNamespace, "default"))
		})
	}
	rest := *objects
	rest.Roles = slices.DeleteFunc(slices.Clone(rest.Roles), func(role *snapshot.Role) bool { return isGone(&role.Meta) })
	rest.Bindings = slices.DeleteFunc(slices.Clone(rest.Bindings), func(binding *snapshot.Binding) bool { return isGone(&binding.Meta) })
	return &rest
}
