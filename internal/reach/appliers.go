package reach

import (
	"maps"
	"slices"

	"golang.org/x/mod/semver"

	"leastwise/internal/access"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

// Applier is an installed Operator.
type Applier struct {
	Operator *Operator
	Workload *snapshot.Workload
	Subject  rbac.Subject
	// Namespace is the only one that it watches, or "" for all.
	Namespace string
	// DefaultAccount is the account for objects that name none, or "" where that is the applier's own.
	DefaultAccount string
	// ClusterAdmin is set where its own account is cluster-admin.
	ClusterAdmin bool
	// Open is set where an object that names no account is applied as the applier itself, from
	// namespaces other than its own: the tenant lockdown is missing.
	Open bool
	// Lockdown lists the lockdown settings that are missing.
	Lockdown []Setting
	Objects  []Applied
	// Actions are the operator's that its settings and its version leave on.
	Actions []ActiveAction

	container *snapshot.Container
	flags     commandLine
}

// ActiveAction is an Action of one Applier.
type ActiveAction struct {
	*Action
	// Assumption is the action's own, together with what is unknown about this installation.
	Assumption string
	watched    watchedNamespaces
}

// Namespaces returns the only namespaces whose objects count, or nil.
func (a *ActiveAction) Namespaces() []string { return a.watched.only }

// Applied is an object that an Applier acts on.
type Applied struct {
	Object *snapshot.Custom
	// As is the identity that it is applied as. It is zero where that is, or may be, on another cluster.
	As rbac.Subject
	// Why says what chose the identity, such as "spec.serviceAccountName".
	Why string
	// ClusterAdmin is set where As is cluster-admin.
	ClusterAdmin bool
	Suspended    bool
}

// Appliers returns the operators found among the workloads, by namespace and name.
func (g *Graph) Appliers() []Applier { return withWorkloads(g.appliers) }

// FindAppliers returns what Graph.Appliers would, without building a graph.
func FindAppliers(a *access.Authorizer, extra []Operator) []Applier {
	pods := indexPods(a.Snapshot)
	return withWorkloads(findAppliers(a, &pods, extra))
}

func withWorkloads(appliers []Applier) []Applier {
	return slices.DeleteFunc(slices.Clone(appliers), func(x Applier) bool { return x.Workload == nil })
}

// findAppliers also returns the operators that are part of the server, which have no Workload.
func findAppliers(a *access.Authorizer, pods *podIndex, extra []Operator) []Applier {
	var found []Applier
	operators := withBuiltInOperators(extra)
	signs := indexSigns(operators)
	for _, w := range a.Snapshot.Workloads {
		if w.Pod.Mirror || w.Pod.Finished || pods.owner(w) != nil || !signs.mayRecognise(w) {
			continue
		}
		for i := range operators {
			container := operators[i].Recognise.container(w)
			if container == nil {
				continue
			}
			if !slices.ContainsFunc(found, func(replica Applier) bool {
				return replica.Operator == &operators[i] && replica.Subject == w.Subject() && launchedAlike(replica.container, container)
			}) {
				found = append(found, newApplier(a, &operators[i], w, container))
			}
		}
	}
	for i := range operators {
		x := Applier{Operator: &operators[i]}
		hasWorkload := slices.ContainsFunc(found, func(other Applier) bool { return other.Operator == x.Operator })
		if assumption, possible := x.Operator.inServer(a.Snapshot, hasWorkload); possible {
			for _, action := range x.Operator.allActions() {
				x.Actions = append(x.Actions, ActiveAction{Action: action, Assumption: bothAssumptions(assumption, action.Assuming)})
			}
			found = append(found, x)
		}
	}
	return found
}

func launchedAlike(a, b *snapshot.Container) bool {
	return a.Image == b.Image && slices.Equal(slices.Concat(a.Command, a.Args), slices.Concat(b.Command, b.Args)) && maps.Equal(a.Namespaces, b.Namespaces)
}

func bothAssumptions(first, second string) string {
	return move{assumption: first}.assuming(second).assumption
}

func newApplier(a *access.Authorizer, operator *Operator, w *snapshot.Workload, container *snapshot.Container) Applier {
	flags := commandLine(slices.Concat(container.Command, container.Args))
	x := Applier{
		Operator: operator, Workload: w, Subject: w.Subject(), container: container, flags: flags,
		Namespace:      watchedNamespace(operator.Flags, flags, w.Namespace),
		DefaultAccount: flags.value(operator.Flags.DefaultAccount),
		ClusterAdmin:   isClusterAdmin(a, w.Subject()),
		Lockdown:       slices.DeleteFunc(slices.Clone(operator.Lockdown), flags.has),
	}
	x.Open = operator.Acts == route.Applies && x.DefaultAccount == "" && x.Namespace != w.Namespace
	for _, action := range operator.allActions() {
		active, on := x.activate(a.Snapshot, action)
		if !on {
			continue
		}
		x.Actions = append(x.Actions, active)
		if active.watched.guessed {
			active.watched.only = nil
			active.Assumption = bothAssumptions(active.Assumption, action.Watches.Variable+" names the object's namespace")
			x.Actions = append(x.Actions, active)
		}
	}
	switch operator.Acts {
	case route.Applies:
		x.Objects = x.appliedObjects(a, x.applied)
	case route.SyncsProjects:
		x.Objects = x.appliedObjects(a, readArgoCD(a.Snapshot, &x).applied)
	}
	return x
}

func isClusterAdmin(a *access.Authorizer, subject rbac.Subject) bool {
	return !subject.IsZero() && a.Allowed(subject.User(), rbac.AllResources.Request())
}

func (x *Applier) activate(s *snapshot.Snapshot, action *Action) (active ActiveAction, on bool) {
	active = ActiveAction{Action: action, Assumption: action.Assuming, watched: x.watches(s, &action.Watches)}
	if x.flags.switched(action.OffWith) || action.OnlyWith != "" && !x.flags.switched(action.OnlyWith) {
		return active, false
	}
	if restrictions, configMap := x.setting(s, action.RestrictedBy); restrictions != "" {
		active.Assumption = bothAssumptions(active.Assumption, action.RestrictedBy.Key+" in "+configMap.Title()+" allows the object")
	}
	if len(action.FixedIn) == 0 {
		return active, true
	}
	fixed, known := hasFix(x.container.Image, action.FixedIn)
	if !known {
		active.Assumption = bothAssumptions(active.Assumption, x.Operator.Name+" is older than "+slices.MaxFunc(action.FixedIn, semver.Compare))
	}
	return active, !fixed
}

func (x *Applier) appliedObjects(a *access.Authorizer, applied func(*snapshot.Custom) (Applied, bool)) []Applied {
	var all []Applied
	for _, object := range within(a.Snapshot.Customs, x.Namespace, snapshot.InNamespace) {
		if !slices.ContainsFunc(x.Operator.Objects, func(kind ObjectKind) bool { return kind.describes(object) }) {
			continue
		}
		if result, acts := applied(object); acts {
			result.Object, result.ClusterAdmin = object, isClusterAdmin(a, result.As)
			result.Suspended = slices.Contains(valuesAt(object.Fields, "spec.suspend"), any(true))
			all = append(all, result)
		}
	}
	return all
}

func (x *Applier) applied(object *snapshot.Custom) (Applied, bool) {
	for _, field := range x.Operator.RemoteFields {
		if textAt(object.Fields, field) != "" {
			return Applied{Why: "it is applied to another cluster"}, true
		}
	}
	if named := textAt(object.Fields, x.Operator.AccountField); named != "" {
		return Applied{As: rbac.ServiceAccount(object.Namespace, named), Why: x.Operator.AccountField}, true
	}
	if x.DefaultAccount != "" {
		return Applied{As: rbac.ServiceAccount(object.Namespace, x.DefaultAccount), Why: "--" + x.Operator.Flags.DefaultAccount}, true
	}
	return Applied{As: x.Subject, Why: namesNoAccount}, true
}

const namesNoAccount = "it names no service account"

// Container returns the index of the controller's container in its Workload.
func (x *Applier) Container() int {
	return slices.IndexFunc(x.Workload.Pod.Containers, func(c snapshot.Container) bool { return c.Name == x.container.Name })
}

// missingLockdown returns nil for a controller that has no lockdown to set.
func (x *Applier) missingLockdown() *Support {
	if len(x.Lockdown) == 0 {
		return nil
	}
	return &Support{Kind: NoLockdown, Object: x.Workload.Ref(), Subject: x.Subject}
}

// AppliedAsItself returns the objects that name no service account, and so have the controller's permissions.
func (x *Applier) AppliedAsItself() []Applied {
	return lists.Filter(x.Objects, func(applied Applied) bool { return applied.Why == namesNoAccount })
}
