package narrow

import (
	"cmp"
	"maps"
	"strconv"
	"strings"

	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// maxNameLength leaves room for a counter within the 253 characters that tools expect of a name.
const maxNameLength = 240

// narrowedSuffix sets a new object apart from one that it replaces.
const narrowedSuffix = "-narrowed"

type objectName struct {
	kind string
	ref  snapshot.Ref
}

// add plans a role with these rules, bound to sb's subject in the namespace, or cluster-wide for "".
func (p *planner) add(sb *subjectBinding, namespace string, rules []rbac.Rule) {
	role := &snapshot.Role{Meta: snapshot.Meta{Kind: snapshot.KindClusterRole, Namespace: namespace}}
	binding := &snapshot.Binding{Meta: snapshot.Meta{Kind: snapshot.KindClusterRoleBinding, Namespace: namespace}}
	if namespace != "" {
		role.Kind, binding.Kind = snapshot.KindRole, snapshot.KindRoleBinding
	}
	added := map[string]bool{}
	for _, rule := range rules {
		if namespace != "" {
			rule.NonResourceURLs = nil
		}
		if key := rule.Key(); !added[key] && len(rule.Permissions(rbac.InNamespace(namespace))) > 0 {
			role.Rules, added[key] = append(role.Rules, snapshot.Rule{Rule: rule}), true
		}
	}
	if len(role.Rules) == 0 {
		return
	}
	role.Written = role.Rules

	role.Name = p.freeName(&role.Meta, p.roleNames(sb, namespace))
	bindingNames := []string{role.Name}
	if role.Name == sb.role.Name {
		bindingNames = []string{sb.binding.Name, role.Name, role.Name + narrowedSuffix}
	}
	binding.Name = p.freeName(&binding.Meta, bindingNames)
	binding.RoleRef = snapshot.RoleRef{Kind: role.Kind, Name: role.Name}
	binding.Subjects = []snapshot.BoundSubject{{Subject: sb.subject}}

	binding.Labels, role.Labels = p.inheritedLabels(&sb.binding.Meta, binding.Kind), p.inheritedLabels(&sb.role.Meta, role.Kind)
	if sb.role.BuiltIn {
		role.Labels = p.inheritedLabels(&sb.binding.Meta, role.Kind)
	}
	p.plan.Added = append(p.plan.Added, Addition{Subject: sb.subject, Role: role, Binding: binding, Origin: sb.binding, OriginRole: sb.role})
}

// roleNames proposes names for a new role, best first.
func (p *planner) roleNames(sb *subjectBinding, namespace string) []string {
	subject := slug(sb.subject.Name)
	if sb.role.BuiltIn {
		// A name such as "controller" may be another install's, so one for the whole cluster says whose it is.
		if home := sb.subject.Namespace; home != "" && home != namespace && !strings.HasPrefix(subject, home) {
			subject = home + "-" + subject
		}
		return []string{subject}
	}
	if !p.isBoundOnlyTo(sb.role, sb.subject) {
		return []string{sb.role.Name + "-" + subject}
	}
	return []string{sb.role.Name, sb.role.Name + narrowedSuffix}
}

// freeName takes the first candidate that no object of the kind has, or numbers the last. The name
// of an object that the plan deletes is not free, since the two would be applied over each other.
func (p *planner) freeName(object *snapshot.Meta, candidates []string) string {
	for i := 0; ; i++ {
		name := candidates[min(i, len(candidates)-1)]
		name = strings.ToValidUTF8(name[:min(len(name), maxNameLength)], "")
		if extra := i - len(candidates); extra >= 0 {
			name += "-" + strconv.Itoa(extra+2)
		}
		if key := (objectName{object.Kind, snapshot.Ref{Namespace: object.Namespace, Name: name}}); !p.taken[key] && !p.exists(key) {
			p.taken[key] = true
			return name
		}
	}
}

// exists also counts a role that is only referred to, because a new role of that name would activate those bindings.
func (p *planner) exists(name objectName) bool {
	if name.kind == snapshot.KindRoleBinding || name.kind == snapshot.KindClusterRoleBinding {
		return p.snapshot.Binding(name.ref) != nil
	}
	return p.snapshot.Role(name.ref) != nil || p.missing[name.ref]
}

// slug turns a user name such as "jane@example.com" into part of an object's name.
func slug(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return cmp.Or(strings.Join(words, "-"), "user")
}

// inheritedLabels returns the labels of an object that a new object made from it gets: all but
// the aggregation labels.
func (p *planner) inheritedLabels(from *snapshot.Meta, kind string) map[string]string {
	if from.BuiltIn {
		return nil
	}
	labels := maps.Clone(from.Labels)
	maps.DeleteFunc(labels, func(key, _ string) bool {
		return strings.Contains(key, aggregationHint) || kind == snapshot.KindClusterRole && p.selectorKeys[key]
	})
	return labels
}
