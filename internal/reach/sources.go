package reach

import (
	"cmp"
	"slices"

	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

var (
	replacesSource = &move{clause: "delete and create {object}"}
	appliesOthers  = &move{route: route.Applier, clause: "apply other manifests for {object} as {to}"}
)

// sourceUse is an applied object that may take its manifests from a source.
type sourceUse struct {
	*Applied
	assumption string
}

// addSourceWriting lets whoever can point a source elsewhere act as each object that is applied from it.
func (t *abilities) addSourceWriting(x *Applier, action *ActiveAction) {
	for _, kind := range action.Objects {
		uses := x.usesOf(action, kind)
		if len(uses.all) == 0 {
			continue
		}
		supplies := func(how *move) func(*builder, vertex, scope) {
			return func(b *builder, from vertex, covered scope) {
				uses.eachOverlap(covered, func(use sourceUse, source scope) { b.supply(from, x, use, kind, source, how) })
			}
		}
		// The status has the address from which the controller downloads the manifests.
		t.register(ability{requests: requests(write, kind.Resource, kind.Resource+"/status"), linkGains: supplies(changesObject)})
		t.inTwoRequests(t.register(ability{requests: requests(create, kind.Resource)}),
			t.register(ability{requests: requests([]string{"delete", "deletecollection"}, kind.Resource)}), &ability{linkGains: supplies(replacesSource)})
	}
}

// usesOf indexes the applied objects by their sources of one kind.
func (x *Applier) usesOf(action *ActiveAction, kind ObjectKind) *scopeIndex[sourceUse] {
	uses, local := &scopeIndex[sourceUse]{}, x.flags.switched(x.Operator.Flags.LocalSources)
	for i := range x.Objects {
		applied := &x.Objects[i]
		if applied.As.IsZero() {
			continue
		}
		object, assumption := applied.Object, action.Assumption
		if applied.Suspended {
			assumption = bothAssumptions(assumption, object.Title()+" is resumed")
		}
		if len(valuesAtAny(object.Fields, action.VerifyFields)) > 0 {
			assumption = bothAssumptions(assumption, object.Title()+" accepts the signature")
		}
		references := valuesAtAny(object.Fields, action.ReferenceFields)
		if len(references) == 0 { // as in an older snapshot
			source := scope{}
			if local {
				source.namespace = object.Namespace
			}
			uses.add(source, sourceUse{applied, bothAssumptions(assumption, object.Title()+" uses that source")})
		}
		for _, reference := range references {
			source := scope{namespace: cmp.Or(textAt(reference, "namespace"), object.Namespace), name: textAt(reference, "name")}
			switch named := textAt(reference, "kind"); {
			case local && source.namespace != object.Namespace:
			case named == kind.Kind:
				uses.add(source, sourceUse{applied, assumption})
			case slices.ContainsFunc(action.Objects, func(k ObjectKind) bool { return k.Relays && k.Kind == named }):
				relay := named + " " + source.namespace + "/" + source.name
				uses.add(scope{namespace: source.namespace}, sourceUse{applied, bothAssumptions(assumption, relay+" uses that source")})
			}
		}
	}
	return uses
}

func (b *builder) supply(from vertex, x *Applier, use sourceUse, kind ObjectKind, source scope, how *move) {
	title := withArticle(kind.Kind)
	if source.namespace != "" && source.name != "" {
		title = kind.Kind + " " + source.namespace + "/" + source.name
	}
	changed, applying := b.addVertex(vertexInfo{}), b.addVertex(vertexInfo{})
	b.link(from, changed, how.about(title))
	b.link(changed, applying, makesController.about(x.Operator.Name))
	how = appliesOthers.about(use.Object.Title()).assuming(use.assumption)
	if use.As == x.Subject {
		b.link(applying, b.impersonated(use.As), how)
		return
	}
	b.whereAllowed(x, impersonateAccount, scope{namespace: use.As.Namespace, name: use.As.Name}, func(_ scope, by *snapshot.Binding) {
		b.link(applying, b.impersonated(use.As), how.relyingOn(by))
	})
}
