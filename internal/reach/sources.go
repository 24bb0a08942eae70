package reach

import (
	"cmp"
	"slices"

	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

var appliesOthers = &move{route: route.Applier, clause: "apply other manifests for {object} as {to}"}

// sourceUse is an applied object that may take its manifests from a source.
type sourceUse struct {
	*Applied
	assumption string
	// generated is set where the controller writes the source's spec itself.
	generated bool
}

// addSourceWriting lets whoever can point a source elsewhere act as each object that is applied from it.
func (t *abilities) addSourceWriting(x *Applier, action *ActiveAction) {
	for _, kind := range action.Objects {
		uses := x.usesOf(action, kind)
		if len(uses.all) == 0 {
			continue
		}
		supplies := func(how *move, bySpec bool) func(*builder, vertex, scope) {
			return func(b *builder, from vertex, covered scope) {
				uses.eachOverlap(covered, func(use sourceUse, source scope) {
					if use.generated && bySpec {
						use.assumption = bothAssumptions(use.assumption, x.Operator.Name+" uses the "+kind.Kind+" before it restores its spec")
					}
					b.supply(from, x, use, kind, source, how)
				})
			}
		}
		t.register(ability{requests: requests(write, kind.Resource), linkGains: supplies(changesObject, true)})
		// The status has the address from which the controller downloads the manifests.
		t.register(ability{requests: requests(write, kind.Resource+"/status"), linkGains: supplies(changesObject, false)})
		t.addReplacing(kind, supplies(replacesObject, true))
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
			uses.add(source, sourceUse{Applied: applied, assumption: bothAssumptions(assumption, object.Title()+" uses that source")})
		}
		if kind.GeneratedFrom != "" {
			for _, reference := range valuesAt(object.Fields, kind.GeneratedFrom) {
				if namespace := cmp.Or(textAt(reference, "namespace"), object.Namespace); !local || namespace == object.Namespace {
					uses.add(scope{namespace: namespace, name: object.Namespace + "-" + object.Name}, sourceUse{applied, assumption, true})
				}
			}
		}
		for _, reference := range references {
			source := scope{namespace: cmp.Or(textAt(reference, "namespace"), object.Namespace), name: textAt(reference, "name")}
			switch named := textAt(reference, "kind"); {
			case local && source.namespace != object.Namespace:
			case named == kind.Kind:
				uses.add(source, sourceUse{Applied: applied, assumption: assumption})
			case slices.ContainsFunc(action.Objects, func(k ObjectKind) bool { return k.Relays && k.Kind == named }):
				relay := named + " " + source.namespace + "/" + source.name
				uses.add(scope{namespace: source.namespace}, sourceUse{Applied: applied, assumption: bothAssumptions(assumption, relay+" uses that source")})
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
