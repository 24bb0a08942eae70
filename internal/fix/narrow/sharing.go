package narrow

import (
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/snapshot"
)

// aggregationHint is in the keys of aggregation labels by convention.
const aggregationHint = "aggregate-to"

// roleUsage knows who else depends on a role.
type roleUsage struct {
	bindings map[*snapshot.Role][]*snapshot.Binding
	// aggregatedInto lists the roles that aggregate a role, directly or not.
	aggregatedInto map[*snapshot.Role][]*snapshot.Role
	// selectorKeys are the label keys that some aggregation rule looks at.
	selectorKeys map[string]bool
	// bindable names the roles that some rule allows to be bound by name, which happens at run time.
	bindable map[string]bool
	// missing holds the roles that bindings refer to but that are not defined.
	missing map[snapshot.Ref]bool
}

func newRoleUsage(s *snapshot.Snapshot) roleUsage {
	index := roleUsage{
		bindings: map[*snapshot.Role][]*snapshot.Binding{}, aggregatedInto: map[*snapshot.Role][]*snapshot.Role{},
		selectorKeys: map[string]bool{}, bindable: map[string]bool{}, missing: map[snapshot.Ref]bool{},
	}
	for _, binding := range s.Bindings {
		if role := s.RoleOf(binding); role != nil {
			index.bindings[role] = append(index.bindings[role], binding)
		} else {
			index.missing[binding.RoleKey()] = true
		}
	}
	for _, role := range s.Roles {
		for _, source := range role.Sources {
			index.aggregatedInto[source] = append(index.aggregatedInto[source], role)
		}
		for _, selector := range role.Aggregation {
			for key := range selector.MatchLabels {
				index.selectorKeys[key] = true
			}
			for _, expression := range selector.MatchExpressions {
				index.selectorKeys[expression.Key] = true
			}
		}
		for _, rule := range role.Written {
			if slices.Contains(rule.Verbs, "bind") {
				for _, name := range rule.ResourceNames {
					index.bindable[name] = true
				}
			}
		}
	}
	return index
}

// mayChange reports whether the object is the user's to change.
func (p *planner) mayChange(object *snapshot.Meta) bool {
	return !object.Implied && !object.Derived && (!object.Live || !p.options.FilesOnly)
}

// isPrivate reports whether nobody depends on the role but the subjects being narrowed.
func (p *planner) isPrivate(role *snapshot.Role) bool {
	return p.private.Get(role, func() bool {
		for _, binding := range p.bindings[role] {
			otherSubject := func(bound snapshot.BoundSubject) bool { return !p.narrowed[bound.Subject] || bound.Default }
			if !p.mayChange(&binding.Meta) || slices.ContainsFunc(binding.Subjects, otherSubject) {
				return false
			}
		}
		return p.isEditable(role) && len(p.aggregatedInto[role]) == 0
	})
}

// isEditable reports whether the role is the user's own, with no sign of bindings or aggregation
// rules that the Snapshot cannot show.
func (p *planner) isEditable(role *snapshot.Role) bool {
	if role.BuiltIn || !p.mayChange(&role.Meta) || p.bindable[role.Name] {
		return false
	}
	for _, gap := range p.snapshot.Gaps {
		if mayHideUsers(gap, role) {
			return false
		}
	}
	for key := range role.Labels {
		if role.Namespace == "" && strings.Contains(key, aggregationHint) && !p.selectorKeys[key] {
			return false
		}
	}
	return true
}

// mayHideUsers reports whether what could not be read might bind or aggregate the role.
func mayHideUsers(gap diag.Gap, role *snapshot.Role) bool {
	switch gap.Resource {
	case "":
		return gap.Unreadable || gap.Accepted != ""
	case "rolebindings":
		return role.Namespace == "" || gap.Namespace == "" || gap.Namespace == role.Namespace
	case "clusterrolebindings", "clusterroles":
		return role.Namespace == ""
	default:
		return false
	}
}

// servesOnly reports whether a source's rules reach nobody but through the aggregating role.
func (p *planner) servesOnly(source, aggregate *snapshot.Role) bool {
	return !slices.ContainsFunc(append([]*snapshot.Role{source}, p.aggregatedInto[source]...), func(role *snapshot.Role) bool {
		return role != aggregate && (!slices.Contains(aggregate.Sources, role) || len(p.bindings[role]) > 0 || !p.isEditable(role))
	})
}
