package reach

import (
	"cmp"
	"maps"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

// powers are the permissions by which a controller counts as more powerful than an author who lacks one.
var powers = slices.Concat(
	requests([]string{"get", "list", "create"}, "secrets"),
	requests(create, "pods", "pods/exec", "serviceaccounts/token", "deployments.apps", "statefulsets.apps", "daemonsets.apps", "jobs.batch",
		"rolebindings."+rbac.APIGroup, "clusterrolebindings."+rbac.APIGroup))

// watcher is an account that watches a custom resource which no record describes.
type watcher struct {
	account rbac.Subject
	// request watches the resource, in the namespace of the binding.
	request rbac.Request
	at      diag.Position
	// named is set where its role names the resource's group.
	named     bool
	hasPath   bool
	powers    []rbac.Request
	isRunning bool
}

// unknownControllerGaps returns one gap for each controller that is more powerful than one of the
// authors, and watches a custom resource which that author may write.
func (g *Graph) unknownControllerGaps(authors []rbac.User, found *solution) []diag.Gap {
	if len(authors) == 0 {
		return nil
	}
	custom := indexResources(g.customResources())
	watchers := g.watchers(custom, found)
	if len(watchers) == 0 {
		return nil
	}
	type exposure struct {
		at        diag.Position
		authors   map[string]bool
		resources map[string]bool
	}
	exposures, writable := map[rbac.Subject]*exposure{}, map[*snapshot.Role][]string{}
	for _, author := range authors {
		for _, attachment := range g.authorizer.Attachments(author) {
			resources, known := writable[attachment.Role]
			if !known {
				resources = writableBy(attachment.Role, custom, watchers)
				writable[attachment.Role] = resources
			}
			for _, resource := range resources {
				w := g.strongerWatcher(watchers[resource], author, attachment.Binding.Namespace)
				if w == nil {
					continue
				}
				if exposures[w.account] == nil {
					exposures[w.account] = &exposure{w.at, map[string]bool{}, map[string]bool{}}
				}
				exposures[w.account].authors[attachment.Bound.Subject.String()], exposures[w.account].resources[resource] = true, true
			}
		}
	}
	var gaps []diag.Gap
	for account, e := range exposures {
		gaps = append(gaps, diag.GapUnknownController.New(e.at, "%s can write %s, which the more powerful %s watches; Leastwise does not know what that controller does with them",
			firstAndCount(e.authors, "other subject"), firstAndCount(e.resources, "other resource"), account))
	}
	return gaps
}

func firstAndCount(names map[string]bool, noun string) string {
	first := slices.Min(slices.Collect(maps.Keys(names)))
	if len(names) == 1 {
		return first
	}
	return first + " and " + words.Count(len(names)-1, noun)
}

func writableBy(role *snapshot.Role, custom resourceIndex, watchers map[string][]*watcher) []string {
	if role == nil {
		return nil
	}
	var resources []string
	for i := range role.Rules {
		rule := &role.Rules[i].Rule
		for _, resource := range custom.namedBy(rule) {
			allows := func(verb string) bool {
				return rule.AllowsSomeName(rbac.Request{Verb: verb, Group: resource.Group, Resource: resource.Name})
			}
			if slices.ContainsFunc([]string{"create", "patch", "update"}, allows) && watchers[resource.Target()] != nil {
				resources = append(resources, resource.Target())
			}
		}
	}
	slices.Sort(resources)
	return slices.Compact(resources)
}

// strongerWatcher returns the first watcher that sees what an author writes in a namespace, and can do more.
func (g *Graph) strongerWatcher(watchers []*watcher, author rbac.User, namespace string) *watcher {
	account := rbac.FromUsername(author.Name)
	for _, w := range watchers {
		_, sees := scope{namespace: namespace}.intersect(scope{namespace: w.request.Namespace})
		// The parts of one product write and watch each other's objects.
		sameProduct := w.account == account || w.named && account.Namespace == w.account.Namespace &&
			slices.ContainsFunc(watchers, func(peer *watcher) bool { return peer.account == account && peer.isRunning == w.isRunning })
		switch {
		case !sees || sameProduct || namespace != "" && g.snapshot.Catalog.ClusterScoped(w.request.Group, w.request.Resource):
		case w.hasPath || slices.ContainsFunc(w.powers, func(power rbac.Request) bool { return !g.authorizer.Allowed(author, power) }):
			return w
		}
	}
	return nil
}

// watchers returns, by resource, the accounts that are likeliest to be its controller first.
func (g *Graph) watchers(custom resourceIndex, found *solution) map[string][]*watcher {
	described, all := g.describedResources(), map[string][]*watcher{}
	byRole := map[*snapshot.Role][]watcher{}
	for _, account := range g.subjects {
		if account.Kind != rbac.KindServiceAccount {
			continue
		}
		var own []*watcher
		for _, attachment := range g.authorizer.AttachedTo(account) {
			watched, known := byRole[attachment.Role]
			if !known {
				watched = g.watchedBy(attachment.Role, custom, described)
				byRole[attachment.Role] = watched
			}
			for _, w := range watched {
				if !attachment.IsBuiltIn() && (w.named || attachment.Binding.Namespace == "" && g.mayBeController(account, w.request.Group)) {
					w.account, w.request.Namespace, w.at = account, attachment.Binding.Namespace, attachment.Bound.Position
					own = append(own, &w)
				}
			}
		}
		if len(own) == 0 {
			continue
		}
		held := powersOf(g.authorizer, account)
		for _, w := range own {
			w.powers, w.hasPath, w.isRunning = held, found.solved(g.sourceOf(account)), len(g.snapshot.WorkloadsAs(account)) > 0
			resource := rbac.Permission{Group: w.request.Group, Resource: w.request.Resource}.Target()
			all[resource] = append(all[resource], w)
		}
	}
	for _, list := range all {
		slices.SortStableFunc(list, func(a, b *watcher) int {
			return cmp.Or(lists.FalseFirst(b.named, a.named), lists.FalseFirst(b.isRunning, a.isRunning), lists.FalseFirst(b.hasPath, a.hasPath))
		})
	}
	return all
}

// mayBeController reports whether an account that may watch everything could be the controller of an API
// group. One that has records can be that only for the groups in them.
func (g *Graph) mayBeController(account rbac.Subject, group string) bool {
	hasRecord := false
	for i := range g.appliers {
		if x := &g.appliers[i]; x.Subject == account {
			if x.Operator.hasGroup(group) {
				return true
			}
			hasRecord = true
		}
	}
	return !hasRecord && len(g.snapshot.WorkloadsAs(account)) > 0
}

func (g *Graph) isCustom(group, resource string) bool {
	_, subresource := rbac.SplitResource(resource)
	_, served := g.snapshot.Catalog.Lookup(group, resource)
	return group != rbac.Wildcard && subresource == "" && !g.snapshot.Catalog.IsBuiltInGroup(group) && (served || g.snapshot.Cluster == nil)
}

// watchedBy returns the custom resources that a role may watch, other than the described ones.
// The roles for people, such as edit, are left out.
func (g *Graph) watchedBy(role *snapshot.Role, custom resourceIndex, described map[string]bool) []watcher {
	if role == nil || role.BuiltIn && role.Name != clusterAdminName {
		return nil
	}
	var watched []watcher
	for i := range role.Rules {
		rule := &role.Rules[i].Rule
		if !slices.ContainsFunc(rule.APIGroups, func(group string) bool { return !g.snapshot.Catalog.IsBuiltInGroup(group) }) {
			continue
		}
		for _, resource := range custom.namedBy(rule) {
			request := rbac.Request{Verb: "watch", Group: resource.Group, Resource: resource.Name}
			if rule.Allows(request) && !described[resource.Target()] {
				watched = append(watched, watcher{request: request, named: slices.Contains(rule.APIGroups, resource.Group)})
			}
		}
	}
	return watched
}

// customResources returns those that are served. Files may lack CRDs, so there the roles name more.
func (g *Graph) customResources() []snapshot.APIResource {
	catalog := g.snapshot.Catalog
	found := slices.DeleteFunc(catalog.All(), func(r snapshot.APIResource) bool { return !g.isCustom(r.Group, r.Name) })
	if g.snapshot.Cluster != nil {
		return found
	}
	seen := map[[2]string]bool{}
	for _, role := range g.snapshot.Roles {
		for _, rule := range role.Written {
			for _, group := range rule.APIGroups {
				if catalog.IsBuiltInGroup(group) {
					continue
				}
				for _, name := range rule.Resources {
					_, served := catalog.Lookup(group, name)
					if key := [2]string{group, name}; !served && !seen[key] && g.isCustom(group, name) && (name != rbac.Wildcard || !catalog.HasGroup(group)) {
						seen[key], found = true, append(found, snapshot.APIResource{Group: group, Name: name})
					}
				}
			}
		}
	}
	return found
}

// describedResources are those of which the installed controllers' records say all that matters.
func (g *Graph) describedResources() map[string]bool {
	described := map[string]bool{}
	for _, x := range g.appliers {
		for _, resource := range x.Operator.Harmless {
			described[resource] = true
		}
		for _, action := range x.Operator.allActions() {
			for _, kind := range action.Objects {
				described[kind.Resource] = described[kind.Resource] || !kind.Partial
			}
			described[projectKind.Resource] = described[projectKind.Resource] || action.Acts == route.SyncsProjects
		}
	}
	return described
}

func powersOf(a *access.Authorizer, account rbac.Subject) []rbac.Request {
	var held []rbac.Request
	for _, grant := range a.Grants(account.User()) {
		for _, power := range powers {
			power.Namespace = grant.Binding.Namespace
			if grant.Rule.Allows(power) && !slices.Contains(held, power) {
				held = append(held, power)
			}
		}
	}
	return held
}
