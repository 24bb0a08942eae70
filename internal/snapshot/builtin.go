package snapshot

import (
	"fmt"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
)

// assumes reports whether a default object that the input lacks should be taken to exist.
func (s *Snapshot) assumes(resource, namespace string) bool {
	if namespace == "" && (resource == "roles" || resource == "rolebindings") {
		resource = "cluster" + resource
	}
	return s.Cluster == nil || s.Unlisted(resource, namespace)
}

// addDefaultRoles adds the default roles that the input lacks, and marks what is default in the others.
func (s *Snapshot) addDefaultRoles(builtIn *defaults) {
	var added []*Role
	for i := range builtIn.Roles {
		standard := builtIn.Roles[i].role()
		role := s.Role(standard.Ref())
		switch {
		case role == nil && s.assumes("roles", standard.Namespace):
			added = append(added, standard)
		case role != nil && !role.Live:
			appliedOver(role, standard)
			s.noteRestoredRules(role, builtIn.grants[role.Ref()])
		}
	}
	s.Roles = mergeImplied(s.Roles, added)
	for _, role := range s.Roles {
		role.BuiltIn = s.isRecorded(&role.Meta, func(d *defaults) bool {
			_, recorded := d.grants[role.Ref()]
			return recorded
		})
		role.Rules = slices.Clone(role.Rules)
		for i := range role.Rules {
			rule := &role.Rules[i]
			rule.From = role
			rule.Default = role.Implied || role.BuiltIn && s.inSomeRecording(func(d *defaults) bool {
				return d.grants[role.Ref()].ContainsAll(rbac.NewSet(rule.Permissions(rbac.ClusterWide)...))
			})
		}
		role.Written = role.Rules
	}
}

// isRecorded reports whether an object is a default. One that has the label of a default may be
// another version's.
func (s *Snapshot) isRecorded(m *Meta, has func(*defaults) bool) bool {
	return has(defaultsFor(s.Version)) || hasDefaultsLabel(m.Labels) && s.inSomeRecording(has)
}

// inSomeRecording tries this version's defaults and then the others', because an upgraded cluster
// keeps the defaults of every version that it has run, and a dump does not say its version.
func (s *Snapshot) inSomeRecording(holds func(*defaults) bool) bool {
	if holds(defaultsFor(s.Version)) {
		return true
	}
	for version := NewestVersion; version >= OldestVersion; version-- {
		if holds(defaultsFor(version)) {
			return true
		}
	}
	return false
}

func (s *Snapshot) noteRestoredRules(role *Role, standard rbac.Set) {
	var written []rbac.Permission
	for _, rule := range role.Rules {
		written = append(written, rule.Permissions(rbac.ClusterWide)...)
	}
	held := rbac.NewSet(written...)
	matchesARecording := s.inSomeRecording(func(d *defaults) bool {
		recorded, ok := d.grants[role.Ref()]
		return ok && held.ContainsAll(recorded)
	})
	if !matchesARecording {
		s.noteRestored(&role.Meta, standard.Difference(held).Slice()[0])
	}
}

func (s *Snapshot) noteRestored(changed *Meta, example fmt.Stringer) {
	if changed.Annotations[AnnotationAutoUpdate] == "false" {
		return
	}
	s.Gaps = append(s.Gaps, diag.GapDefaultRestored.New(changed.Position,
		"%s is analysed as written, but when the API server next starts it restores the missing defaults, such as %s", changed.Title(), example))
}

