package snapshot

import (
	"bytes"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// This file tells Kubernetes' own policy from what was added, on a server that is newer than the
// recordings. Anyone who writes roles can forge the signs that it goes by, so it never applies to
// files or to a recorded version, and a gap names all that it accepts.

// AnnotationEditedBy is Leastwise's own. It names the program that last wrote the rules or subjects
// of a role or binding with the label of Kubernetes' defaults, if that is not Kubernetes itself.
const AnnotationEditedBy = "leastwise/edited-by"

func hasDefaultsLabel(labels map[string]string) bool {
	return labels["kubernetes.io/bootstrapping"] == "rbac-defaults"
}

// NoteEditor sets AnnotationEditedBy from the managedFields of an object of a live cluster.
func NoteEditor(object metav1.Object) {
	if !hasDefaultsLabel(object.GetLabels()) {
		return
	}
	for _, entry := range object.GetManagedFields() {
		if entry.Manager == "kube-apiserver" || entry.Manager == "clusterrole-aggregation-controller" || entry.FieldsV1 == nil {
			continue
		}
		owned, _ := entry.FieldsV1.MarshalJSON()
		if bytes.Contains(owned, []byte(`"f:rules"`)) || bytes.Contains(owned, []byte(`"f:subjects"`)) {
			annotations := object.GetAnnotations()
			if annotations == nil {
				annotations = map[string]string{}
			}
			annotations[AnnotationEditedBy] = entry.Manager
			object.SetAnnotations(annotations)
		}
	}
}

// mayBeUntouchedDefault reports whether an object looks as the API server would have left it.
func mayBeUntouchedDefault(m *Meta) bool {
	_, edited := m.Annotations[AnnotationEditedBy]
	ownPlace := m.Namespace == "" || m.Namespace == SystemNamespace || m.Namespace == "kube-public"
	return m.Live && hasDefaultsLabel(m.Labels) && !edited && ownPlace && (m.BuiltIn || strings.HasPrefix(m.Name, "system:"))
}

// markNewerDefaults runs after the recorded defaults are marked, and before aggregation.
func (s *Snapshot) markNewerDefaults() {
	if s.Version <= NewestVersion {
		return
	}
	var accepted []string
	for _, role := range s.Roles {
		if mayBeUntouchedDefault(&role.Meta) && markNewerRules(role) {
			accepted = append(accepted, role.Title())
		}
	}
	for _, binding := range s.Bindings {
		if mayBeUntouchedDefault(&binding.Meta) && s.markNewerSubjects(binding) {
			accepted = append(accepted, binding.Title())
		}
	}
	if len(accepted) > 0 {
		s.Gaps = append(s.Gaps, diag.GapNewerDefaults.New(diag.Position{},
			"Leastwise takes what is new since %s in these objects to be part of Kubernetes %s, and cannot tell whether someone added to it: %s",
			NewestVersion, s.Version, strings.Join(accepted, ", ")))
	}
}

// unlikelyAdditions are what a new version is not expected to give to a role that it already had.
var unlikelyAdditions = func() rbac.Set {
	var permissions []rbac.Permission
	for _, rule := range []rbac.Rule{
		{Verbs: rbac.StandardVerbs, APIGroups: []string{""}, Resources: []string{"secrets", "serviceaccounts/token", "pods/exec", "pods/attach", "nodes/proxy"}},
		{Verbs: []string{"create"}, APIGroups: []string{"", "apps", "batch"}, Resources: []string{"pods", "deployments", "daemonsets", "statefulsets", "jobs", "cronjobs"}},
		{Verbs: []string{"create", "update", "patch", "bind", "escalate"}, APIGroups: []string{rbac.APIGroup}, Resources: []string{rbac.Wildcard}},
		{Verbs: []string{"impersonate"}, APIGroups: []string{rbac.Wildcard}, Resources: []string{rbac.Wildcard}},
	} {
		permissions = append(permissions, rule.Permissions(rbac.ClusterWide)...)
	}
	return rbac.NewSet(permissions...)
}()

// markNewerRules reports whether it took any rule that no recording has to be a default.
func markNewerRules(role *Role) (marked bool) {
	recorded, wasRecorded := defaultsFor(NewestVersion).grants[role.Ref()]
	role.BuiltIn = true
	// What a cluster stores in an aggregating role is judged in the role that it came from.
	if len(role.Aggregation) > 0 {
		return false
	}
	for i := range role.Rules {
		rule := &role.Rules[i]
		added := rbac.NewSet(rule.Permissions(rbac.ClusterWide)...).Difference(recorded)
		unlikely := added.Contains(rbac.AllResources) || wasRecorded && slices.ContainsFunc(added.Slice(), func(p rbac.Permission) bool {
			readsAlready := slices.Contains(rbac.ReadVerbs, p.Verb) && recorded.Contains(p.WithVerb("list"))
			return unlikelyAdditions.Overlaps(p) && !readsAlready
		})
		if !rule.Default && !unlikely {
			rule.Default, marked = true, true
		}
	}
	return marked
}

// markNewerSubjects accepts a new binding only to a new default role, as each new controller has
// one. A recorded binding may gain only a controller's account, and only within a namespace.
func (s *Snapshot) markNewerSubjects(binding *Binding) (marked bool) {
	role := s.RoleOf(binding)
	if role == nil || !hasDefaultsLabel(role.Labels) {
		return false
	}
	_, wasRecorded := defaultsFor(NewestVersion).grants[role.Ref()]
	for i, bound := range binding.Subjects {
		subject := bound.Subject
		isController := subject.Namespace == SystemNamespace && strings.HasSuffix(subject.Name, "-controller")
		if !bound.Default && (!wasRecorded && isOwnSubject(subject, role) || binding.BuiltIn && binding.Namespace != "" && isController) {
			binding.Subjects[i].Default, marked = true, true
		}
	}
	binding.BuiltIn = binding.BuiltIn || marked
	return marked
}

// isOwnSubject reports whether Kubernetes would bind the subject to one of its roles.
func isOwnSubject(subject rbac.Subject, role *Role) bool {
	switch {
	case subject.Kind == rbac.KindServiceAccount:
		return subject.Namespace == SystemNamespace && strings.HasSuffix(role.Name, ":"+subject.Name)
	case subject.IsEveryone():
		// Everyone gets only to read public facts.
		return !slices.ContainsFunc(role.Rules, func(rule Rule) bool {
			return slices.ContainsFunc(rule.Permissions(rbac.ClusterWide), func(p rbac.Permission) bool {
				return !slices.Contains(rbac.ReadVerbs, p.Verb) || unlikelyAdditions.Overlaps(p)
			})
		})
	default:
		return slices.ContainsFunc(defaultsFor(NewestVersion).Bindings, func(b RecordedBinding) bool { return slices.Contains(b.Subjects, subject) }) ||
			subject == rbac.Group(rbac.GroupNodes)
	}
}
