package load

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/load/tree"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// unwrap reads the objects that an installer or another API turns into plain ones, and reports whether o is one.
func (d *decoder) unwrap(o object) bool {
	kind, isLegacy := o.groupKind(), o.apiVersion == "v1"
	switch {
	case kind == groupKind{olmGroup, "ClusterServiceVersion"}:
		d.clusterServiceVersion(o)
	case kind == groupKind{olmGroup, "OperatorGroup"}:
		d.operatorGroup(o)
		d.custom(o, kind)
	case o.kind == "Template" && (kind.group == "template.openshift.io" || isLegacy):
		d.template(o)
	case snapshot.IsRBACKind(o.kind) && (kind.group == "authorization.openshift.io" || isLegacy && isOpenShiftBinding(o)):
		d.openShiftRBAC(o)
	default:
		return false
	}
	d.count++
	return true
}

func isOpenShiftBinding(o object) bool {
	return o.Get("roleRef").Kind() == tree.Map && o.Get("roleRef", "kind").Is("") || o.Get("userNames").Len()+o.Get("groupNames").Len() > 0
}

// template reads a Template's objects with the values of its parameters. One that is stored in a cluster
// has installed nothing yet.
func (d *decoder) template(o object) {
	if d.isExported(o) {
		return
	}
	var pairs []string
	for parameter := range o.Get("parameters").Items() {
		if name, value := parameter.Get("name").Text(), parameter.Get("value").Text(); value != "" {
			quoted, _ := json.Marshal(value)
			literal := string(quoted)
			if json.Valid([]byte(value)) {
				literal = value
			}
			pairs = append(pairs, `"${{`+name+`}}"`, literal, "${"+name+"}", string(quoted[1:len(quoted)-1]))
		}
	}
	// A parameter with no value must not look like a Helm template's placeholder.
	replacer := strings.NewReplacer(append(pairs, "${{", "${")...)
	outer, roles, bindings := d.stream, len(d.Roles), len(d.Bindings)
	for item := range o.Get("objects").Items() {
		written, err := json.Marshal(item.Any())
		if filled := replacer.Replace(string(written)); err == nil && filled != string(written) {
			d.stream = new(*outer)
			d.stream.Lines = map[int]int{item.Line(): outer.position(item.Line()).Line}
			err = new(tree.Parser).JSON([]byte(filled), item.Line(), func(v tree.Value) error { return d.document(v, objectType{}) })
			d.stream = outer
		} else {
			err = d.document(item, objectType{})
		}
		d.err = cmp.Or(d.err, err)
	}
	d.markDerived(roles, bindings)
}

// markDerived marks the roles and bindings from these indexes on.
func (d *decoder) markDerived(roles, bindings int) {
	for _, role := range d.Roles[roles:] {
		role.Derived = true
	}
	for _, binding := range d.Bindings[bindings:] {
		binding.Derived = true
	}
}

// openShiftRBAC reads OpenShift's own kinds, which its API server stores as Kubernetes' kinds.
func (d *decoder) openShiftRBAC(o object) {
	defer d.markDerived(len(d.Roles), len(d.Bindings))
	d.checkResolved(o)
	switch {
	case o.name() == "":
		d.Gaps = append(d.Gaps, diag.GapNamelessObject.New(d.at(o.Value), "a %s with no name was not read", o.kind))
	case strings.HasSuffix(o.kind, "Binding"):
		d.openShiftBinding(o)
	default:
		role := &snapshot.Role{}
		d.meta(o, &role.Meta)
		d.addRole(role, o.Value)
		for i := range role.Rules {
			// A rule may leave out its groups: all of them if it allows everything, and otherwise the core group.
			if rule := &role.Rules[i].Rule; len(rule.APIGroups) == 0 && len(rule.Resources) > 0 {
				rule.APIGroups = []string{""}
				if slices.Contains(rule.Verbs, "*") && slices.Contains(rule.Resources, "*") {
					rule.APIGroups = []string{"*"}
				}
			}
		}
	}
}

func (d *decoder) openShiftBinding(o object) {
	roleRef := o.Get("roleRef")
	binding := &snapshot.Binding{RoleRef: snapshot.RoleRef{Kind: snapshot.KindClusterRole, Name: roleRef.Get("name").Text()}}
	if o.kind == snapshot.KindRoleBinding && (!roleRef.Get("namespace").Is("") || roleRef.Get("kind").Is(snapshot.KindRole)) {
		binding.RoleRef.Kind = snapshot.KindRole
	}
	d.meta(o, &binding.Meta)
	add := func(subject rbac.Subject, at tree.Value) {
		if subject.Name != "" && !slices.ContainsFunc(binding.Subjects, func(bound snapshot.BoundSubject) bool { return bound.Subject == subject }) {
			binding.Subjects = append(binding.Subjects, snapshot.BoundSubject{Subject: subject, Position: d.at(at)})
		}
	}
	for v := range elements(o.Get("subjects")) {
		add(boundSubject(strings.TrimPrefix(v.Get("kind").Text(), "System"), v), v)
	}
	for v := range o.Get("userNames").Items() {
		add(rbac.FromUsername(v.Text()), v)
	}
	for v := range o.Get("groupNames").Items() {
		add(rbac.Group(v.Text()), v)
	}
	d.Bindings = append(d.Bindings, binding)
}
