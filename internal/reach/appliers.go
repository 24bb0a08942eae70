package reach

import (
	"cmp"
	"slices"
	"strings"

	"leastwise/internal/access"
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

	flags commandLine
}

// Applied is an object that an Applier acts on.
type Applied struct {
	Object *snapshot.Custom
	// As is the identity that it is applied as. It is zero where that is on another cluster.
	As rbac.Subject
	// Why says what chose the identity, such as "spec.serviceAccountName".
	Why string
	// ClusterAdmin is set where As is cluster-admin.
	ClusterAdmin bool
	Suspended    bool
}

// Appliers returns the operators found among the workloads, by namespace and name.
func (g *Graph) Appliers() []Applier { return slices.Clip(g.appliers) }

// FindAppliers returns what Graph.Appliers would, without building a graph.
func FindAppliers(a *access.Authorizer, extra []Operator) []Applier {
	pods := indexPods(a.Snapshot)
	return findAppliers(a, &pods, extra)
}

func findAppliers(a *access.Authorizer, pods *podIndex, extra []Operator) []Applier {
	var found []Applier
	operators := withBuiltInOperators(extra)
	for _, w := range a.Snapshot.Workloads {
		if w.Pod.Mirror || w.Pod.Finished || pods.owner(w) != nil {
			continue
		}
		for i := range operators {
			container := operators[i].Recognise.container(w)
			if container == nil {
				continue
			}
			flags := commandLine(slices.Concat(container.Command, container.Args))
			if !slices.ContainsFunc(found, func(replica Applier) bool {
				return replica.Operator == &operators[i] && replica.Subject == w.Subject() && slices.Equal(replica.flags, flags)
			}) {
				found = append(found, newApplier(a, &operators[i], w, flags))
			}
		}
	}
	return found
}

