package reach

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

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
	// ownsCluster is set where this cluster is taken to be registered for the project.
	ownsCluster bool
	// aliased is set where each of its aliases is taken to be this cluster.
	aliased bool

	// These are its lists, each compiled on first use.
	patterns         []destinationPattern
	accounts         []accountPattern
	sourceNamespaces matcher
}

// withOwnCluster returns the project as it is once a cluster Secret gives it this cluster, with every namespace.
func (p *argoProject) withOwnCluster() *argoProject {
	return &argoProject{Custom: p.Custom, inherited: p.inherited, ownsCluster: true}
}

// withAliases returns the project as it is if a cluster Secret registers this cluster under its aliases.
func (p *argoProject) withAliases() *argoProject {
	return &argoProject{Custom: p.Custom, inherited: p.inherited, aliased: true}
}

// aliases returns the names and addresses by which its destinations may mean this cluster.
func (p *argoProject) aliases() []string {
	all := slices.DeleteFunc(lists.Map(p.list("destinations"), aliasIn), func(alias string) bool { return alias == "" })
	slices.Sort(all)
	return slices.Compact(all)
}

// localServer matches the addresses of the Service "kubernetes".
var localServer = regexp.MustCompile(`^https://kubernetes(\.default(\.svc(\.[\w.-]+)?)?)?(:443)?/?$`)

// aliasIn returns what a destination calls a cluster, where only a cluster Secret can tell whether that is this one.
func aliasIn(destination any) string {
	name, server := textAt(destination, "name"), textAt(destination, "server")
	switch {
	case server != inClusterServer && localServer.MatchString(server):
		return server
	case server == "" && !strings.HasPrefix(name, "!") && !globMatcher(name)(inClusterName):
		return name
	default:
		return ""
	}
}

// reliesOnOwnClusters reports whether a project is written for destinations that come from cluster Secrets,
// which are not read. One that allows no repository and no cluster-scoped kind either is simply closed.
func (p *argoProject) reliesOnOwnClusters() bool {
	return p.keepsToOwnClusters() || len(p.list("destinations")) == 0 && len(p.list("sourceRepos"))+len(p.list("clusterResourceWhitelist")) > 0
}

func (p *argoProject) keepsToOwnClusters() bool {
	return slices.Contains(valuesAt(p.Fields, "spec.permitOnlyProjectScopedClusters"), any(true))
}

func (p *argoProject) listsSourceNamespace(namespace string) bool {
	if p.sourceNamespaces == nil {
		p.sourceNamespaces = namespaceMatcher(textsAt(p.Fields, "spec.sourceNamespaces"))
	}
	return p.sourceNamespaces(namespace)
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

// fieldPattern is a field of a destination, which "!" negates.
type fieldPattern struct {
	matcher matcher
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

type destinationPattern struct {
	name, server, namespace fieldPattern
	isAlias                 bool
}

// deploysTo reports whether a project allows a namespace of this cluster.
func (p *argoProject) deploysTo(namespace string) bool {
	if p.patterns == nil {
		p.patterns = lists.Map(p.list("destinations"), func(destination any) destinationPattern {
			return destinationPattern{readPattern(destination, "name"), readPattern(destination, "server"), readPattern(destination, "namespace"),
				p.aliased && aliasIn(destination) != ""}
		})
	}
	allowed := p.ownsCluster
	for _, destination := range p.patterns {
		byName, refusesName := destination.name.match(inClusterName)
		byServer, refusesServer := destination.server.match(inClusterServer)
		inNamespace, refusesNamespace := destination.namespace.match(namespace)
		switch {
		case (byName || byServer || destination.isAlias) && inNamespace:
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

type accountPattern struct {
	isHere    bool
	namespace matcher
	account   string
}

// syncAccount returns the account that the project's first matching record picks for an Application's
// destination. It is zero if that record is not valid.
func (p *argoProject) syncAccount(destination, applicationNamespace string) (account rbac.Subject, matched bool) {
	if p.accounts == nil {
		p.accounts = lists.Map(p.list("destinationServiceAccounts"), func(record any) accountPattern {
			isHere := globMatcher(textAt(record, "server"))(inClusterServer) || p.aliased && aliasIn(record) != ""
			return accountPattern{isHere, globMatcher(textAt(record, "namespace")), textAt(record, "defaultServiceAccount")}
		})
	}
	for _, record := range p.accounts {
		if !record.isHere || !record.namespace(destination) {
			continue
		}
		namespace, name := cmp.Or(destination, applicationNamespace), record.account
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
	// An empty list closes nothing, since repository Secrets add to it.
	if !slices.Contains(p.list("sourceRepos"), any(rbac.Wildcard)) {
		assumption = "the author controls a source that the project allows"
	}
	if len(valuesAtAny(p.Fields, []string{"spec.signatureKeys", "spec.sourceIntegrity"})) > 0 {
		assumption = bothAssumptions(assumption, "the project accepts the signature of the source")
	}
	return assumption
}
