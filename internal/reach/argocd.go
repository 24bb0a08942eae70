package reach

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	globs "github.com/gobwas/glob"

	"leastwise/internal/rbac"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

const (
	inClusterServer = "https://kubernetes.default.svc"
	inClusterName   = "in-cluster"
	defaultProject  = "default"
)

var (
	projectKind = ObjectKind{Resource: "appprojects.argoproj.io", Kind: "AppProject", Editable: true}

	syncedAs     = &move{route: route.Applier, clause: "make Argo CD sync it in {object} as {to}"}
	syncedWithin = &move{route: route.Applier, clause: "make Argo CD sync it in {object}, and so gain {to}"}
)

// argoCD is the configuration of one installation of Argo CD.
type argoCD struct {
	*Applier
	home string
	// otherNamespaces are the patterns of the namespaces, beside home, whose Applications count.
	otherNamespaces []string
	impersonates    bool
	projects        []*snapshot.Custom
}

func readArgoCD(s *snapshot.Snapshot, x *Applier) *argoCD {
	argo := &argoCD{Applier: x, home: x.Workload.Namespace}
	setting := func(name, key string) string {
		if found := s.ConfigMap(argo.home, name); found != nil {
			return found.Data[key]
		}
		return ""
	}
	argo.impersonates = setting("argocd-cm", "application.sync.impersonation.enabled") == "true"
	enabled := cmp.Or(x.flags.value("application-namespaces"), setting("argocd-cmd-params-cm", "application.namespaces"))
	for pattern := range strings.SplitSeq(enabled, ",") {
		argo.otherNamespaces = append(argo.otherNamespaces, strings.TrimSpace(pattern))
	}
	for _, object := range snapshot.InNamespace(s.Customs, argo.home) {
		if projectKind.describes(object) {
			argo.projects = append(argo.projects, object)
		}
	}
	if argo.project(defaultProject) == nil {
		argo.projects = append(argo.projects, unrestrictedProject(argo.home))
	}
	return argo
}

// unrestrictedProject is the project that Argo CD creates when it starts.
func unrestrictedProject(home string) *snapshot.Custom {
	return &snapshot.Custom{
		Meta: snapshot.Meta{Kind: projectKind.Kind, Namespace: home, Name: defaultProject, Implied: true},
		Fields: map[string]any{"spec": map[string]any{
			"destinations":             map[string]any{"server": "*", "namespace": "*"},
			"clusterResourceWhitelist": map[string]any{"group": "*", "kind": "*"},
		}},
	}
}

func (argo *argoCD) project(name string) *snapshot.Custom {
	if i := slices.IndexFunc(argo.projects, func(p *snapshot.Custom) bool { return p.Name == name }); i >= 0 {
		return argo.projects[i]
	}
	return nil
}

// glob matches as Argo CD does: a pattern between slashes is a regular expression, and in any
// other "*" also spans slashes.
func glob(pattern, value string) bool {
	if len(pattern) > 2 && strings.HasPrefix(pattern, "/") && strings.HasSuffix(pattern, "/") {
		matched, _ := regexp.MatchString(pattern[1:len(pattern)-1], value)
		return matched
	}
	compiled, err := globs.Compile(pattern)
	return err == nil && compiled.Match(value)
}

func anyGlob(patterns []string, value string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return glob(pattern, value) })
}

func (argo *argoCD) watches(namespace string) bool {
	return namespace == argo.home || anyGlob(argo.otherNamespaces, namespace)
}

func (argo *argoCD) admits(project *snapshot.Custom, namespace string) bool {
	return namespace == argo.home || argo.watches(namespace) && anyGlob(textsAt(project.Fields, "spec.sourceNamespaces"), namespace)
}

func isLocal(destination any) bool {
	server, name := textAt(destination, "server"), textAt(destination, "name")
	return glob(server, inClusterServer) || glob(name, inClusterName) ||
		strings.HasPrefix(server, "!") && !glob(server[1:], inClusterServer)
}

// deploysTo reports whether a project allows a namespace of this cluster. "!" denies.
func deploysTo(project *snapshot.Custom, namespace string) bool {
	allowed := false
	for _, destination := range valuesAt(project.Fields, "spec.destinations") {
		pattern, denies := strings.CutPrefix(textAt(destination, "namespace"), "!")
		switch matches := glob(pattern, namespace); {
		case !isLocal(destination):
		case denies && matches:
			return false
		default:
			allowed = allowed || denies || matches
		}
	}
	return allowed
}

// syncAccount returns the account that a project's first matching record picks for a destination.
func syncAccount(project *snapshot.Custom, namespace string) (rbac.Subject, bool) {
	for _, record := range valuesAt(project.Fields, "spec.destinationServiceAccounts") {
		if isLocal(record) && glob(textAt(record, "namespace"), namespace) {
			name := textAt(record, "defaultServiceAccount")
			if elsewhere, rest, qualified := strings.Cut(name, ":"); qualified {
				namespace, name = elsewhere, rest
			}
			return rbac.ServiceAccount(namespace, name), name != ""
		}
	}
	return rbac.Subject{}, false
}

