package snapshot

import (
	"cmp"
	"reflect"
	"slices"
)

// This file holds values that may be passwords. They stay in memory: no snapshot file stores them,
// and none is kept of a cluster.

// MaxSettingBytes is the length up to which the value of a variable is kept.
const MaxSettingBytes = 1 << 10

// Environment is a container's envFrom and env, in their order. Containers may share one.
type Environment struct {
	Sources   []VariableSource
	Variables []Variable
}

// VariableSource is an entry of envFrom.
type VariableSource struct {
	Prefix string
	// ConfigMap is "" for any other source, such as a Secret.
	ConfigMap string
}

// ValueOrigin says where a variable gets its value.
type ValueOrigin uint8

// The origins.
const (
	// FromUnknown is a Secret, a file, a resource limit or a value that is too long to keep.
	FromUnknown ValueOrigin = iota
	FromLiteral
	FromField
	FromConfigMap
)

// Variable is an entry of env, or of a ConfigMap's data.
type Variable struct {
	Name string
	// Text is the literal value, the path of the pod's field, or the key in the ConfigMap.
	Text      string
	ConfigMap string
	From      ValueOrigin
	Optional  bool
}

// Settings is the data of a ConfigMap that supplies variables. It has every key.
type Settings struct {
	Ref
	Data []Variable
}

// SettingsOf returns a ConfigMap's data, unless the files lack it or define it in several ways.
func (s *Snapshot) SettingsOf(configMap Ref) (data []Variable, known bool) {
	i, known := slices.BinarySearchFunc(s.Settings, configMap, func(settings Settings, ref Ref) int { return settings.Compare(ref) })
	if !known {
		return nil, false
	}
	return s.Settings[i].Data, true
}

// ForgetEnvironments drops the environments of the workload's containers. It leaves the earlier
// template as it was, since other workloads may share it.
func (w *Workload) ForgetEnvironments() {
	if !slices.ContainsFunc(w.Pod.Containers, func(c Container) bool { return c.Environment != nil }) {
		return
	}
	w.Pod.PodTemplate = new(*w.Pod.PodTemplate)
	w.Pod.Containers = slices.Clone(w.Pod.Containers)
	for i := range w.Pod.Containers {
		w.Pod.Containers[i].Environment = nil
	}
}

// installSettings leaves out a ConfigMap whose definitions differ. They may be overlays for
// different clusters, and then the last one does not replace the others.
func (s *Snapshot) installSettings(input []Settings, namespace string) {
	disputed := map[Ref]bool{}
	data := map[Ref][]Variable{}
	for _, settings := range input {
		settings.Namespace = cmp.Or(settings.Namespace, namespace)
		if earlier, seen := data[settings.Ref]; !seen {
			data[settings.Ref] = settings.Data
			s.Settings = append(s.Settings, settings)
		} else if !slices.Equal(earlier, settings.Data) {
			disputed[settings.Ref] = true
		}
	}
	s.Settings = slices.DeleteFunc(s.Settings, func(settings Settings) bool { return disputed[settings.Ref] })
	slices.SortFunc(s.Settings, func(a, b Settings) int { return a.Compare(b.Ref) })
}

// forgetDisputedEnvironments does the same for a workload whose definitions have different containers.
func (s *Snapshot) forgetDisputedEnvironments(input []*Workload, namespace string) {
	if len(input) == len(s.Workloads) {
		return
	}
	var placed Workload
	for _, defined := range input {
		if defined.Live {
			continue
		}
		placed.Meta = Meta{Kind: defined.Kind, Namespace: cmp.Or(defined.Namespace, namespace), Name: defined.Name}
		i, _ := slices.BinarySearchFunc(s.Workloads, &placed, compareObjects)
		if kept := s.Workloads[i]; kept != defined && !reflect.DeepEqual(kept.Pod.Containers, defined.Pod.Containers) {
			s.Workloads[i] = new(*kept)
			s.Workloads[i].ForgetEnvironments()
		}
	}
}
