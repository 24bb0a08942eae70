package reach

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/labels"

	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

const defaultProject = "default"

var (
	projectKind = ObjectKind{Resource: "appprojects.argoproj.io", Kind: "AppProject", Editable: true}

	syncedAs     = &move{route: route.Applier, clause: "make Argo CD sync it in {object} as {to}"}
	syncedWithin = &move{route: route.Applier, clause: "make Argo CD sync it in {object}, and so gain {to}"}

	registersCluster = &move{clause: "create a Secret that gives this cluster to a project"}
	hasOwnCluster    = &move{assumption: "this cluster is one of the project's own"}
)

// argoCD is the configuration of one installation of Argo CD.
type argoCD struct {
	*Applier
	home string
	// otherNamespaces matches the namespaces, beside home, whose Applications count.
	otherNamespaces matcher
	// impersonates is set where a project picks the account. With fallsBack, it need not pick one.
	impersonates, fallsBack bool
	// remoteOnly is set where it does not sync to the cluster that it runs in.
	remoteOnly bool
	projects   []*argoProject
}

func readArgoCD(s *snapshot.Snapshot, x *Applier) *argoCD {
	argo := &argoCD{Applier: x, home: x.Workload.Namespace}
	setting := func(key string) string {
		value, _ := x.setting(s, ConfigMapKey{ConfigMap: "argocd-cm", Key: key})
		return value
	}
	argo.impersonates = setting("application.sync.impersonation.enabled") == "true"
	argo.fallsBack = setting("application.sync.impersonation.enforced") == "false"
	argo.remoteOnly = setting("cluster.inClusterEnabled") == "false"
	variable, isKept := x.container.Namespaces["ARGOCD_APPLICATION_NAMESPACES"]
	enabled := cmp.Or(strings.Join(x.flags.values("application-namespaces"), ","), variable)
	switch {
	case enabled == "" && !isKept && x.container.Partial:
		enabled = rbac.Wildcard // Its value was dropped, so only the projects limit the namespaces.
	case enabled == "" || strings.Contains(enabled, "$("):
		enabled, _ = x.setting(s, ConfigMapKey{ConfigMap: "argocd-cmd-params-cm", Key: "application.namespaces"})
	}
	argo.otherNamespaces = namespaceMatcher(lists.Map(strings.Split(enabled, ","), strings.TrimSpace))
	for _, object := range snapshot.InNamespace(s.Customs, argo.home) {
		if projectKind.describes(object) {
			argo.projects = append(argo.projects, &argoProject{Custom: object})
		}
	}
	if argo.project(defaultProject) == nil {
		argo.projects = append(argo.projects, unrestrictedProject(argo.home))
	}
	argo.inherit(setting("globalProjects"))
	return argo
}

// unrestrictedProject is the project that Argo CD creates when it starts.
func unrestrictedProject(home string) *argoProject {
	return &argoProject{Custom: &snapshot.Custom{
		Meta: snapshot.Meta{Kind: projectKind.Kind, Namespace: home, Name: defaultProject, Implied: true},
		Fields: map[string]any{"spec": map[string]any{
			"sourceRepos":              "*",
			"destinations":             map[string]any{"server": "*", "namespace": "*"},
			"clusterResourceWhitelist": map[string]any{"group": "*", "kind": "*"},
		}},
	}}
}

// inherit gives each project the global projects that select it. Like Argo CD, it stops at a mistake.
func (argo *argoCD) inherit(setting string) {
	var records []any
	if yaml.Unmarshal([]byte(setting), &records) != nil {
		return
	}
	for _, record := range records {
		fields, _ := record.(map[string]any)
		global := argo.project(textAt(record, "projectName"))
		selector, understood := labelSelector(fields["labelSelector"])
		if !understood {
			return
		}
		for _, project := range argo.projects {
			if global != nil && project != global && selector.Matches(labels.Set(project.Labels)) {
				project.inherited = append(project.inherited, global.Custom)
			}
		}
	}
}

func (argo *argoCD) project(name string) *argoProject {
	if i := slices.IndexFunc(argo.projects, func(p *argoProject) bool { return p.Name == name }); i >= 0 {
		return argo.projects[i]
	}
	return nil
}

func (argo *argoCD) watches(namespace string) bool {
	return namespace == argo.home || argo.otherNamespaces(namespace)
}

func (argo *argoCD) admits(project *argoProject, namespace string) bool {
	return namespace == argo.home || project.listsSourceNamespace(namespace) && argo.watches(namespace)
}