// addDefaultBindings is addDefaultRoles for bindings.
func (s *Snapshot) addDefaultBindings(builtIn *defaults) {
	var added []*Binding
	for i := range builtIn.Bindings {
		standard := builtIn.Bindings[i].binding()
		binding := s.Binding(standard.Ref())
		switch {
		case binding == nil && s.assumes("rolebindings", standard.Namespace):
			added = append(added, standard)
		case binding != nil && !binding.Live:
			for _, bound := range standard.Subjects {
				if !slices.ContainsFunc(binding.Subjects, func(b BoundSubject) bool { return b.Subject == bound.Subject }) {
					s.noteRestored(&binding.Meta, bound.Subject)
					break
				}
			}
		}
	}
	s.Bindings = mergeImplied(s.Bindings, added)
	for _, binding := range s.Bindings {
		binding.BuiltIn = s.isRecorded(&binding.Meta, func(d *defaults) bool { return d.bindings[binding.Ref()] != nil })
		for i, bound := range binding.Subjects {
			binding.Subjects[i].Default = binding.BuiltIn && s.isRecorded(&binding.Meta, func(d *defaults) bool {
				standard := d.bindings[binding.Ref()]
				return standard != nil && standard.Role == binding.RoleRef && slices.Contains(standard.Subjects, bound.Subject)
			})
		}
	}
}

// addImplied adds the namespaces and accounts that a cluster with these objects would have.
func (s *Snapshot) addImplied(builtIn *defaults) {
	known := make(map[string]bool, len(s.Namespaces))
	for _, namespace := range s.Namespaces {
		known[namespace.Name] = true
	}
	var namespaces []*Namespace
	for _, name := range slices.Concat(builtIn.Namespaces, namespacesOf(s.Roles), namespacesOf(s.Bindings), namespacesOf(s.ServiceAccounts),
		namespacesOf(s.Workloads), namespacesOf(s.TokenSecrets), namespacesOf(s.Customs)) {
		if name != "" && !known[name] {
			namespaces = append(namespaces, &Namespace{Meta{Kind: "Namespace", Name: name, Implied: true}})
		}
	}
	s.Namespaces = mergeImplied(s.Namespaces, namespaces)

	var accounts []*ServiceAccount
	imply := func(account rbac.Subject, isBuiltIn bool) {
		accounts = append(accounts, &ServiceAccount{Meta: Meta{
			Kind: "ServiceAccount", Namespace: account.Namespace, Name: account.Name, Implied: true, BuiltIn: isBuiltIn}})
	}
	for _, namespace := range s.Namespaces {
		if account := rbac.ServiceAccount(namespace.Name, DefaultAccount); s.ServiceAccount(account) == nil {
			imply(account, false)
		}
	}
	for _, subject := range s.defaultSubjects(builtIn) {
		if subject.Kind != rbac.KindServiceAccount {
			continue
		}
		if i, ok := search(s.ServiceAccounts, Ref{subject.Namespace, subject.Name}); ok {
			s.ServiceAccounts[i] = new(*s.ServiceAccounts[i])
			s.ServiceAccounts[i].BuiltIn = true
		} else if s.assumes("serviceaccounts", subject.Namespace) {
			imply(subject, true)
		}
	}
	s.ServiceAccounts = mergeImplied(s.ServiceAccounts, accounts)
}

// defaultSubjects returns those that Kubernetes binds, in the recording or on a newer server.
func (s *Snapshot) defaultSubjects(builtIn *defaults) []rbac.Subject {
	var subjects []rbac.Subject
	for _, binding := range builtIn.Bindings {
		subjects = append(subjects, binding.Subjects...)
	}
	for _, binding := range s.Bindings {
		for _, bound := range binding.Subjects {
			if bound.Default && builtIn.bindings[binding.Ref()] == nil {
				subjects = append(subjects, bound.Subject)
			}
		}
	}
	return subjects
}

func namespacesOf[T object](sorted []T) []string {
	var names []string
	for _, o := range sorted {
		if name := o.meta().Namespace; len(names) == 0 || names[len(names)-1] != name {
			names = append(names, name)
		}
	}
	return names
}

// mergeImplied adds objects that a sorted list lacks, each once.
func mergeImplied[T object](defined, implied []T) []T {
	slices.SortFunc(implied, compareObjects)
	return lists.Merge(defined, slices.CompactFunc(implied, func(a, b T) bool { return compareObjects(a, b) == 0 }), compareObjects)
}

// IsGeneral reports whether the role is one that Kubernetes offers for any person. Whoever binds it has not chosen each of its rules.
func (r *Role) IsGeneral() bool {
	return r.Namespace == "" && (r.Name == "cluster-admin" || slices.Contains(UserFacingRoles(), r.Name))
}
