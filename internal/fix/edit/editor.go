package edit

import (
	"cmp"
	"slices"
	"strings"

	"leastwise/internal/fix/narrow"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// An editor works out the edits for one parse of one text.
type editor struct {
	splicer
	plan    *planIndex
	roots   []*node
	objects []object
	// found holds the objects of the plan that this text defines.
	found map[identity]bool
	// models are the rules whose style new roles copy, once one is added.
	models map[modelKey]place
}

func newEditor(plan *planIndex, text string) *editor {
	e := &editor{splicer: splicer{text: text}, plan: plan, found: map[identity]bool{}}
	if len(plan.wanted) == 0 {
		return e
	}
	documents := parseMentioning(text, snapshot.KindRole)
	for _, d := range documents {
		e.roots, e.objects = append(e.roots, d.roots...), append(e.objects, d.objects()...)
	}
	listChanges, rootChanges := map[*node][]entryChange{}, map[*document][]entryChange{}
	var holders []place
	for _, o := range e.objects {
		outcome := e.editObject(o)
		if o.list.node == nil {
			if rootChanges[o.document] == nil {
				rootChanges[o.document] = make([]entryChange, len(o.document.roots))
			}
			rootChanges[o.document][o.index] = outcome
			continue
		}
		if listChanges[o.list.node] == nil {
			listChanges[o.list.node], holders = make([]entryChange, len(o.list.entries)), append(holders, o.list)
		}
		listChanges[o.list.node][o.index] = outcome
	}
	for _, list := range slices.Backward(holders) {
		e.rearrange(list, listChanges[list.node])
	}
	for _, d := range documents {
		for i, outcome := range rootChanges[d] {
			e.rearrangeRoot(d, d.roots[i], outcome, d.isJSON && len(documents) == 1)
		}
	}
	return e
}

// editObject changes what is within an object, and returns what becomes of the object itself.
func (e *editor) editObject(o object) (outcome entryChange) {
	id := o.identity(e.plan.namespace)
	if change, ok := e.plan.roles[id]; ok {
		outcome.drop = change.Delete
		if change.Delete || e.editRules(o, change) {
			e.found[id] = true
		}
	}
	if additions := e.plan.additions[id]; additions != nil && !e.found[id] && !e.plan.found[id] {
		outcome.add = e.writeAdditions(o, additions)
		e.found[id] = true
	}
	if change, ok := e.plan.bindings[id]; ok {
		outcome.drop, e.found[id] = change.Delete, true
		if !change.Delete {
			e.removeSubjects(o, change)
		}
	}
	return outcome
}

func (e *editor) styleOf(o object) style {
	layout := plainStyle()
	layout.isJSON = o.document.isJSON
	return layout.like(e.text, o.place)
}

func (e *editor) editRules(o object, change narrow.RoleChange) bool {
	indexes, found := o.ruleIndexes(change.Role)
	if !found {
		return false
	}
	rules := o.get("rules")
	changes := make([]entryChange, len(rules.entries))
	for i, index := range indexes {
		if !change.Changes(i) {
			continue
		}
		written, replacements := rules.enter(rules.entries[index].value), change.Rules[i]
		layout := e.styleOf(o).likeRule(e.text, written)
		if len(replacements) > 0 && e.editRule(written, replacements[0], layout) {
			replacements = replacements[1:]
		} else {
			changes[index].drop = true
		}
		for _, rule := range replacements {
			changes[index].add = append(changes[index].add, layout.writeIn(e.text, rules.node, layout.rule(rule)))
		}
	}
	e.rearrange(rules, changes)
	return true
}

// editRule turns a written rule into another by changing its lists, if it can.
func (e *editor) editRule(written place, rule rbac.Rule, layout style) bool {
	old := readRule(written)
	was, now := ruleLists(&old), ruleLists(&rule)
	addsNames := len(rule.ResourceNames) > 0 && written.get("resourceNames").node == nil
	for _, key := range ruleFields {
		if (len(*was[key]) == 0) != (len(*now[key]) == 0) && (key != "resourceNames" || !addsNames) {
			return false
		}
	}
	for _, key := range ruleFields {
		if len(*was[key]) > 0 {
			e.editList(written.get(key), *now[key], layout)
		}
	}
	if addsNames {
		holder, index := written.find("resources")
		names := layout.list(rule.ResourceNames)
		text := layout.key("resourceNames").literal + ":"
		if holder.flow {
			text += " " + layout.writeIn(e.text, holder.node, names)
		} else {
			text += layout.afterKey(names)
		}
		changes := make([]entryChange, len(holder.entries))
		changes[index].add = []string{text}
		e.rearrange(holder, changes)
	}
	return true
}

// editList puts new values where the first one that goes stood, which is mostly a wildcard.
func (e *editor) editList(list place, values []string, layout style) {
	old := list.texts()
	changes := make([]entryChange, len(old))
	target, isOld, isNew := len(old)-1, lists.SetOf(old), lists.SetOf(values)
	for i, value := range slices.Backward(old) {
		if !isNew[value] {
			changes[i].drop, target = true, i
		}
	}
	for _, value := range values {
		if !isOld[value] {
			changes[target].add = append(changes[target].add, layout.likeList(list).scalar(value).literal)
		}
	}
	e.rearrange(list, changes)
}

func (e *editor) removeSubjects(o object, change narrow.BindingChange) {
	subjects := o.get("subjects")
	var changes []entryChange
	isRemoved := lists.SetOf(change.Remove)
	for _, item := range subjects.items() {
		changes = append(changes, entryChange{drop: isRemoved[readSubject(item, change.Binding.Namespace)]})
	}
	e.rearrange(subjects, changes)
}

// writeAdditions writes new roles and their bindings to stand beside the binding that they come from.
func (e *editor) writeAdditions(origin object, additions []narrow.Addition) []string {
	layout := e.styleOf(origin)
	if model := e.modelRule(origin, additions[0].OriginRole); model.node != nil {
		layout = layout.likeRule(e.text, model)
	}
	var texts []string
	for _, n := range layout.additions(origin, additions) {
		switch {
		case origin.list.node != nil:
			texts = append(texts, layout.writeIn(e.text, origin.list.node, n))
		case layout.isJSON:
			texts = append(texts, layout.writeIn(e.text, origin.node, n))
		default:
			texts = append(texts, layout.write(n))
		}
	}
	return texts
}

// additions name no namespace where the origin names none, so that both go where they are applied.
func (s style) additions(origin object, additions []narrow.Addition) []*node {
	namespace, implied, impliedSubjects := additions[0].Origin.Namespace, "", map[rbac.Subject]string{}
	if origin.writtenNamespace() == "" {
		implied = namespace
	}
	for _, item := range origin.get("subjects").items() {
		if item.get("namespace").text() == "" {
			impliedSubjects[readSubject(item, namespace)] = namespace
		}
	}
	var nodes []*node
	for _, addition := range additions {
		nodes = append(nodes, s.role(addition.Role, implied), s.binding(addition.Binding, implied, impliedSubjects[addition.Subject]))
	}
	return nodes
}

// modelKey names a role, or with anyRole the first one, among the documents of one syntax.
type modelKey struct {
	role            identity
	anyRole, isJSON bool
}

// modelRule returns the first rule of the role, or else of any role in the text.
func (e *editor) modelRule(origin object, role *snapshot.Role) place {
	if e.models == nil {
		e.models = map[modelKey]place{}
		for _, o := range e.objects {
			if rules, first := o.get("rules"), (modelKey{anyRole: true, isJSON: o.document.isJSON}); rules.node != nil && len(rules.entries) > 0 {
				model := rules.enter(rules.entries[0].value)
				e.models[modelKey{role: o.identity(e.plan.namespace), isJSON: o.document.isJSON}] = model
				e.models[first] = cmp.Or(e.models[first], model)
			}
		}
	}
	isJSON := origin.document.isJSON
	return cmp.Or(e.models[modelKey{role: identityOf(&role.Meta), isJSON: isJSON}], e.models[modelKey{anyRole: true, isJSON: isJSON}])
}

// rearrangeRoot drops an object that is in no List, and adds others after it. A file of JSON cannot
// take separators, and stays one value if it was one.
func (e *editor) rearrangeRoot(d *document, root *node, outcome entryChange, isJSONFile bool) {
	if outcome.drop {
		e.dropped = append(e.dropped, root.span)
	}
	switch {
	case !outcome.drop && len(outcome.add) == 0:
	case isJSONFile && len(d.roots) == 1:
		e.insert(root.start, `{"apiVersion": "v1", "kind": "List", "items": [`+"\n")
		e.addAfterJSON(root, outcome, ",\n")
		e.insert(root.end, "\n]}")
	case isJSONFile:
		e.addAfterJSON(root, outcome, "\n")
	case !outcome.drop:
		e.insert(d.end, "---\n"+strings.Join(outcome.add, "\n---\n")+"\n")
	case len(outcome.add) > 0 && column(e.text, root.start) == 0:
		e.replace(e.wholeLines(root.span), strings.Join(outcome.add, "\n---\n")+"\n")
	default:
		e.dropRoot(d, root)
		e.rearrangeRoot(d, root, entryChange{add: outcome.add}, false)
	}
}

func (e *editor) addAfterJSON(root *node, outcome entryChange, separator string) {
	text := strings.Join(outcome.add, separator)
	if outcome.drop {
		e.replace(root.span, text)
	} else {
		e.insert(root.end, separator+text)
	}
}

// dropRoot takes the document's separator too, unless comments stay behind.
func (e *editor) dropRoot(d *document, root *node) {
	gone := root.span
	if startsLine(e.text, root.start) {
		gone = e.wholeLines(gone)
	}
	if rest := e.text[d.content:max(gone.start, d.content)] + e.text[gone.end:d.end]; strings.Trim(rest, whitespace) == "" {
		gone = d.span
	}
	e.replace(gone, "")
}