func (argo *argoCD) applied(application *snapshot.Custom) (Applied, bool) {
	project := argo.project(cmp.Or(textAt(application.Fields, "spec.project"), defaultProject))
	if project == nil || !argo.admits(project, application.Namespace) {
		return Applied{}, false
	}
	destination := func(field string) string { return textAt(application.Fields, "spec.destination."+field) }
	if strings.TrimRight(destination("server"), "/") != inClusterServer && destination("name") != inClusterName {
		if alias := aliasIn(append(valuesAt(application.Fields, "spec.destination"), nil)[0]); alias != "" {
			return Applied{Why: "it is applied to the cluster " + alias + ", which may be this one"}, true
		}
		return Applied{Why: "it is applied to another cluster"}, true
	}
	account, matched := project.syncAccount(destination("namespace"), application.Namespace)
	if !argo.impersonates || argo.fallsBack && !matched {
		return Applied{As: argo.Subject, Why: "Argo CD syncs with its own service account, limited by " + project.Title()}, !argo.remoteOnly
	}
	return Applied{As: account, Why: "destinationServiceAccounts of " + project.Title()}, !argo.remoteOnly && !account.IsZero()
}

func (t *abilities) addArgoCD(x *Applier, action *ActiveAction) {
	atHome := func(gained *ability, how *move) func(*builder, vertex, scope) {
		return func(b *builder, from vertex, within scope) {
			if fits(within.namespace, x.Workload.Namespace) {
				b.link(from, b.capability(gained, scope{}), how)
			}
		}
	}
	projectsAtHome, clustersAtHome := &ability{}, &ability{}
	t.addObjectWriting([]ObjectKind{projectKind}, &ability{linkGains: atHome(projectsAtHome, emptyMove)})
	t.register(ability{requests: requests(create, "secrets"), names: namesIgnored, linkGains: atHome(clustersAtHome, registersCluster)})

	var argo *argoCD
	watchedIn := func(b *builder, within scope) []*snapshot.Namespace {
		if argo == nil {
			argo = readArgoCD(b.snapshot, x)
		}
		return lists.Filter(b.namespaces(within), func(n *snapshot.Namespace) bool { return !argo.remoteOnly && argo.watches(n.Name) })
	}
	writing := t.addAction(action, func(b *builder, from vertex, within scope) {
		watched := watchedIn(b, within)
		if len(watched) == 0 {
			return
		}
		b.join(from, b.capability(projectsAtHome, scope{}), b.ownProject(argo), emptyMove)
		argo.eachAdmitting(watched, func(project *argoProject, admitted []*snapshot.Namespace) {
			if project.reliesOnOwnClusters() {
				b.syncUnder(from, argo, project.withOwnCluster(), admitted, hasOwnCluster)
			} else {
				b.syncUnder(from, argo, project, admitted, emptyMove)
			}
			if aliases := project.aliases(); len(aliases) > 0 {
				b.syncUnder(from, argo, project.withAliases(), admitted, emptyMove.assuming("Argo CD knows this cluster as "+describeAliases(aliases)))
			}
		})
	})
	t.inTwoRequests(writing, clustersAtHome, &ability{linkGains: action.whereWatched(func(b *builder, from vertex, within scope) {
		watched := watchedIn(b, within)
		argo.eachAdmitting(watched, func(project *argoProject, admitted []*snapshot.Namespace) {
			b.syncUnder(from, argo, project.withOwnCluster(), admitted, emptyMove)
		})
	})})
}

func describeAliases(aliases []string) string {
	const listed = 3
	if len(aliases) > listed {
		aliases = append(aliases[:listed:listed], "another of the project's destinations")
	}
	return words.Join(aliases, "or")
}

// eachAdmitting visits the projects that admit Applications from some of the namespaces.
func (argo *argoCD) eachAdmitting(namespaces []*snapshot.Namespace, visit func(*argoProject, []*snapshot.Namespace)) {
	for _, project := range argo.projects {
		if admitted := lists.Filter(namespaces, func(n *snapshot.Namespace) bool { return argo.admits(project, n.Name) }); len(admitted) > 0 {
			visit(project, admitted)
		}
	}
}

func (b *builder) syncUnder(from vertex, argo *argoCD, project *argoProject, namespaces []*snapshot.Namespace, how *move) {
	syncing := b.addVertex(vertexInfo{})
	b.link(from, syncing, how)
	b.link(syncing, b.project(argo, project), emptyMove)
	b.syncWithoutDestination(syncing, argo, project, namespaces)
}

// ownProject is what an Application gains under a project that its author writes too.
func (b *builder) ownProject(argo *argoCD) vertex {
	return b.set(setKey{kind: "own project of " + argo.Subject.String()}, func(set vertex) {
		how := syncedAs.about("that project")
		if !argo.impersonates || argo.fallsBack {
			b.link(set, b.impersonated(argo.Subject), how)
		}
		if argo.impersonates {
			b.whereAllowed(argo.Applier, impersonateAccount, scope{}, func(within scope, by *snapshot.Binding) {
				b.impersonateAccounts(set, within, how.relyingOn(by))
			})
		}
	})
}

