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
	public := map[*Role]bool{}
	for _, binding := range s.Bindings {
		if slices.ContainsFunc(binding.Subjects, func(bound BoundSubject) bool { return isPublic(bound.Subject) }) {
			public[s.RoleOf(binding)] = true
		}
	}
	for _, role := range s.Roles {
		if mayBeUntouchedDefault(&role.Meta) && markNewerRules(role, public[role]) {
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

func isPublic(subject rbac.Subject) bool {
	return subject.IsEveryone() || subject == rbac.Group(rbac.GroupServiceAccounts)
}

// isPublicFact reports whether Kubernetes might give a permission to everyone: to read, or to ask about oneself.
func isPublicFact(p rbac.Permission) bool {
	return (slices.Contains(rbac.ReadVerbs, p.Verb) || p.Verb == "create" && strings.HasPrefix(p.Resource, "selfsubject")) && !unlikelyAdditions.Overlaps(p)
}

func permissionsOf(rules ...rbac.Rule) rbac.Set {
	var permissions []rbac.Permission
	for _, rule := range rules {
		permissions = append(permissions, rule.Permissions(rbac.ClusterWide)...)
	}
	return rbac.NewSet(permissions...)
}

var (
	writeVerbs   = []string{"create", "update", "patch"}
	changeVerbs  = []string{"create", "update", "patch", "delete", "deletecollection"}
	podResources = []string{"pods", "replicationcontrollers", "deployments", "daemonsets", "statefulsets", "replicasets", "jobs", "cronjobs"}

	// unlikelyAdditions are what a new version is not expected to give to a role that it already had.
	unlikelyAdditions = permissionsOf(
		rbac.Rule{Verbs: rbac.StandardVerbs, APIGroups: []string{""},
			Resources: []string{"secrets", "serviceaccounts/token", "pods/exec", "pods/attach", "pods/portforward", "pods/ephemeralcontainers", "nodes/proxy"}},
		rbac.Rule{Verbs: []string{"create"}, APIGroups: []string{"", "apps", "batch"}, Resources: podResources},
		rbac.Rule{Verbs: append([]string{"bind", "escalate"}, changeVerbs...), APIGroups: []string{rbac.APIGroup}, Resources: []string{rbac.Wildcard}},
		rbac.Rule{Verbs: changeVerbs, APIGroups: []string{"admissionregistration.k8s.io"}, Resources: []string{"mutatingwebhookconfigurations",
			"validatingwebhookconfigurations", "mutatingadmissionpolicies", "mutatingadmissionpolicybindings", "validatingadmissionpolicies", "validatingadmissionpolicybindings"}},
		rbac.Rule{Verbs: []string{"approve", "sign"}, APIGroups: []string{"certificates.k8s.io"}, Resources: []string{"signers"}},
		rbac.Rule{Verbs: writeVerbs, APIGroups: []string{"certificates.k8s.io"}, Resources: []string{"certificatesigningrequests/approval"}},
		rbac.Rule{Verbs: []string{"impersonate", "impersonate:serviceaccount", "impersonate:user-info", "impersonate:arbitrary-node"},
			APIGroups: []string{rbac.Wildcard}, Resources: []string{rbac.Wildcard}},
	)
	// unlikelyChanges are expected only in a role that could already change the resource.
	unlikelyChanges = permissionsOf(
		rbac.Rule{Verbs: writeVerbs, APIGroups: []string{"", "apps", "batch"}, Resources: podResources},
		rbac.Rule{Verbs: changeVerbs, APIGroups: []string{""}, Resources: []string{"nodes", "namespaces", "persistentvolumes", "serviceaccounts"}},
		rbac.Rule{Verbs: changeVerbs, APIGroups: []string{"apiextensions.k8s.io", "apiregistration.k8s.io"}, Resources: []string{"customresourcedefinitions", "apiservices"}},
	)
)

func isUnlikely(added rbac.Permission, recorded rbac.Set) bool {
	had := func(verbs ...string) bool {
		return slices.ContainsFunc(verbs, func(verb string) bool { return recorded.Contains(added.WithVerb(verb)) })
	}
	readsAlready := slices.Contains(rbac.ReadVerbs, added.Verb) && had("list")
	return unlikelyAdditions.Overlaps(added) && !readsAlready || unlikelyChanges.Overlaps(added) && !had(writeVerbs...)
}

// markNewerRules reports whether it took any rule that no recording has to be a default. A public
// role is one that is bound to everyone.
func markNewerRules(role *Role, public bool) (marked bool) {
	recorded, wasRecorded := defaultsFor(NewestVersion).grants[role.Ref()]
	role.BuiltIn = true
	// What a cluster stores in an aggregating role is judged in the role that it came from.
	if len(role.Aggregation) > 0 {
		return false
	}
	addsTo := func(name string) bool { return role.Labels[rbac.APIGroup+"/aggregate-to-"+name] == "true" }
	addsToKnown := wasRecorded || addsTo("view") || addsTo("edit") || addsTo("admin")
	for i := range role.Rules {
		rule := &role.Rules[i]
		added := rbac.NewSet(rule.Permissions(rbac.ClusterWide)...).Difference(recorded)
		unlikely := added.Contains(rbac.AllResources) || slices.ContainsFunc(added.Slice(), func(p rbac.Permission) bool {
			return (public || addsTo("view")) && !isPublicFact(p) || addsToKnown && isUnlikely(p, recorded)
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
	case isPublic(subject):
		return !slices.ContainsFunc(role.Rules, func(rule Rule) bool {
			return slices.ContainsFunc(rule.Permissions(rbac.ClusterWide), func(p rbac.Permission) bool { return !isPublicFact(p) })
		})
	default:
		return slices.ContainsFunc(defaultsFor(NewestVersion).Bindings, func(b RecordedBinding) bool { return slices.Contains(b.Subjects, subject) }) ||
			subject == rbac.Group(rbac.GroupNodes)
	}
}
