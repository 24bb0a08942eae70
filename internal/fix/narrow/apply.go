package narrow

import (
	"slices"

	"leastwise/internal/lists"
	"leastwise/internal/snapshot"
)

// Apply carries the plan out on what Snapshot.Input returns, to look at its effect without editing any text.
func (p *Plan) Apply(objects *snapshot.Objects) {
	roles, bindings := map[snapshot.Ref]RoleChange{}, map[snapshot.Ref]BindingChange{}
	for _, change := range p.Roles {
		roles[change.Role.Ref()] = change
	}
	for _, change := range p.Bindings {
		bindings[change.Binding.Ref()] = change
	}
	objects.Roles = slices.DeleteFunc(objects.Roles, func(role *snapshot.Role) bool {
		change, changed := roles[role.Ref()]
		if changed {
			// A role that is not Live makes the others aggregate again.
			role.Rules, role.Live = nil, false
			for _, rule := range slices.Concat(change.Rules...) {
				role.Rules = append(role.Rules, snapshot.Rule{Rule: rule})
			}
		}
		return change.Delete
	})
	objects.Bindings = slices.DeleteFunc(objects.Bindings, func(binding *snapshot.Binding) bool {
		change := bindings[binding.Ref()]
		binding.Subjects = lists.Filter(binding.Subjects, func(bound snapshot.BoundSubject) bool { return !slices.Contains(change.Remove, bound.Subject) })
		return change.Delete
	})
	for _, added := range p.Added {
		objects.Roles, objects.Bindings = append(objects.Roles, added.Role), append(objects.Bindings, new(*added.Binding))
	}
}
