package applied

import (
	"cmp"
	"regexp"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// object is an InstalledObject in a cluster.
type object struct {
	*needs.InstalledObject
	// target has no verb. It has no name if the next install may use another.
	target rbac.Permission
	// when are the conditions of all the object's needs.
	when []condition
	// order is its place in the manifests.
	order int
}

func (o *object) named(verb string) rbac.Permission { return o.target.WithVerb(verb) }

func (o *object) unnamed(verb string) rbac.Permission {
	p := o.named(verb)
	p.Name = ""
	return p
}

func (o *object) namespace() string { return o.target.Scope.Namespace() }

func (o *object) is(group string, kinds ...string) bool {
	return o.Group == group && slices.Contains(kinds, o.Kind)
}

func (o *object) isNamespace() bool { return o.is("", "Namespace") }

func (o *object) isWritten() bool {
	return o.Use == "" || o.Use == needs.AsHook || o.Use == needs.AsChartCRD
}

func (o *object) runsPods() bool {
	return o.is("", "Pod", "ReplicationController") || o.is("apps", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet") || o.is("batch", "Job", "CronJob")
}

func (o *object) because(reason string) cause {
	return cause{at: o.Position, reason: reason, when: o.when}
}

var (
	// contentHash is what Kustomize adds to the name of a generated ConfigMap or Secret.
	contentHash = regexp.MustCompile(`-[bcdfghkmt24-9]{10}$`)
	// firstRevision may be a release's revision, since charts are rendered as revision 1.
	firstRevision = regexp.MustCompile(`[-.](r|rev)?1([-.]|$)`)
)

func (r *resolver) placeObjects() {
	r.homes = map[string]bool{r.install.Subject.Namespace: true, r.install.Settings.StorageNamespace: true}
	for i := range r.install.Objects {
		if written := &r.install.Objects[i]; written.Use == needs.AsPossible || written.Use == needs.AsUpgradeOnly {
			r.addUnrendered(written)
		} else if o := r.place(written); o != nil {
			o.order = i
			r.objects = append(r.objects, o)
			r.homes[o.namespace()] = r.homes[o.namespace()] || o.isWritten() && o.runsPods()
		}
	}
	r.homes[""], r.homes[snapshot.SystemNamespace] = false, false
}

// place returns nil if all that can be said of the object is a gap.
func (r *resolver) place(written *needs.InstalledObject) *object {
	if written.Kind == rbac.Wildcard {
		r.gap(diag.GapChartLookup.New(written.Position, "the chart calls lookup for a kind that is not known").
			Concerning(rbac.AllResources.WithVerb("get"), rbac.AllResources.WithVerb("list")))
		return nil
	}
	kind, known := r.kinds.find(written.Group, written.Kind)
	o := &object{InstalledObject: written, target: rbac.Permission{Group: kind.Group, Resource: kind.Resource, Name: written.Name}}
	if o.is("", "ConfigMap", "Secret") && contentHash.MatchString(o.Name) || r.install.Settings.StorageNamespace != "" && firstRevision.MatchString(o.Name) {
		o.target.Name = ""
	}
	switch {
	case !kind.Namespaced, o.Namespace == allNamespaces:
	case o.Namespace != unknownNamespace:
		o.target.Scope = rbac.InNamespace(cmp.Or(o.Namespace, r.install.Namespace))
	case o.isWritten():
		r.gap(diag.GapIncompleteInstall.New(o.Position, "the namespace of %s is a variable with no known value", o.Title()).Concerning(rbac.Everything().Slice()...))
		return nil
	default:
		o.target.Scope = rbac.InNamespace(r.install.Namespace)
		r.keep("the chart reads it with lookup, in a namespace that the template works out", o.Position,
			o.unnamed("get").In(rbac.ClusterWide), o.unnamed("list").In(rbac.ClusterWide))
	}
	if !known {
		r.noteUnknownKind(o)
	}
	r.allowForAggregation(o)
	return o
}

// permissionFor returns what a request for the object takes. In the install's own namespaces that is for
// any name, so that an upgrade can add, rename and prune objects. Whoever can run a pod there has that
// namespace's Secrets and accounts anyway. A subject whose grants name objects is judged by name.
func (r *resolver) permissionFor(o *object, verb string) rbac.Permission {
	named, unnamed := o.named(verb), o.unnamed(verb)
	// A request for one Namespace is in that namespace, so a RoleBinding there allows it.
	if inside := named.In(rbac.InNamespace(o.Name)); o.isNamespace() && !r.holds(named) && r.holds(inside) && !r.snapshot.Catalog.Inert(inside) {
		return inside
	}
	if r.homes[o.namespace()] && (r.holds(unnamed) || len(r.Held.NamesFor(unnamed)) == 0) {
		return unnamed
	}
	return named
}

func (r *resolver) needOn(o *object, why cause, verbs ...string) {
	for _, verb := range verbs {
		r.need(why, r.permissionFor(o, verb))
	}
}

const clientSide condition = "the apply is not server-side"

// needToCreate is for a permission that the server checks when the object is created. It knows the name
// then only in a server-side apply.
func (r *resolver) needToCreate(o *object, why cause, verb string) {
	switch {
	case o.isNamespace() && r.namespaceExists(o.Name) && !r.holds(o.named(verb)):
	case r.install.Tool == needs.KustomizeController:
		r.needOn(o, why, verb)
	case !r.holds(o.unnamed(verb)) && r.holds(o.named(verb)):
		r.need(why, o.named(verb))
		r.need(why.only(clientSide), o.unnamed(verb))
	default:
		r.need(why, o.unnamed(verb))
	}
}

// namespaceExists reports whether a namespace is there before the install.
func (r *resolver) namespaceExists(name string) bool {
	found := r.snapshot.Namespace(name)
	return found != nil && found.Live || r.isBoundIn(name) || r.known && name == r.install.Subject.Namespace ||
		name == defaultNamespace || name == snapshot.SystemNamespace
}

// noteNewNamespaces stops fix from moving grants into a namespace that is not there yet.
func (r *resolver) noteNewNamespaces(found []needs.Need) {
	for _, o := range r.objects {
		if !o.isNamespace() || !o.isWritten() || len(o.when) > 0 || o.Name == "" || o.Name == r.install.Subject.Namespace || r.namespaceExists(o.Name) {
			continue
		}
		var anywhere []rbac.Permission
		for _, n := range found {
			if n.Permission.Scope.Namespace() == o.Name {
				anywhere = append(anywhere, n.Permission.In(rbac.ClusterWide))
			}
		}
		if len(anywhere) > 0 {
			gap := diag.GapNewNamespace.New(o.Position, "the install creates the namespace %s, so a Role can be put there only after someone has created it", o.Name)
			r.gap(gap)
			r.keep(gap.Message, o.Position, anywhere...)
		}
	}
}