func newApplier(a *access.Authorizer, operator *Operator, w *snapshot.Workload, flags commandLine) Applier {
	isAdmin := func(subject rbac.Subject) bool {
		return !subject.IsZero() && a.Allowed(subject.User(), rbac.AllResources.Request())
	}
	x := Applier{
		Operator: operator, Workload: w, Subject: w.Subject(), flags: flags,
		Namespace:      watchedNamespace(operator.Flags, flags, w.Namespace),
		DefaultAccount: flags.value(operator.Flags.DefaultAccount),
		ClusterAdmin:   isAdmin(w.Subject()),
		Lockdown:       slices.DeleteFunc(slices.Clone(operator.Lockdown), flags.has),
	}
	x.Open = operator.Acts == route.Applies && x.DefaultAccount == "" && x.Namespace != w.Namespace
	applied := x.applied
	if operator.Acts == route.SyncsProjects {
		applied = readArgoCD(a.Snapshot, &x).applied
	}
	for _, object := range within(a.Snapshot.Customs, x.Namespace, snapshot.InNamespace) {
		if !slices.ContainsFunc(operator.Objects, func(kind ObjectKind) bool { return kind.describes(object) }) {
			continue
		}
		if result, acts := applied(object); acts {
			result.Object, result.ClusterAdmin = object, isAdmin(result.As)
			result.Suspended = slices.Contains(valuesAt(object.Fields, "spec.suspend"), any(true))
			x.Objects = append(x.Objects, result)
		}
	}
	return x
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

func (k ObjectKind) describes(object *snapshot.Custom) bool {
	group, _ := rbac.ParseTarget(k.Resource)
	return object.Kind == k.Kind && object.Group == group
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
	return Applied{As: x.Subject, Why: "it names no service account"}, true
}

var (
	createsObject   = &move{clause: "create {object}"}
	appliedAsSelf   = &move{route: route.Applier, clause: "make {object} apply it as {to}, because the object names no service account"}
	appliedAsNamed  = &move{route: route.Applier, clause: "make {object} apply it as {to}, the service account that the object names"}
	makesController = &move{clause: "make {object}", continues: true}
	changesObject   = &move{clause: "change {object}"}
)

func (t *abilities) addApplier(x *Applier) {
	writing := &ability{}
	switch x.Operator.Acts {
	case route.Applies:
		var sources *ability
		if x.flags.switched(x.Operator.Flags.LocalSources) {
			sources = t.register(ability{requests: requests(slices.Concat(create, write), x.Operator.Sources...), names: namesIgnored})
			t.inTwoRequests(writing, sources, &ability{linkGains: func(b *builder, from vertex, within scope) { b.apply(from, x, within, "") }})
		}
		writing.linkGains = func(b *builder, from vertex, within scope) {
			if sources == nil {
				b.apply(from, x, within, "")
			} else {
				b.apply(from, x, within, "the namespace has a source whose manifests the object can patch")
			}
		}
	case route.RunsPods:
		writing.linkGains = func(b *builder, from vertex, within scope) { b.runPodsThrough(from, x, within) }
	case route.SyncsProjects:
		t.addArgoCD(x, writing)
	}
	for _, kind := range x.Operator.Objects {
		t.addObjectWriting(kind, x.Namespace, writing)
	}
}

// addObjectWriting lets the permissions on a kind of object, in the watched namespace, lead to writing.
func (t *abilities) addObjectWriting(kind ObjectKind, watched string, writing *ability) {
	t.register(ability{requests: requests(create, kind.Resource), names: namesIgnored, linkGains: func(b *builder, from vertex, within scope) {
		if both, ok := within.intersect(scope{namespace: watched}); ok {
			b.link(from, b.capability(writing, both), createsObject.about(withArticle(kind.Kind)))
		}
	}})
	if kind.Editable {
		t.register(ability{requests: requests(write, kind.Resource), linkGains: func(b *builder, from vertex, within scope) {
			if both, ok := within.intersect(scope{namespace: watched}); ok {
				b.changeObjects(from, kind, both, writing)
			}
		}})
	}
}

func withArticle(kind string) string {
	if strings.ContainsAny(kind[:1], "AEIOU") {
		return "an " + kind
	}
	return "a " + kind
}

func (b *builder) changeObjects(from vertex, kind ObjectKind, covered scope, writing *ability) {
	kept := slices.ContainsFunc(snapshot.CustomKinds, func(k snapshot.CustomKind) bool { return k.Resource+"."+k.Group == kind.Resource })
	if !kept {
		how := changesObject.about(withArticle(kind.Kind)).assuming("such an object exists")
		b.link(from, b.capability(writing, scope{namespace: covered.namespace}), how)
		return
	}
	last := ""
	for _, object := range within(b.snapshot.Customs, covered.namespace, snapshot.InNamespace) {
		if kind.describes(object) && object.Namespace != last && covered.covers(object.Ref()) {
			last = object.Namespace
			b.link(from, b.capability(writing, scope{namespace: last}), changesObject.about(object.Title()))
		}
	}
}

// whereAllowed visits each part of a scope in which the applier may make a request, with the binding that says so.
func (b *builder) whereAllowed(x *Applier, request rbac.Request, covered scope, visit func(within scope, by *snapshot.Binding)) {
	for _, grant := range b.authorizer.Grants(x.Subject.User()) {
		both, overlaps := covered.intersect(scope{namespace: grant.Binding.Namespace})
		if !overlaps || !grant.Rule.AllowsSomeName(request) {
			continue
		}
		if len(grant.Rule.ResourceNames) == 0 {
			visit(both, grant.Binding)
		}
		for _, name := range grant.Rule.ResourceNames {
			if request.Naming() != rbac.NamedByApply && fits(both.name, name) {
				visit(scope{namespace: both.namespace, name: name}, grant.Binding)
			}
		}
	}
}

var (
	impersonateAccount = rbac.Request{Verb: "impersonate", Resource: "serviceaccounts"}
	createPod          = rbac.Request{Verb: "create", Resource: "pods"}
)

func (b *builder) apply(from vertex, x *Applier, covered scope, assumption string) {
	if x.DefaultAccount == "" {
		b.link(from, b.impersonated(x.Subject), appliedAsSelf.about(x.Operator.Name).assuming(assumption))
	} else if x.Operator.AccountField == "" {
		covered.name = x.DefaultAccount
	}
	if x.DefaultAccount != "" || x.Operator.AccountField != "" {
		b.whereAllowed(x, impersonateAccount, covered, func(within scope, by *snapshot.Binding) {
			b.impersonateAccounts(from, within, appliedAsNamed.about(x.Operator.Name).assuming(assumption).relyingOn(by))
		})
	}
}

func (b *builder) runPodsThrough(from vertex, x *Applier, covered scope) {
	how, restriction := makesController.about(x.Operator.Name), x.Operator.RestrictedBy
	if settings := b.snapshot.ConfigMap(x.Workload.Namespace, restriction.ConfigMap); settings != nil && settings.Data[restriction.Key] != "" {
		how.assumption = restriction.Key + " in " + settings.Title() + " allows the object"
	}
	b.whereAllowed(x, createPod, covered, func(within scope, by *snapshot.Binding) {
		b.link(from, b.capability(b.known.runPod, within), how.relyingOn(by))
	})
}
