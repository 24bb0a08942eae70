package applied

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// kinds finds the resource of a kind: in the cluster, in a CRD that is being installed, or among the
// custom kinds that Leastwise knows.
type kinds struct {
	catalog *snapshot.Catalog
	defined map[schema.GroupKind]needs.DefinedKind
}

func newKinds(catalog *snapshot.Catalog, installs []needs.Install) kinds {
	k := kinds{catalog: catalog, defined: map[schema.GroupKind]needs.DefinedKind{}}
	add := func(kind needs.DefinedKind) { k.defined[schema.GroupKind{Group: kind.Group, Kind: kind.Kind}] = kind }
	for _, kind := range snapshot.CustomKinds {
		add(needs.DefinedKind{Group: kind.Group, Kind: kind.Kind, Resource: kind.Resource, Namespaced: kind.Namespaced})
	}
	// Nearly every Flux repository applies these, and many leave Flux's own manifests out.
	for _, kind := range []string{"GitRepository", "OCIRepository", "HelmRepository", "HelmChart", "Bucket"} {
		add(needs.DefinedKind{Group: "source." + fluxDomain, Kind: kind, Resource: plural(kind), Namespaced: true})
	}
	for _, install := range installs {
		for _, o := range install.Objects {
			if o.Defines != nil && o.Defines.Resource != "" {
				add(*o.Defines)
			}
		}
	}
	return k
}

// find guesses by the usual rules if the kind is not known.
func (k kinds) find(group, kind string) (found needs.DefinedKind, known bool) {
	if resource, ok := k.catalog.ForKind(group, kind); ok {
		return needs.DefinedKind{Group: group, Kind: kind, Resource: resource.Name, Namespaced: resource.Namespaced}, true
	}
	if found, ok := k.defined[schema.GroupKind{Group: group, Kind: kind}]; ok {
		return found, true
	}
	return needs.DefinedKind{Group: group, Kind: kind, Resource: plural(kind), Namespaced: !strings.HasPrefix(kind, "Cluster")}, false
}

func plural(kind string) string {
	lower := strings.ToLower(kind)
	ends := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(lower, suffix) })
	}
	// apimachinery's rule would give "gatewaies" and "sandboxs".
	switch {
	case ends("ay", "ey", "oy"):
		return lower + "s"
	case ends("x", "ch", "sh"):
		return lower + "es"
	}
	resource, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: kind})
	return resource.Resource
}

// noteUnknownKind keeps the whole API group, in every scope that the object could have.
func (r *resolver) noteUnknownKind(o *object) {
	o.when = append(o.when, condition(fmt.Sprintf("the resource of %s is called %s", o.Kind, o.target.Resource)))
	message := fmt.Sprintf("the kind %s is not known", schema.GroupKind{Group: o.Group, Kind: o.Kind})
	if !slices.ContainsFunc(r.Gaps, func(gap diag.Gap) bool { return gap.Message == message }) {
		r.gap(diag.GapUnknownAppliedKind.New(o.Position, "%s", message).Concerning(rbac.Permission{Verb: rbac.Wildcard, Group: o.Group, Resource: rbac.Wildcard}))
	}
}

// allowForAggregation is for a kind whose CRD is not in the input. Its operator may add it to a role
// such as admin, with a ClusterRole that is not in the input either.
func (r *resolver) allowForAggregation(o *object) {
	if _, inInput := r.snapshot.Catalog.ForKind(o.Group, o.Kind); inInput || r.holds(o.named("patch")) {
		return
	}
	i := slices.IndexFunc(r.attachments, func(t access.Attachment) bool {
		return t.Role != nil && len(t.Role.Aggregation) > 0 && t.Binding.Scope().Covers(o.target.Scope)
	})
	if i < 0 {
		return
	}
	o.when = append(o.when, condition(fmt.Sprintf("no other ClusterRole adds it to %s", r.attachments[i].Role.Name)))
	for _, t := range r.attachments[i:] {
		if t.Role != nil && len(t.Role.Aggregation) > 0 {
			r.keep(fmt.Sprintf("%s may get the permissions on %s by aggregation, and a copy of that role would not", t.Role.Title(), o.Kind), o.Position,
				permissionsOf(rulesOf(t.Role), t.Binding.Scope())...)
		}
	}
}
