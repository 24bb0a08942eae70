package reach

import (
	"strings"

	"leastwise/internal/snapshot"
)

var (
	createsObject  = &move{clause: "create {object}"}
	changesObject  = &move{clause: "change {object}"}
	replacesObject = &move{clause: "delete and create {object}"}
)

// addObjectWriting lets the permissions on some kinds of object lead to writing, in the object's namespace.
func (t *abilities) addObjectWriting(kinds []ObjectKind, writing *ability) *ability {
	for _, kind := range kinds {
		t.kinds[kind.Resource] = kind.Kind
		changes := func(how *move) func(*builder, vertex, scope) {
			return func(b *builder, from vertex, within scope) { b.changeObjects(from, kind, within, writing, how) }
		}
		onlyExisting := kind.EditOnly || kind.Names != nil
		if !onlyExisting {
			t.register(ability{requests: requests(create, kind.Resource), names: namesIgnored, clusterWide: kind.ClusterScoped,
				linkGains: func(b *builder, from vertex, within scope) {
					b.link(from, b.capability(writing, within), createsObject.about(withArticle(kind.Kind)))
				}})
		}
		if kind.Editable || onlyExisting {
			t.register(ability{requests: requests(write, kind.Resource), only: kind.Names, clusterWide: kind.ClusterScoped, linkGains: changes(changesObject)})
		}
		if onlyExisting && !strings.Contains(kind.Resource, "/") {
			t.addReplacing(kind, changes(replacesObject))
		}
	}
	return writing
}

// addReplacing lets deleting an object and creating it again lead to the same gains as changing it.
func (t *abilities) addReplacing(kind ObjectKind, gains func(*builder, vertex, scope)) {
	t.inTwoRequests(t.register(ability{requests: requests(create, kind.Resource), clusterWide: kind.ClusterScoped}),
		t.register(ability{requests: requests([]string{"delete", "deletecollection"}, kind.Resource), only: kind.Names, clusterWide: kind.ClusterScoped}),
		&ability{linkGains: gains})
}

func withArticle(kind string) string {
	if strings.ContainsAny(kind[:1], "AEIOU") {
		return "an " + kind
	}
	return "a " + kind
}

func (b *builder) changeObjects(from vertex, kind ObjectKind, covered scope, writing *ability, how *move) {
	anyOfThem := scope{namespace: covered.namespace}
	for _, name := range kind.Names {
		if fits(covered.name, name) {
			b.link(from, b.capability(writing, anyOfThem), how.about(kind.Kind+" "+name))
			return
		}
	}
	last := ""
	change := func(object *snapshot.Meta) {
		if object.Namespace != last && covered.covers(object.Ref()) {
			last = object.Namespace
			b.link(from, b.capability(writing, scope{namespace: last}), how.about(object.Title()))
		}
	}
	for _, object := range within(b.customs.objectsOf(kind), covered.namespace, snapshot.InNamespace) {
		change(&object.Meta)
	}
	if b.customs.knowsAll(kind, covered.namespace) {
		return
	}
	group := kind.group()
	for _, w := range within(b.pods.templates, covered.namespace, snapshot.InNamespace) {
		if w.Kind == kind.Kind && w.Group == group {
			change(&w.Meta)
		}
	}
	b.link(from, b.capability(writing, anyOfThem), how.about(withArticle(kind.Kind)).assuming("such an object exists"))
}
