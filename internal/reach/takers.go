package reach

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"leastwise/internal/rbac"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

// taker is what acts on an author's object within a scope: the controller, or an object that picks it up.
type taker struct {
	scope
	name       string
	account    rbac.Subject
	assumption string
}

func (b *builder) takers(x *Applier, action *ActiveAction, written scope) []taker {
	if len(action.Through.Objects) == 0 {
		return []taker{{scope: written, name: x.Operator.Name, account: x.Subject}}
	}
	var found []taker
	for _, kind := range action.Through.Objects {
		for _, object := range b.objectsOf(kind) {
			if !action.Through.isOn(object) {
				continue
			}
			name, account := x.Operator.Name, x.Subject
			named := textAt(object.Fields, action.Through.AccountField)
			if action.Acts != route.CreatesObjects {
				name, named = object.Title(), cmp.Or(named, snapshot.DefaultAccount)
			}
			if named != "" {
				account = rbac.ServiceAccount(object.Namespace, named)
			}
			for _, within := range b.selectedBy(object, action.Through.NamespaceSelectorField, written) {
				found = append(found, taker{scope: within, name: name, account: account})
			}
		}
		if !b.knowsAll(kind, "") {
			found = append(found, b.unseenTakers(x, action, kind, written)...)
		}
	}
	return found
}

// unseenTakers stand for objects that could not be read. Those that run pods show by their workloads.
func (b *builder) unseenTakers(x *Applier, action *ActiveAction, kind ObjectKind, written scope) []taker {
	if action.Acts == route.CreatesObjects {
		return []taker{{written, x.Operator.Name, x.Subject, "the namespace has " + withArticle(kind.Kind) + " that names no service account"}}
	}
	var found []taker
	for _, w := range b.pods.templates {
		if w.OwnerKind == kind.Kind && b.pods.owner(w) == nil {
			title := kind.Kind + " " + w.Namespace + "/" + w.OwnerName
			found = append(found, taker{written, title, w.Subject(), "the settings of " + title + " allow that"})
		}
	}
	return found
}

func (t *Through) isOn(object *snapshot.Custom) bool {
	turnedOff := slices.ContainsFunc(t.OffWith, func(setting string) bool {
		field, value, _ := strings.Cut(setting, "=")
		return slices.Contains(valuesAt(object.Fields, field), any(value == "true"))
	})
	return !turnedOff && (t.SelectorField == "" || len(valuesAt(object.Fields, t.SelectorField)) > 0)
}

// selectedBy returns the parts of a scope from which an object picks up others.
func (b *builder) selectedBy(object *snapshot.Custom, field string, covered scope) []scope {
	written := valuesAt(object.Fields, field)
	if field == "" || len(written) == 0 {
		return watchedNamespaces{only: []string{object.Namespace}}.scopes(b, covered)
	}
	selector, understood := labelSelector(written[0])
	if !understood || selector.Empty() {
		return []scope{covered}
	}
	var scopes []scope
	for _, namespace := range b.namespaces(covered) {
		all := labels.Set{"kubernetes.io/metadata.name": namespace.Name}
		maps.Copy(all, namespace.Labels)
		if selector.Matches(all) {
			scopes = append(scopes, scope{namespace: namespace.Name})
		}
	}
	return scopes
}

// labelSelector reads a decoded LabelSelector.
func labelSelector(value any) (_ labels.Selector, understood bool) {
	var written metav1.LabelSelector
	if text, err := json.Marshal(value); err != nil || json.Unmarshal(text, &written) != nil {
		return nil, false
	}
	selector, err := metav1.LabelSelectorAsSelector(&written)
	return selector, err == nil
}
