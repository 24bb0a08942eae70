package reach

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	globs "github.com/gobwas/glob"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// The rules here are those of Argo CD v3.5.1.

const (
	inClusterServer = "https://kubernetes.default.svc"
	inClusterName   = "in-cluster"
)

// argoProject is an AppProject, with the global projects that it inherits from.
type argoProject struct {
	*snapshot.Custom
	inherited []*snapshot.Custom
	// patterns are its destinations, once deploysTo has read them.
	patterns []destinationPattern
}

// list returns one of the lists that a project inherits.
func (p *argoProject) list(field string) []any {
	all := valuesAt(p.Fields, "spec."+field)
	for _, global := range p.inherited {
		all = append(all, valuesAt(global.Fields, "spec."+field)...)
	}
	return all
}

// isEmptied reports whether a list is written, and has no entry.
func (p *argoProject) isEmptied(field string) bool {
	spec, _ := p.Fields["spec"].(map[string]any)
	return spec[field] != nil && len(p.list(field)) == 0
}

// globMatcher matches as Argo CD does, where "*" also spans slashes.
func globMatcher(pattern string) func(string) bool {
	if pattern == rbac.Wildcard || !strings.ContainsAny(pattern, `*?[{\`) {
		return func(value string) bool { return pattern == rbac.Wildcard || pattern == value }
	}
	compiled, err := globs.Compile(pattern)
	return func(value string) bool { return err == nil && compiled.Match(value) }
}

func glob(pattern, value string) bool { return globMatcher(pattern)(value) }

// listsNamespace reads a list of namespaces, in which a pattern between slashes is a regular expression.
func listsNamespace(patterns []string, namespace string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if len(pattern) > 2 && strings.HasPrefix(pattern, "/") && strings.HasSuffix(pattern, "/") {
			matched, _ := regexp.MatchString(pattern[1:len(pattern)-1], namespace)
			return matched
		}
		return glob(pattern, namespace)
	})
}

// fieldPattern is a field of a destination, which "!" negates.
type fieldPattern struct {
	matcher func(string) bool
	negated bool
}

func readPattern(destination any, field string) fieldPattern {
	pattern, negated := strings.CutPrefix(textAt(destination, field), "!")
	return fieldPattern{globMatcher(pattern), negated}
}

func (p fieldPattern) match(value string) (matches, refuses bool) {
	matches = p.matcher(value) != p.negated
	return matches, p.negated && !matches
}

type destinationPattern struct{ name, server, namespace fieldPattern }

// deploysTo reports whether a project allows a namespace of this cluster.
func (p *argoProject) deploysTo(namespace string) bool {
	if p.patterns == nil {
		p.patterns = lists.Map(p.list("destinations"), func(destination any) destinationPattern {
			return destinationPattern{readPattern(destination, "name"), readPattern(destination, "server"), readPattern(destination, "namespace")}
		})
	}
	allowed := false
	for _, destination := range p.patterns {
		byName, refusesName := destination.name.match(inClusterName)
		byServer, refusesServer := destination.server.match(inClusterServer)
		inNamespace, refusesNamespace := destination.namespace.match(namespace)
		switch {
		case (byName || byServer) && inNamespace:
			allowed = true
		case refusesName, refusesServer && inNamespace, refusesNamespace && byServer:
			return false
		}
	}
	return allowed
}

// anotherName stands for a namespace or an object that does not exist yet.
const anotherName = "another-name"

// exampleOf returns a name that a simple pattern matches.
func exampleOf(pattern string) string {
	return strings.NewReplacer("*", anotherName, "?", "x").Replace(pattern)
}

// destinations returns namespaces that an Application of the project may name. They need not exist.
func (p *argoProject) destinations(existing []*snapshot.Namespace) []string {
	var names []string
	for _, namespace := range existing {
		names = append(names, namespace.Name)
	}
	for _, pattern := range textsAt(p.list("destinations"), "namespace") {
		names = append(names, exampleOf(strings.TrimPrefix(pattern, "!")))
	}
	return slices.DeleteFunc(append(names, anotherName, ""), func(name string) bool { return !p.deploysTo(name) })
}

// syncAccount returns the account that the project's first matching record picks for an Application's
// destination. It is zero if that record is not valid.
func (p *argoProject) syncAccount(destination, applicationNamespace string) (account rbac.Subject, matched bool) {
	for _, record := range p.list("destinationServiceAccounts") {
		if !glob(textAt(record, "server"), inClusterServer) || !glob(textAt(record, "namespace"), destination) {
			continue
		}
		namespace, name := cmp.Or(destination, applicationNamespace), textAt(record, "defaultServiceAccount")
		if elsewhere, rest, qualified := strings.Cut(name, ":"); qualified {
			namespace, name = elsewhere, rest
		}
		if name == "" {
			return rbac.Subject{}, true
		}
		return rbac.ServiceAccount(namespace, name), true
	}
	return rbac.Subject{}, false
}

func listsKind(entries []any, group, kind, name string) bool {
	return slices.ContainsFunc(entries, func(entry any) bool {
		return wildcardMatches(textAt(entry, "group"), group) && wildcardMatches(textAt(entry, "kind"), kind) &&
			wildcardMatches(cmp.Or(textAt(entry, "name"), rbac.Wildcard), name)
	})
}

// permitsNamespaced reads the lists of namespaced kinds. Without an allow list, each is allowed.
func (p *argoProject) permitsNamespaced(group, kind string) bool {
	const allowList = "namespaceResourceWhitelist"
	allowed := p.list(allowList)
	return (listsKind(allowed, group, kind, "") || len(allowed) == 0 && !p.isEmptied(allowList)) &&
		!listsKind(p.list("namespaceResourceBlacklist"), group, kind, "")
}

// permitsClusterObject reads the lists of cluster-scoped kinds, whose entries may be for some names only.
func (p *argoProject) permitsClusterObject(group, kind, name string) bool {
	return listsKind(p.list("clusterResourceWhitelist"), group, kind, name) && !listsKind(p.list("clusterResourceBlacklist"), group, kind, name)
}

// permitsClusterKind reports whether an object of the kind is allowed under some name.
func (p *argoProject) permitsClusterKind(group, kind string) bool {
	names := append(textsAt(p.list("clusterResourceWhitelist"), "name"), anotherName, "zz")
	return slices.ContainsFunc(names, func(pattern string) bool { return p.permitsClusterObject(group, kind, exampleOf(pattern)) })
}

// assumption returns what an author needs beyond the project's lists of kinds and destinations.
func (p *argoProject) assumption() string {
	assumption := ""
	// Only which entries are "*" is kept, since an address may hold credentials.
	if !slices.Contains(p.list("sourceRepos"), any(rbac.Wildcard)) {
		assumption = "the author controls a source that the project allows"
	}
	if slices.Contains(valuesAt(p.Fields, "spec.permitOnlyProjectScopedClusters"), any(true)) {
		assumption = bothAssumptions(assumption, "this cluster is one of the project's own")
	}
	if len(valuesAtAny(p.Fields, []string{"spec.signatureKeys", "spec.sourceIntegrity"})) > 0 {
		assumption = bothAssumptions(assumption, "the project accepts the signature of the source")
	}
	return assumption
}
