package snapshot

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"sync"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// installWorkloads does for workloads what install does for the rest. They are most of a cluster's objects,
// so it works in the background until finish is called.
func (s *Snapshot) installWorkloads(input []*Workload, namespace string) (finish func()) {
	var apart Snapshot
	var installing sync.WaitGroup
	installing.Go(func() {
		apart.Workloads = installKind(&apart, input, func(*Meta) string { return namespace })
		apart.forgetDisputedEnvironments(input, namespace)
	})
	return func() {
		installing.Wait()
		s.Workloads, s.Gaps, s.Warnings = apart.Workloads, append(s.Gaps, apart.Gaps...), append(s.Warnings, apart.Warnings...)
	}
}

// install gives every object but the workloads its namespace and keeps one definition of each.
func (s *Snapshot) install(input *Objects, namespace string) {
	always := func(*Meta) string { return namespace }
	never := func(*Meta) string { return "" }
	unlessClusterKind := func(m *Meta) string {
		if m.Kind == KindClusterRole || m.Kind == KindClusterRoleBinding ||
			slices.ContainsFunc(CustomKinds, func(kind CustomKind) bool { return kind.Kind == m.Kind && !kind.Namespaced }) {
			return ""
		}
		return namespace
	}
	s.Roles = installKind(s, input.Roles, unlessClusterKind)
	s.Bindings = installKind(s, input.Bindings, unlessClusterKind)
	s.ServiceAccounts = installKind(s, input.ServiceAccounts, always)
	s.Namespaces = installKind(s, input.Namespaces, never)
	s.Nodes = installKind(s, input.Nodes, never)
	s.TokenSecrets = installKind(s, input.TokenSecrets, always)
	s.ConfigMaps = installKind(s, input.ConfigMaps, always)
	s.PersistentVolumes = installKind(s, input.PersistentVolumes, never)
	s.NodeObjects = installKind(s, input.NodeObjects, func(m *Meta) string {
		if m.Kind == "PodCertificateRequest" {
			return namespace
		}
		return ""
	})
	s.Customs = installKind(s, input.Customs, unlessClusterKind)
	s.installSettings(input.Settings, namespace)
	for _, secret := range input.OtherSecrets {
		s.OtherSecrets = append(s.OtherSecrets, Ref{cmp.Or(secret.Namespace, namespace), secret.Name})
	}
	slices.SortFunc(s.OtherSecrets, Ref.Compare)
	s.OtherSecrets = slices.Compact(s.OtherSecrets)

	// The later steps change roles and bindings, so those must be this Snapshot's own.
	for i, role := range s.Roles {
		s.Roles[i] = new(*role)
	}
	for i, binding := range s.Bindings {
		s.Bindings[i] = new(*binding)
	}
	s.placeInstalledAccounts(namespace)
}

// installKind takes the namespace for objects that name none, or "" for a cluster-scoped kind,
// whose namespace the server ignores.
func installKind[V any, T interface {
	*V
	object
}](s *Snapshot, objects []T, fallback func(*Meta) string) []T {
	placed := slices.Clone(objects)
	for i, o := range placed {
		if namespace := fallback(o.meta()); (namespace == "") != (o.meta().Namespace == "") {
			placed[i] = new(*o)
			placed[i].meta().Namespace = namespace
		}
	}
	slices.SortStableFunc(placed, compareObjects)
	kept := placed[:0]
	for _, o := range placed {
		last := len(kept) - 1
		if last < 0 || compareObjects(kept[last], o) != 0 {
			kept = append(kept, o)
			continue
		}
		if kept[last].meta().Live && !o.meta().Live {
			kept[last] = appliedOver(T(new(*o)), kept[last])
			continue
		}
		if s.redefines(kept[last], o) {
			kept[last] = o
		}
	}
	return kept
}

// redefines reports a second definition, and whether it counts. Of two alike, the first by
// position does, so that the order of the files changes nothing.
func (s *Snapshot) redefines(earlier, later object) bool {
	first, second := earlier.meta(), later.meta()
	if first.Live {
		return true
	}
	if second.Live {
		return false
	}
	same, isInstalled := sameDefinition(earlier, later), first.Installer != nil || second.Installer != nil
	if isInstalled && (same || !IsRBACKind(second.Kind)) {
		return second.Installer != nil
	}
	if isInstalled {
		s.Gaps = append(s.Gaps, diag.GapConflict.New(second.Place(),
			"%s is also defined, differently, at %s; only this definition was read", second.Title(), first.Place()))
		return true
	}
	if !same {
		s.Warnings = append(s.Warnings, diag.Warnf(second.Position,
			"%s is defined twice, differently; this definition replaces the one at %s", second.Title(), first.Position))
		return true
	}
	swapped := second.Position.Compare(first.Position) < 0
	if swapped {
		first, second = second, first
	}
	// Each app of a Flux repository may define the source that they share.
	if custom, isCustom := later.(*Custom); !isCustom || custom.Group != FluxSourceGroup {
		s.Warnings = append(s.Warnings, diag.Warnf(second.Position, "%s is defined twice, here and at %s", second.Title(), first.Position))
	}
	return swapped
}

