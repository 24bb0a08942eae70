package reach

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"leastwise/internal/lists"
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

var (
	labelsNamespace          = &move{clause: "label the namespace"}
	createsLabelledNamespace = &move{clause: "create a namespace with the right labels"}
)

// addLabelling lets an author who can label a namespace meet the selector of an object that picks others up.
func (t *abilities) addLabelling(x *Applier, action *ActiveAction, writing *ability) {
	labelled := func(how *move) func(*builder, vertex, scope) {
		return action.whereWatched(func(b *builder, from vertex, within scope) {
			selected := b.addVertex(vertexInfo{})
			b.link(from, selected, how)
			b.act(selected, x, action, b.takers(x, action, within, true))
		})
	}
	t.inTwoRequests(writing, t.relabel, &ability{linkGains: labelled(labelsNamespace)})
	t.inTwoRequests(writing, t.createNamespace, &ability{
		hasTargets: func(_ *builder, within scope) bool { return within.namespace == "" },
		linkGains: func(b *builder, from vertex, _ scope) {
			labelled(createsLabelledNamespace)(b, from, scope{namespace: anotherName})
		},
	})
}

// takers returns what acts on an object. With relabels, they are those that need the author to label the namespace.
func (b *builder) takers(x *Applier, action *ActiveAction, written scope, relabels bool) []taker {
	if len(action.Through.Objects) == 0 {
		return []taker{{scope: written, name: x.Operator.Name, account: x.Subject}}
	}
	var found []taker
	for _, kind := range action.Through.Objects {
		for _, object := range b.customs.objectsOf(kind) {
			if !action.Through.isOn(object) {
				continue
			}
			name, account := x.Operator.Name, x.Subject
			named := textAt(object.Fields, action.Through.AccountField)
			if !action.actsItself() {
				name, named = object.Title(), cmp.Or(named, snapshot.DefaultAccount)
			}
			if named != "" {
				account = rbac.ServiceAccount(object.Namespace, named)
			}
			for _, taken := range b.selectedBy(object, action.Through.NamespaceSelectorField, written, relabels) {
				taken.name, taken.account = name, account
				found = append(found, taken)
			}
		}
		if !relabels && !b.customs.knowsAll(kind, "") {
			found = append(found, b.unseenTakers(x, action, kind, written)...)
		}
	}
	return found
}

// actsItself reports whether the controller makes the requests, so that an existing object only says as
// which account. Otherwise that object stands for a server of its own, such as Prometheus.
func (a *Action) actsItself() bool { return a.Acts == route.CreatesObjects || a.Acts == route.RunsPods }

// unseenTakers stand for objects that could not be read. Those that run pods show by their workloads.
func (b *builder) unseenTakers(x *Applier, action *ActiveAction, kind ObjectKind, written scope) []taker {
	if action.actsItself() {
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
func (b *builder) selectedBy(object *snapshot.Custom, field string, covered scope, relabels bool) []taker {
	written, scopes := valuesAt(object.Fields, field), []scope{covered}
	if field == "" || len(written) == 0 {
		scopes = watchedNamespaces{only: []string{object.Namespace}}.scopes(b, covered)
	} else if selector, understood := labelSelector(written[0]); understood && !selector.Empty() {
		return b.selectedNamespaces(selector, object, covered, relabels)
	}
	if relabels {
		return nil
	}
	return lists.Map(scopes, func(within scope) taker { return taker{scope: within} })
}

// nameLabel is the one label of a namespace that is always known, and that nobody can change.
const nameLabel = "kubernetes.io/metadata.name"

func (b *builder) selectedNamespaces(selector labels.Selector, object *snapshot.Custom, covered scope, relabels bool) []taker {
	namespaces := b.namespaces(covered)
	if relabels && len(namespaces) == 0 {
		namespaces = []*snapshot.Namespace{{Meta: snapshot.Meta{Name: covered.namespace}}}
	}
	requirements, _ := selector.Requirements()
	var found []taker
	for _, namespace := range namespaces {
		all := labels.Set{nameLabel: namespace.Name}
		maps.Copy(all, namespace.Labels)
		taken := taker{scope: scope{namespace: namespace.Name}}
		switch {
		case slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return r.Key() == nameLabel && !r.Matches(all) }):
		case relabels || selector.Matches(all):
			found = append(found, taken)
		case namespace.Implied:
			taken.assumption = "the namespace " + namespace.Name + " has the labels that " + object.Title() + " selects"
			found = append(found, taken)
		}
	}
	return found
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
