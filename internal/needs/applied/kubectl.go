package applied

import (
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
)

const (
	kubectlWaits     condition = "kubectl waits for a rollout or a removal"
	kubectlValidates condition = "kubectl validates a List, or a kind whose CRD is new"
	fluxChecks       condition = "Flux applies the manifests and checks their health"
)

var listCRDs = rbac.Permission{Verb: "list", Group: crdGroup, Resource: "customresourcedefinitions"}

// withKubectl adds what kubectl apply, rollout status, wait and delete ask for.
func (r *resolver) withKubectl() {
	for _, o := range r.objects {
		r.needToApply(o, o.because("applies "+o.Title()))
		r.needOn(o, o.because("removes "+o.Title()), "delete")
		r.keepUpdate(o)
		// kubectl watches one object by its name.
		if r.takesTime(o) {
			r.needOn(o, o.because("waits for "+o.Title()).only(kubectlWaits), "list", "watch")
		} else {
			r.keep("kubectl delete waits for an object if a controller has given it a finalizer", o.Position, r.permissionFor(o, "list"), r.permissionFor(o, "watch"))
		}
		r.needToCheckHealth(o, fluxChecks)
		if o.Listed || !r.snapshot.Catalog.IsBuiltInGroup(o.Group) {
			r.need(cause{at: o.Position, reason: "validates " + o.Title()}.only(kubectlValidates), listCRDs)
		}
	}
}

// needToApply covers a client-side and a server-side apply.
func (r *resolver) needToApply(o *object, why cause) {
	r.needOn(o, why, "get", "patch")
	r.needToCreate(o, why, "create")
}

// keepUpdate is for a command line, whose options are not known.
func (r *resolver) keepUpdate(o *object) {
	r.keep("kubectl replace and Helm's --force use update, which allows no more than patch", o.Position, r.permissionFor(o, "update"))
}

// takesTime reports whether an object is not ready, or not gone, as soon as the server has answered.
func (r *resolver) takesTime(o *object) bool {
	return o.Finalized || o.runsPods() || !r.snapshot.Catalog.IsBuiltInGroup(o.Group) || o.is(crdGroup, kindCRD) ||
		o.is("", "Namespace", "Service", "PersistentVolume", "PersistentVolumeClaim") || o.is("apiregistration.k8s.io", "APIService")
}

// needToCheckHealth adds the objects that kstatus reads besides o. Flux and Helm 4 wait with that library.
func (r *resolver) needToCheckHealth(o *object, when condition) {
	why := o.because("waits for the pods of " + o.Title()).only(when)
	if o.is("apps", "Deployment") {
		r.need(why, rbac.Permission{Verb: "list", Group: "apps", Resource: "replicasets", Scope: o.target.Scope})
	}
	isHelm := r.install.Tool == needs.Helm || r.install.Tool == needs.HelmController
	if o.is("apps", "Deployment", "StatefulSet", "ReplicaSet") || isHelm && o.is("", "ReplicationController") {
		r.need(why, rbac.Permission{Verb: "list", Resource: "pods", Scope: o.target.Scope})
	}
}