func sameDefinition(a, b object) bool {
	return reflect.DeepEqual(withoutPositions(a), withoutPositions(b))
}

func withoutPositions(o object) object {
	value := reflect.New(reflect.TypeOf(o).Elem())
	value.Elem().Set(reflect.ValueOf(o).Elem())
	bare, _ := value.Interface().(object)
	bare.meta().Position, bare.meta().Installer, bare.meta().Shaped = diag.Position{}, nil, false
	switch bare := bare.(type) {
	case *Role:
		bare.Rules = slices.Clone(bare.Rules)
		for i := range bare.Rules {
			bare.Rules[i].Position = diag.Position{}
		}
	case *Binding:
		bare.Subjects = slices.Clone(bare.Subjects)
		for i := range bare.Subjects {
			bare.Subjects[i].Position = diag.Position{}
		}
	}
	return bare
}

// appliedOver gives applied what kubectl apply would leave of the existing object: the labels,
// annotations and aggregation rule that it does not mention.
func appliedOver[T object](applied, existing T) T {
	merge := func(base, over map[string]string) map[string]string {
		if len(base) == 0 {
			return over
		}
		merged := maps.Clone(base)
		maps.Copy(merged, over)
		return merged
	}
	meta := applied.meta()
	meta.Labels = merge(existing.meta().Labels, meta.Labels)
	meta.Annotations = merge(existing.meta().Annotations, meta.Annotations)
	if role, ok := any(applied).(*Role); ok && role.Aggregation == nil {
		if old, ok := any(existing).(*Role); ok {
			role.Aggregation = old.Aggregation
		}
	}
	return applied
}

// placeInstalledAccounts gives a namespace to the accounts that are installed together with their bindings.
func (s *Snapshot) placeInstalledAccounts(namespace string) {
	for _, binding := range s.Bindings {
		if binding.InstallsAccount && binding.Subjects[0].Subject.Namespace == "" {
			binding.Subjects = slices.Clone(binding.Subjects)
			binding.Subjects[0].Subject.Namespace = namespace
		}
	}
}

// resolveSubjects puts accounts that name no namespace in their RoleBinding's.
func (s *Snapshot) resolveSubjects() {
	for _, binding := range s.Bindings {
		subjects := make([]BoundSubject, 0, len(binding.Subjects))
		for _, bound := range binding.Subjects {
			if bound.Subject.Kind == rbac.KindServiceAccount && bound.Subject.Namespace == "" {
				if binding.Namespace == "" {
					s.Warnings = append(s.Warnings, diag.Warnf(bound.Position,
						"%s names the service account %q without a namespace, which the API server refuses; that subject gets no permissions",
						binding.Title(), bound.Subject.Name))
					continue
				}
				bound.Subject.Namespace = binding.Namespace
			}
			subjects = append(subjects, bound)
		}
		binding.Subjects = subjects
	}
}

// suggestInstallNamespace notices bindings that expect the input's namespace-less accounts somewhere.
func (s *Snapshot) suggestInstallNamespace(input *Objects) {
	unplaced := map[string]bool{}
	for _, account := range input.ServiceAccounts {
		if account.Namespace == "" {
			unplaced[account.Name] = true
		}
	}
	if len(unplaced) == 0 {
		return
	}
	votes, best := map[string]int{}, BoundSubject{}
	for _, binding := range s.Bindings {
		for _, bound := range binding.Subjects {
			subject := bound.Subject
			if subject.Kind != rbac.KindServiceAccount || !unplaced[subject.Name] || s.ServiceAccount(subject) != nil {
				continue
			}
			votes[subject.Namespace]++
			if votes[subject.Namespace] > votes[best.Subject.Namespace] {
				best = bound
			}
		}
	}
	if namespace := best.Subject.Namespace; namespace != "" {
		s.Warnings = append(s.Warnings, diag.Warnf(best.Position,
			"objects that have no namespace were put in \"default\", but bindings expect them in %q; try --install-namespace %s",
			namespace, namespace))
	}
}
