package reach

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"leastwise/internal/snapshot"
)

// watchedNamespaces are those whose objects a controller acts on. The zero value is all of them.
type watchedNamespaces struct {
	only []string
	// except holds wildcards.
	except []string
	// guessed is set where only is a default, which a setting that cannot be seen may replace.
	guessed bool
}

// scopes returns the parts of a scope that are watched.
func (w watchedNamespaces) scopes(b *builder, covered scope) []scope {
	names := w.only
	switch {
	case covered.namespace != "" && (names == nil || slices.Contains(names, covered.namespace)):
		names = []string{covered.namespace}
	case covered.namespace != "":
		return nil
	case names == nil && w.except == nil:
		return []scope{{}}
	case names == nil:
		for _, namespace := range b.snapshot.Namespaces {
			names = append(names, namespace.Name)
		}
	}
	var scopes []scope
	for _, name := range names {
		if !slices.ContainsFunc(w.except, func(pattern string) bool { return wildcardMatches(pattern, name) }) {
			scopes = append(scopes, scope{namespace: name})
		}
	}
	return scopes
}

func wildcardMatches(pattern, value string) bool {
	matched, _ := path.Match(pattern, value)
	return matched
}

func watchedNamespace(names OperatorFlags, flags commandLine, own string) string {
	if names.OwnNamespace != "" && !flags.switched(names.OwnNamespace) {
		return ""
	}
	switch named := flags.value(names.Namespace); {
	case strings.Contains(named, "$("):
		return "" // Which one is not known, so it may be any.
	case names.OwnNamespace != "":
		return cmp.Or(named, own)
	default:
		return named
	}
}

func (x *Applier) watches(s *snapshot.Snapshot, settings *Watches) watchedNamespaces {
	var watched watchedNamespaces
	if in := settings.ExceptIn; in.Pattern != "" {
		filters, _ := x.setting(s, in.ConfigMapKey)
		for _, found := range regexp.MustCompile(in.Pattern).FindAllStringSubmatch(filters, -1) {
			watched.except = append(watched.except, found[min(1, len(found)-1)])
		}
	}
	values := []string{x.Namespace}
	for _, flag := range settings.Flags {
		if strings.Join(values, "") == "" {
			values = x.flags.values(flag)
		}
	}
	variable, isKept := x.container.Namespaces[settings.Variable]
	unseen := settings.Variable != "" && !isKept && x.container.Partial
	if settings.Own && variable == snapshot.Reference(settings.Variable) {
		// Such a variable is how the controller learns its own namespace, unless it is known to come from elsewhere.
		variable, unseen = "", slices.Contains(x.container.Foreign, settings.Variable)
	}
	list := strings.Trim(cmp.Or(strings.Join(values, ","), variable), `",`)
	switch {
	case list != "":
		watched.only = x.namespacesIn(list)
	case settings.Own:
		watched.only, watched.guessed = []string{x.Workload.Namespace}, unseen
	default:
		watched.except = append(watched.except, x.namespacesIn(strings.Join(x.flags.values(settings.ExceptFlag), ","))...)
	}
	return watched
}

// namespacesIn reads a list with commas. It returns nil if the value of a variable in it is unknown.
func (x *Applier) namespacesIn(list string) []string {
	for name, value := range x.container.Namespaces {
		if x.holdsOwnNamespace(name) {
			value = x.Workload.Namespace
		}
		if !strings.Contains(value, "$(") {
			list = strings.ReplaceAll(list, snapshot.Reference(name), value)
		}
	}
	if list == "" || strings.Contains(list, "$(") {
		return nil
	}
	return strings.Split(list, ",")
}

// holdsOwnNamespace reports whether a variable is the pod's namespace. A cluster or a snapshot shows only
// that the value comes from elsewhere, and there the customary name decides.
func (x *Applier) holdsOwnNamespace(name string) bool {
	if x.container.Environment == nil {
		return name == "POD_NAMESPACE" && x.container.Namespaces[name] == snapshot.Reference(name) && !slices.Contains(x.container.Foreign, name)
	}
	return slices.ContainsFunc(x.container.Environment.Variables, func(v snapshot.Variable) bool {
		return v.Name == name && v.From == snapshot.FromField && v.Text == "metadata.namespace"
	})
}
