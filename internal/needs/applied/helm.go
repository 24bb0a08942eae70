package applied

import (
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
)

const (
	helm3            condition = "Helm 3 is used"
	helm4            condition = "Helm 4 is used"
	helmWaits        condition = "Helm runs with --wait"
	helmTests        condition = "helm test runs"
	helmCreatesPlace condition = "Helm runs with --create-namespace"
	oldController    condition = "helm-controller waits as Helm 3 does"
	lookupIsReached  condition = "the chart reaches a call of lookup"
)

// withHelm adds what Helm 3 and 4 ask for, from the command line or inside helm-controller.
func (r *resolver) withHelm() {
	// The names of the Secrets have the revision in them.
	storage := cause{at: r.install.Position, reason: "Helm keeps the release in Secrets"}
	if storage.at.File == "" {
		storage.at.File = r.install.Name
	}
	for _, verb := range []string{"get", "list", "create", "update", "delete"} {
		r.need(storage, rbac.Permission{Verb: verb, Resource: "secrets", Scope: rbac.InNamespace(r.install.Settings.StorageNamespace)})
	}
	for _, o := range r.objects {
		switch o.Use {
		case needs.AsLookup:
			r.need(o.because("reads it with lookup").only(lookupIsReached), o.unnamed("get"))
			r.keep("lookup lists if the name that the template gives it is empty", o.Position, o.unnamed("list"))
		case needs.AsListLookup:
			r.need(o.because("reads it with lookup").only(lookupIsReached), o.unnamed("list"))
		case needs.AsChartCRD:
			r.addChartCRD(o)
		case needs.AsHook:
			r.addHook(o)
		default:
			r.addReleased(o)
		}
	}
	r.addReleaseNamespace(storage.at)
}

func (r *resolver) inFlux() bool { return r.install.Tool == needs.HelmController }

func (r *resolver) addReleased(o *object) {
	r.needToApply(o, o.because("installs "+o.Title()))
	if !o.Stays {
		r.needOn(o, o.because("removes "+o.Title()), "delete")
	}
	if o.Replaced {
		r.needOn(o, o.because("replaces "+o.Title()).only(clientSide), "update")
	}
	switch {
	case !r.inFlux():
		r.keepUpdate(o)
		// Helm 4 watches each kind in each namespace, and not only its own objects.
		r.need(o.because("waits for "+o.Title()).only(helmWaits), o.unnamed("list"), o.unnamed("watch"))
		r.needToCheckHealth(o, helmWaits)
	case r.install.Settings.Waits && !r.install.Settings.LegacyWait:
		r.needToCheckHealth(o, always)
	case r.install.Settings.Waits && o.is("apps", "Deployment"):
		r.need(o.because("waits for "+o.Title()), rbac.Permission{Verb: "list", Group: "apps", Resource: "replicasets", Scope: o.target.Scope})
	case r.install.Settings.Waits && o.is("", "ReplicationController"):
		r.needToCheckHealth(o, always)
	}
}

// needToCreateOnce is for an object that Helm creates and never upgrades. Helm 4 does that with a patch,
// and Helm 3 waits for the object with get. helm-controller does both.
func (r *resolver) needToCreateOnce(o *object, why cause) {
	r.needToCreate(o, why, "create")
	if r.inFlux() {
		r.needOn(o, why, "get", "patch")
		return
	}
	r.needOn(o, why.only(helm3), "get")
	r.needOn(o, why.only(helm4), "patch")
	r.need(why.only(helm4), o.unnamed("list"), o.unnamed("watch"))
}

func (r *resolver) addChartCRD(o *object) {
	r.needToCreateOnce(o, o.because("installs "+o.Title()))
	if o.Replaced {
		r.needOn(o, o.because("replaces "+o.Title()).only(clientSide), "update")
	}
}

func (r *resolver) addHook(o *object) {
	if !r.inFlux() && !slices.ContainsFunc(o.Hook.Events, func(event string) bool { return event != "test" }) {
		o.when = append(o.when, helmTests)
	}
	why := o.because("runs the hook " + o.Title())
	r.needToCreateOnce(o, why)
	if !o.Stays {
		r.needOn(o, why, "delete")
	}
	if !o.is("batch", "Job") && !o.is("", "Pod") {
		return
	}
	if r.inFlux() && !r.install.Settings.LegacyWait {
		why = why.only(oldController)
	}
	r.needOn(o, why, "list", "watch")
	logs := []rbac.Permission{{Verb: "list", Resource: "pods", Scope: o.target.Scope}, {Verb: "get", Resource: "pods/log", Scope: o.target.Scope}}
	if o.Hook.Logs {
		r.need(o.because("prints the logs of "+o.Title()).only("the logs of a hook are printed"), logs...)
	} else if !r.inFlux() && slices.Contains(o.Hook.Events, "test") {
		r.keep("helm test --logs reads the logs of the test's pods", o.Position, logs[1])
	}
}

// addReleaseNamespace is for --create-namespace. Helm sends the request even if the namespace exists.
func (r *resolver) addReleaseNamespace(at diag.Position) {
	if r.inFlux() && !r.install.Settings.CreatesNamespace {
		return
	}
	o := r.place(&needs.InstalledObject{Kind: "Namespace", Name: r.install.Namespace, Position: at})
	if !r.inFlux() {
		o.when = []condition{helmCreatesPlace}
	}
	r.objects = append(r.objects, o)
	why := o.because("creates the namespace of the release")
	r.needOn(o, why, "patch")
	if r.namespaceExists(o.Name) && r.inFlux() {
		r.need(why.only(clientSide), o.unnamed("create"))
	} else {
		r.need(why, o.unnamed("create"))
	}
}

// addUnrendered is for an object of which only the kind is known. A role or a binding could grant anything.
func (r *resolver) addUnrendered(o *needs.InstalledObject) {
	group := o.Group
	if named := r.snapshot.Catalog.Called(o.Kind); group == rbac.Wildcard && len(named) > 0 {
		group = r.snapshot.Catalog.Resolve(o.Kind).Group
	}
	kind, known := r.kinds.find(group, o.Kind)
	target := rbac.Permission{Verb: rbac.Wildcard, Group: group, Resource: kind.Resource}
	if kind.Namespaced {
		target.Scope = rbac.InNamespace(r.install.Namespace)
	}
	if o.Use == needs.AsUpgradeOnly && known {
		why := cause{at: o.Position, reason: "may install " + o.Title()}.only("the chart has more objects in an upgrade")
		r.need(why, lists.Map([]string{"get", "list", "watch", "create", "patch", "delete"}, target.WithVerb)...)
	}
	kept := []rbac.Permission{target}
	switch {
	case group == rbac.APIGroup:
		kept = everythingIn(target.Scope)
	case !known && group != rbac.Wildcard:
		kept = []rbac.Permission{{Verb: rbac.Wildcard, Group: group, Resource: rbac.Wildcard}}
	}
	r.keep("the chart might have "+o.Title()+" in an upgrade, or in a cluster with other APIs or objects", o.Position, kept...)
}
