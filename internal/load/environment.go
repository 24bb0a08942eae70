package load

import (
	"slices"
	"strings"

	"leastwise/internal/load/tree"
	"leastwise/internal/snapshot"
)

// copiesTemplate reports whether a kind's pods get their containers as the object has them. Other
// controllers, such as Prometheus' operator, add arguments and variables of their own.
func copiesTemplate(kind groupKind) bool {
	switch kind.group {
	case "", "apps", "batch", "extensions", "apps.kruise.io", "apps.openshift.io":
		return true
	default:
		return kind == groupKind{"argoproj.io", "Rollout"} || kind == groupKind{"keda.sh", "ScaledJob"}
	}
}

// environmentReader lets neighbours share equal environments, as the pods of one program can.
type environmentReader struct {
	recent [4]*snapshot.Environment
	// oldest is the place in recent to use next, and spare is room for the environment being read.
	oldest int
	spare  snapshot.Environment
}

// read returns nil for a container that does not show all of how it is launched.
func (r *environmentReader) read(container tree.Value) *snapshot.Environment {
	env, envFrom := container.Get("env"), container.Get("envFrom")
	if container.Get("partial").IsTrue() || !isListOf(env, isMap) || !isListOf(envFrom, isMap) ||
		!isListOf(container.Get("command"), isScalar) || !isListOf(container.Get("args"), isScalar) {
		return nil
	}
	e := &r.spare
	e.Sources, e.Variables = e.Sources[:0], e.Variables[:0]
	for source := range envFrom.Items() {
		e.Sources = append(e.Sources, snapshot.VariableSource{Prefix: source.Get("prefix").Text(), ConfigMap: source.Get("configMapRef", "name").Text()})
	}
	for entry := range env.Items() {
		e.Variables = append(e.Variables, variable(entry))
	}
	return r.share(e)
}

func (r *environmentReader) share(e *snapshot.Environment) *snapshot.Environment {
	for _, other := range r.recent {
		if other != nil && slices.Equal(other.Sources, e.Sources) && slices.Equal(other.Variables, e.Variables) {
			return other
		}
	}
	// Unlike slices.Clone, append makes every empty list nil, so that equal definitions compare as equal.
	kept := &snapshot.Environment{Sources: append([]snapshot.VariableSource(nil), e.Sources...), Variables: append([]snapshot.Variable(nil), e.Variables...)}
	r.recent[r.oldest], r.oldest = kept, (r.oldest+1)%len(r.recent)
	return kept
}

func variable(entry tree.Value) snapshot.Variable {
	name, value, from := entry.Get("name").Text(), entry.Get("value"), entry.Get("valueFrom")
	if from.Kind() == tree.Null {
		return literal(name, value)
	}
	v := snapshot.Variable{Name: name}
	for _, source := range from.Fields() {
		v.Optional = v.Optional || source.Get("optional").IsTrue()
	}
	switch field, key := from.Get("fieldRef"), from.Get("configMapKeyRef"); {
	case !value.Is(""): // The API server refuses a value beside a source.
	case isMap(field):
		v.From, v.Text = snapshot.FromField, field.Get("fieldPath").Text()
	case isMap(key):
		v.From, v.Text, v.ConfigMap = snapshot.FromConfigMap, key.Get("key").Text(), key.Get("name").Text()
	}
	return v
}

func literal(name string, value tree.Value) snapshot.Variable {
	if !isScalar(value) || value.Size() > snapshot.MaxSettingBytes {
		return snapshot.Variable{Name: name}
	}
	return snapshot.Variable{Name: name, From: snapshot.FromLiteral, Text: value.Text()}
}

// settings keeps a ConfigMap's data until it is known whether a container refers to it. The kubelet
// makes no variables of binaryData.
func (d *decoder) settings(o object) {
	data := o.Get("data")
	if data.Kind() != tree.Null && !isMap(data) {
		return
	}
	settings := snapshot.Settings{Ref: snapshot.Ref{Namespace: d.namespaceOf(o), Name: o.metadata.Get("name").Text()}}
	for key, value := range data.Fields() {
		settings.Data = append(settings.Data, literal(key.Text(), value))
	}
	d.Settings = append(d.Settings, settings)
}

// dropUnusedSettings goes by name alone, because objects have not got their namespaces yet.
func dropUnusedSettings(o *snapshot.Objects) {
	if len(o.Settings) == 0 {
		return
	}
	used := map[string]bool{}
	for _, w := range o.Workloads {
		for _, c := range w.Pod.Containers {
			if c.Environment == nil {
				continue
			}
			for _, source := range c.Environment.Sources {
				used[source.ConfigMap] = true
			}
			for _, v := range c.Environment.Variables {
				used[v.ConfigMap] = true
			}
		}
	}
	o.Settings = slices.DeleteFunc(o.Settings, func(s snapshot.Settings) bool { return s.Name == "" || !used[s.Name] })
}

// forgetEnvironments is for the objects of a cluster, whose values are not kept, and for those of a
// snapshot file, which look whole but lack arguments, variables and keys.
func forgetEnvironments(o *snapshot.Objects) {
	o.Settings = nil
	for _, w := range o.Workloads {
		w.ForgetEnvironments()
	}
}

func isMap(v tree.Value) bool    { return v.Kind() == tree.Map }
func isScalar(v tree.Value) bool { return v.Kind() < tree.List }

// isListOf accepts an absent list too.
func isListOf(v tree.Value, accepts func(tree.Value) bool) bool {
	for item := range v.Items() {
		if !accepts(item) {
			return false
		}
	}
	return v.Kind() == tree.List || v.Kind() == tree.Null
}

func hookWords(container tree.Value) []string {
	var words []string
	for _, hook := range []tree.Value{container.Get("livenessProbe"), container.Get("readinessProbe"), container.Get("startupProbe"),
		container.Get("lifecycle", "postStart"), container.Get("lifecycle", "preStop")} {
		words = append(words, strings.Fields(strings.Join(hook.Get("exec", "command").Strings(), " "))...)
	}
	return words
}
