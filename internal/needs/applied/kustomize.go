package applied

import (
	"strings"

	"leastwise/internal/needs"
	"leastwise/internal/snapshot"
)

// withKustomizeController adds what Flux asks for as the Kustomization's account. It reads the source,
// the variables and the keys with its own.
func (r *resolver) withKustomizeController() {
	for _, o := range r.objects {
		switch o.Use {
		case needs.AsIgnored:
			r.keep("Flux reads an object that it leaves alone, to see its annotations", o.Position, r.permissionFor(o, "get"))
			continue
		case needs.AsHealthCheck:
			r.needOn(o, o.because("checks the health of "+o.Title()), "get")
		default:
			r.needToApply(o, o.because("applies "+o.Title()))
		}
		switch {
		case o.Use == needs.AsHealthCheck:
		case !o.Stays:
			r.needOn(o, o.because("prunes "+o.Title()), "delete")
		case o.Replaced:
			r.needOn(o, o.because("replaces "+o.Title()).only("a field changes that cannot be patched"), "delete")
		}
		checked := r.install.Settings.Waits || o.Use == needs.AsHealthCheck
		if checked {
			r.needToCheckHealth(o, always)
		}
		if checked || r.stage(o) < lastStage {
			r.keep("kustomize-controller lists what it waits for, if the feature gate DisableStatusPollerCache is off", o.Position, o.unnamed("list"))
		}
	}
}

const lastStage = 3

// stage says when kustomize-controller applies an object. It tries all objects of a stage in a dry run
// before it creates the first.
func (r *resolver) stage(o *object) int {
	switch {
	case o.isNamespace(), o.Kind == kindCRD, isRole(o.InstalledObject) && o.Kind == snapshot.KindClusterRole:
		return 0
	case strings.HasSuffix(o.Kind, "Class"):
		return 1
	case isRole(o.InstalledObject) && r.install.Settings.RolesFirst:
		return 2
	default:
		return lastStage
	}
}