func (argo *argoCD) applied(application *snapshot.Custom) (Applied, bool) {
	project := argo.project(cmp.Or(textAt(application.Fields, "spec.project"), defaultProject))
	if project == nil || !argo.admits(project, application.Namespace) {
		return Applied{}, false
	}
	if !slices.ContainsFunc(valuesAt(application.Fields, "spec.destination"), isLocal) {
		return Applied{Why: "it is applied to another cluster"}, true
	}
	if !argo.impersonates {
		return Applied{As: argo.Subject, Why: "Argo CD syncs with its own service account, limited by " + project.Title()}, true
	}
	account, found := syncAccount(project, cmp.Or(textAt(application.Fields, "spec.destination.namespace"), application.Namespace))
	return Applied{As: account, Why: "destinationServiceAccounts of " + project.Title()}, found
}

func (t *abilities) addArgoCD(x *Applier, writing *ability) {
	writingProjects := &ability{}
	t.addObjectWriting(projectKind, x.Workload.Namespace, writingProjects)
	writing.linkGains = func(b *builder, from vertex, within scope) {
		argo, open := readArgoCD(b.snapshot, x), map[*snapshot.Custom]bool{}
		for _, namespace := range b.namespaces(within) {
			if !argo.watches(namespace.Name) {
				continue
			}
			if len(open) == 0 {
				open[nil] = true
				b.join(from, b.capability(writingProjects, scope{namespace: argo.home}), b.ownProject(argo), emptyMove)
			}
			for _, project := range argo.projects {
				if !open[project] && argo.admits(project, namespace.Name) {
					open[project] = true
					b.link(from, b.project(argo, project), emptyMove)
				}
			}
		}
	}
}

// ownProject is what an Application gains under a project that its author writes too.
func (b *builder) ownProject(argo *argoCD) vertex {
	return b.set(setKey{kind: "own project of " + argo.Subject.String()}, func(set vertex) {
		how := syncedAs.about("that project")
		if !argo.impersonates {
			b.link(set, b.impersonated(argo.Subject), how)
			return
		}
		b.whereAllowed(argo.Applier, impersonateAccount, scope{}, func(within scope, by *snapshot.Binding) {
			b.impersonateAccounts(set, within, how.relyingOn(by))
		})
	})
}

// project is what an Application gains under one project.
func (b *builder) project(argo *argoCD, project *snapshot.Custom) vertex {
	return b.set(setKey{kind: "project of " + argo.Subject.String(), name: project.Name}, func(set vertex) {
		// The allowed repositories are not kept, since their addresses may hold credentials.
		assumption := ""
		if !project.Implied {
			assumption = "the author controls a source that the project allows"
		}
		as := syncedAs.about(project.Title()).assuming(assumption)
		anyLocal := slices.ContainsFunc(valuesAt(project.Fields, "spec.destinations"), isLocal)
		if !argo.impersonates && anyLocal && permits(project, "cluster", rbac.APIGroup, snapshot.KindClusterRoleBinding) {
			b.link(set, b.impersonated(argo.Subject), as)
			return
		}
		for _, namespace := range b.snapshot.Namespaces {
			if deploysTo(project, namespace.Name) {
				b.syncInto(set, argo, project, namespace.Name, assumption)
			}
		}
	})
}

func (b *builder) syncInto(from vertex, argo *argoCD, project *snapshot.Custom, namespace, assumption string) {
	if argo.impersonates {
		if account, ok := syncAccount(project, namespace); ok {
			b.whereAllowed(argo.Applier, impersonateAccount, scope{namespace: account.Namespace, name: account.Name}, func(_ scope, by *snapshot.Binding) {
				b.link(from, b.impersonated(account), syncedAs.about(project.Title()).assuming(assumption).relyingOn(by))
			})
		}
		return
	}
	into := scope{namespace: namespace}
	if permits(project, "namespace", rbac.APIGroup, snapshot.KindRoleBinding) {
		b.whereAllowed(argo.Applier, rbac.AllResources.Request(), into, func(_ scope, by *snapshot.Binding) {
			b.link(from, b.gained(anyRule, rbac.InNamespace(namespace)), syncedWithin.about(project.Title()).assuming(assumption).relyingOn(by))
		})
	}
	if permits(project, "namespace", "", snapshot.KindPod) || permits(project, "namespace", "apps", "Deployment") || permits(project, "namespace", "batch", "Job") {
		b.whereAllowed(argo.Applier, createPod, into, func(_ scope, by *snapshot.Binding) {
			b.link(from, b.capability(b.known.runPod, into), makesController.about("Argo CD, in "+project.Title()+",").assuming(assumption).relyingOn(by))
		})
	}
}

// permits reads a project's lists for "cluster" or "namespace" resources. Without an allow list,
// every namespaced kind is allowed and no cluster-scoped one.
func permits(project *snapshot.Custom, level, group, kind string) bool {
	lists := func(entry any) bool { return glob(textAt(entry, "group"), group) && glob(textAt(entry, "kind"), kind) }
	allowed := valuesAt(project.Fields, "spec."+level+"ResourceWhitelist")
	return (slices.ContainsFunc(allowed, lists) || level == "namespace" && len(allowed) == 0) &&
		!slices.ContainsFunc(valuesAt(project.Fields, "spec."+level+"ResourceBlacklist"), lists)
}
