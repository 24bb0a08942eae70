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
	// named is set where a reference has the source's name, so that a new source of that name is used.
	named bool
}

// addSourceWriting lets whoever can point a source elsewhere act as each object that is applied from it.
func (t *abilities) addSourceWriting(x *Applier, action *ActiveAction, customs *customIndex) {
	for _, kind := range action.Objects {
		uses := x.usesOf(action, kind, customs)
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
		t.register(ability{requests: requests(create, kind.Resource), linkGains: func(b *builder, from vertex, covered scope) {
			uses.eachOverlap(covered, func(use sourceUse, source scope) { b.createSource(from, x, use, kind, source) })
		}})
	}
}

// createSource follows a source that an applied object names, and that is missing.
func (b *builder) createSource(from vertex, x *Applier, use sourceUse, kind ObjectKind, source scope) {
	ref := snapshot.Ref{Namespace: source.namespace, Name: source.name}
	if !use.named || b.customs.find(kind, ref) != nil {
		return
	}
	// Files often leave out a source that the cluster has.
	if b.snapshot.Cluster == nil || !b.customs.knowsAll(kind, ref.Namespace) {
		use.assumption = bothAssumptions(use.assumption, kind.Kind+" "+ref.String()+" does not exist yet")
	}
	b.supply(from, x, use, kind, source, createsObject)
}

// addIncluded indexes a use under the sources whose files a source includes, directly or not.
func addIncluded(uses *scopeIndex[sourceUse], use sourceUse, kind ObjectKind, source scope, customs *customIndex) {
	if kind.IncludeField == "" {
		return
	}
	title := kind.Kind + " " + source.namespace + "/" + source.name
	use.assumption = bothAssumptions(use.assumption, use.Object.Title()+" uses files that "+title+" includes from that source")
	if !customs.knowsAll(kind, source.namespace) {
		use.named = false
		uses.add(scope{namespace: source.namespace}, use)
		return
	}
	names := []string{source.name}
	for i := 0; i < len(names); i++ {
		including := customs.find(kind, snapshot.Ref{Namespace: source.namespace, Name: names[i]})
		if including == nil {
			continue
		}
		for _, name := range textsAt(including.Fields, kind.IncludeField) {
			if name != "" && !slices.Contains(names, name) {
				names = append(names, name)
				uses.add(scope{namespace: source.namespace, name: name}, use)
			}
		}
	}
}

// usesOf indexes the applied objects by their sources of one kind.
func (x *Applier) usesOf(action *ActiveAction, kind ObjectKind, customs *customIndex) *scopeIndex[sourceUse] {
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
					uses.add(scope{namespace: namespace, name: object.Namespace + "-" + object.Name}, sourceUse{Applied: applied, assumption: assumption, generated: true})
				}
			}
		}
		for _, reference := range references {
			source := scope{namespace: cmp.Or(textAt(reference, "namespace"), object.Namespace), name: textAt(reference, "name")}
			switch named := textAt(reference, "kind"); {
			case local && source.namespace != object.Namespace:
			case named == kind.Kind:
				use := sourceUse{Applied: applied, assumption: assumption, named: source.name != ""}
				uses.add(source, use)
				addIncluded(uses, use, kind, source, customs)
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
		if use.Why == namesNoAccount {
			how.rests = x.missingLockdown()
		}
		b.link(applying, b.impersonated(use.As), how)
		return
	}
	b.whereAllowed(x, impersonateAccount, scope{namespace: use.As.Namespace, name: use.As.Name}, func(_ scope, by *snapshot.Binding) {
		b.link(applying, b.impersonated(use.As), how.relyingOn(by))
	})
}
