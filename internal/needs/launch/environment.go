package launch

import (
	"regexp"
	"slices"
	"strings"

	"leastwise/internal/snapshot"
)

// variable is what is known of one variable. The zero variable may be absent or have any value.
type variable struct {
	text
	present bool
}

// environment is a container's variables. The zero environment knows nothing.
type environment struct {
	variables map[string]variable
	// unseen are prefixes of names that may be set though they are not among the variables.
	unseen []string
}

func newEnvironment() environment { return environment{variables: map[string]variable{}} }

// injected matches the names that a container may get without asking.
var injected = regexp.MustCompile(strings.Join([]string{
	`^KUBERNETES_|_SERVICE_HOST$|_PORT($|_)`,           // the kubelet's service links
	`^(HOSTNAME|HOME|PATH|TERM|container)$`,            // the runtime
	`^(PWD|OLDPWD|SHLVL|_)$`,                           // a shell
	`^(AWS|AZURE)_|^(?i:(https?|no)_proxy)$`,           // the admission webhooks of clouds
	`^(SSL_CERT_FILE|SSL_CERT_DIR|KO_DATA_PATH|LANG)$`, // common base images
}, "|"))

func (e environment) lookup(name string) variable {
	if v, found := e.variables[name]; found {
		return v
	}
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	if e.variables == nil || injected.MatchString(name) || slices.ContainsFunc(e.unseen, hasPrefix) {
		return variable{}
	}
	return variable{text: exactly("")}
}

func (e *environment) set(name string, value text) {
	if e.variables == nil {
		return
	}
	if n := unexpanded(name); !n.whole {
		e.maySetAny(n.start)
		return
	}
	e.variables[name] = variable{value, true}
}

// maySet notes that the variable either gets some value or stays as it is.
func (e *environment) maySet(name string) {
	present := e.lookup(name).present
	e.set(name, text{})
	if _, found := e.variables[name]; found {
		e.variables[name] = variable{present: present}
	}
}

// maySetAny is maySet for every name with the prefix.
func (e *environment) maySetAny(prefix string) {
	e.unseen = append(e.unseen, prefix)
	for name, v := range e.variables {
		if strings.HasPrefix(name, prefix) {
			e.variables[name] = variable{present: v.present}
		}
	}
}

// environmentOf follows the kubelet: envFrom and then env, each in order, and the last value wins.
func environmentOf(s *snapshot.Snapshot, w *snapshot.Workload, declared *snapshot.Environment) environment {
	// A ConfigMap that the input lacks may be in the cluster, also where it is optional.
	configMap := func(name string) ([]snapshot.Variable, bool) {
		return s.SettingsOf(snapshot.Ref{Namespace: w.Namespace, Name: name})
	}
	e := newEnvironment()
	for _, source := range declared.Sources {
		if data, known := configMap(source.ConfigMap); known {
			e.setAll(source.Prefix, data)
		} else {
			e.maySetAny(unexpanded(source.Prefix).start)
		}
	}
	for _, v := range declared.Variables {
		switch v.From {
		case snapshot.FromLiteral:
			e.set(v.Name, e.expand(v.Text, snapshot.MaxSettingBytes))
		case snapshot.FromField:
			e.set(v.Name, podField(w, v.Text))
		case snapshot.FromConfigMap:
			if data, known := configMap(v.ConfigMap); !known || !e.setFromKey(v, data) {
				e.setUnknown(v)
			}
		default:
			e.setUnknown(v)
		}
	}
	return e
}

func (e *environment) setUnknown(v snapshot.Variable) {
	if v.Optional {
		e.maySet(v.Name)
	} else {
		e.set(v.Name, text{})
	}
}

func (e *environment) setAll(prefix string, data []snapshot.Variable) {
	for _, entry := range data {
		// Older kubelets skip a name that starts with a digit.
		if name := prefix + entry.Name; strings.IndexAny(name, "0123456789") == 0 {
			e.maySet(name)
		} else {
			e.set(name, setting(entry))
		}
	}
}

// setFromKey reports whether the data settles the variable. An optional key that is missing leaves
// an earlier value in place.
func (e *environment) setFromKey(v snapshot.Variable, data []snapshot.Variable) bool {
	for _, entry := range slices.Backward(data) {
		if entry.Name == v.Text {
			e.set(v.Name, setting(entry))
			return true
		}
	}
	hasPlaceholder := func(entry snapshot.Variable) bool { return !unexpanded(entry.Name).whole }
	return v.Optional && unexpanded(v.Text).whole && !slices.ContainsFunc(data, hasPlaceholder)
}

func setting(entry snapshot.Variable) text {
	if entry.From != snapshot.FromLiteral {
		return text{}
	}
	return unexpanded(entry.Text)
}

// unexpanded is written for a place that the kubelet does not expand, where $(X) is a placeholder too.
func unexpanded(s string) text {
	before, _, found := strings.Cut(s, "$(")
	t := written(before)
	return text{t.start, t.whole && !found}
}

// podField leaves labels and annotations unknown, because controllers and webhooks change them.
func podField(w *snapshot.Workload, path string) text {
	switch path {
	case "metadata.namespace":
		return exactly(w.Namespace)
	case "spec.serviceAccountName":
		return exactly(w.Subject().Name)
	default:
		return text{}
	}
}