// project is what an Application gains under one project.
func (b *builder) project(argo *argoCD, project *argoProject) vertex {
	kind := "project of "
	switch {
	case project.ownsCluster:
		kind = "project with this cluster of "
	case project.aliased:
		kind = "project with aliases of "
	}
	return b.set(setKey{kind: kind + argo.Subject.String(), name: project.Name}, func(set vertex) {
		destinations := project.destinations(b.snapshot.Namespaces)
		asItself := !argo.impersonates && len(destinations) > 0
		for _, destination := range destinations {
			if !argo.impersonates {
				break
			}
			account, matched := project.syncAccount(destination, "")
			asItself = asItself || argo.fallsBack && !matched
			if account.Namespace != "" && !strings.Contains(account.Namespace, anotherName) {
				b.syncAs(set, argo, project, account)
			}
		}
		if asItself {
			b.syncAsItself(set, argo, project)
		}
	})
}

// syncWithoutDestination follows Applications that name no namespace, so that the account is one of their own.
func (b *builder) syncWithoutDestination(from vertex, argo *argoCD, project *argoProject, namespaces []*snapshot.Namespace) {
	if !argo.impersonates || !project.deploysTo("") {
		return
	}
	for _, namespace := range namespaces {
		if account, _ := project.syncAccount("", namespace.Name); account.Namespace == namespace.Name {
			b.syncAs(from, argo, project, account)
		}
	}
}

func (b *builder) syncAs(from vertex, argo *argoCD, project *argoProject, account rbac.Subject) {
	b.whereAllowed(argo.Applier, impersonateAccount, scope{namespace: account.Namespace, name: account.Name}, func(_ scope, by *snapshot.Binding) {
		b.link(from, b.impersonated(account), syncedAs.about(project.Title()).assuming(project.assumption()).relyingOn(by))
	})
}

// syncAsItself links to what the controller's own permissions gain through the kinds that a project allows.
func (b *builder) syncAsItself(from vertex, argo *argoCD, project *argoProject) {
	assumption := project.assumption()
	if project.permitsClusterKind(rbac.APIGroup, snapshot.KindClusterRoleBinding) {
		b.link(from, b.impersonated(argo.Subject), syncedAs.about(project.Title()).assuming(assumption))
		return
	}
	how := makesController.about("Argo CD, in " + project.Title() + ",").assuming(assumption)
	b.syncClusterObjects(from, argo, project, how)

	var into []scope
	for _, namespace := range b.snapshot.Namespaces {
		if project.deploysTo(namespace.Name) {
			into = append(into, scope{namespace: namespace.Name})
		}
	}
	if len(into) == len(b.snapshot.Namespaces) && project.deploysTo(anotherName) {
		into = []scope{{}}
	}
	permitted := map[rbac.Request]bool{}
	for _, h := range b.heldBy(argo.Applier) {
		permitted[h.request] = project.permitsNamespaced(h.request.Group, b.kindOf(h.request))
	}
	for _, within := range into {
		gainsAll := false
		if project.permitsNamespaced(rbac.APIGroup, snapshot.KindRoleBinding) {
			b.whereAllowed(argo.Applier, rbac.AllResources.Request(), within, func(allowed scope, by *snapshot.Binding) {
				gainsAll = gainsAll || allowed == within
				place := cmp.Or(rbac.InNamespace(allowed.namespace), rbac.EveryNamespace)
				b.link(from, b.gained(anyRule, place), syncedWithin.about(project.Title()).assuming(assumption).relyingOn(by))
			})
		}
		// With every permission in the namespace, only the shorter path through a pod is worth adding.
		b.createObjectsIn(from, argo.Applier, within, func(r rbac.Request) bool {
			return permitted[r] && (!gainsAll || slices.Contains(b.known.runPod.requests, r))
		}, how)
	}
}

func (b *builder) syncClusterObjects(from vertex, argo *argoCD, project *argoProject, how *move) {
	// Every cluster binds this role to everyone, so whoever may change it needs no other.
	const boundToEveryone = "system:basic-user"
	anyRole := project.permitsClusterObject(rbac.APIGroup, snapshot.KindClusterRole, boundToEveryone)
	uses := func(h heldAbility) bool {
		return h.appliesManifest() && (h.clusterWide || b.snapshot.Catalog.ClusterScoped(h.request.Group, h.request.Resource)) &&
			project.permitsClusterKind(h.request.Group, b.kindOf(h.request))
	}
	changesRole := func(h heldAbility) bool {
		return h.request.Resource == "clusterroles" && slices.Contains(write, h.request.Verb)
	}
	b.delegate(from, argo.Applier, scope{}, func(h heldAbility) bool { return uses(h) && (anyRole || !changesRole(h)) }, how)
	if anyRole {
		return
	}
	for _, role := range snapshot.InNamespace(b.snapshot.Roles, "") {
		if project.permitsClusterObject(rbac.APIGroup, role.Kind, role.Name) {
			b.delegate(from, argo.Applier, scope{role: role.Name}, func(h heldAbility) bool { return h.request.Resource == "clusterroles" && uses(h) }, how)
		}
	}
}

// kindOf returns the kind of a request's resource, also for a controller whose CRDs are not in the input.
func (b *builder) kindOf(request rbac.Request) string {
	if resource, known := b.snapshot.Catalog.Lookup(request.Group, request.Resource); known {
		return resource.Kind
	}
	return b.known.kinds[request.Permission().Target()]
}
