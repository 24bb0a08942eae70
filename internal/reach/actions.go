package reach

import (
	"cmp"
	"slices"
	"strings"

	"leastwise/internal/rbac"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

var (
	appliedAsSelf   = &move{route: route.Applier, clause: "make {object} apply it as {to}, because the object names no service account"}
	appliedAsNamed  = &move{route: route.Applier, clause: "make {object} apply it as {to}, the service account that the object names"}
	makesController = &move{clause: "make {object}", continues: true}
	createdAs       = &move{route: route.Applier, clause: "make {object} create any object as {to}"}
	getsRole        = &move{route: route.Applier, clause: "make {object} run code under a new binding, and so gain {to}"}
	receivesToken   = &move{route: route.Applier, clause: "make {object} send out the token of {to}"}
	receivesSecret  = &move{clause: "make {object} send out a Secret"}
	suppliesSecret  = &move{clause: "make {object} write a Secret"}
	changesNewPod   = &move{clause: "make {object} change a new pod, and so", continues: true}
)

func (t *abilities) addApplier(x *Applier, customs *customIndex) {
	for i := range x.Actions {
		action := &x.Actions[i]
		switch action.Acts {
		case route.SuppliesManifests:
			t.addSourceWriting(x, action, customs)
		case route.SyncsProjects:
			t.addArgoCD(x, action)
		case route.Applies:
			t.addApplying(x, action)
		default:
			acting := t.addAction(action, func(b *builder, from vertex, within scope) {
				b.act(from, x, action, b.takers(x, action, within, false))
			})
			if action.Through.NamespaceSelectorField != "" {
				t.addLabelling(x, action, acting)
			}
		}
	}
}

// addAction lets the objects of an action lead to its gains, in each namespace that is watched.
func (t *abilities) addAction(action *ActiveAction, gains func(b *builder, from vertex, within scope)) (acting *ability) {
	acting = t.addObjectWriting(action.Objects, &ability{})
	if len(action.With) > 0 {
		acting = t.inTwoRequests(acting, t.addObjectWriting(action.With, &ability{}), &ability{})
	}
	acting.linkGains = action.whereWatched(gains)
	return acting
}

func (a *ActiveAction) whereWatched(gains func(*builder, vertex, scope)) func(*builder, vertex, scope) {
	return func(b *builder, from vertex, covered scope) {
		for _, within := range a.watched.scopes(b, covered) {
			gains(b, from, within)
		}
	}
}

func (t *abilities) addApplying(x *Applier, action *ActiveAction) {
	applies := func(assumption string) func(*builder, vertex, scope) {
		return func(b *builder, from vertex, within scope) {
			b.apply(from, x, within, bothAssumptions(action.Assumption, assumption))
		}
	}
	if !x.flags.switched(x.Operator.Flags.LocalSources) {
		t.addAction(action, applies(""))
		return
	}
	writing := t.addAction(action, applies("the namespace has a source whose manifests the object can patch"))
	sources := t.register(ability{requests: requests(slices.Concat(create, write), x.Operator.Sources...), names: namesIgnored})
	t.inTwoRequests(writing, sources, &ability{linkGains: action.whereWatched(applies(""))})
}

func (b *builder) apply(from vertex, x *Applier, covered scope, assumption string) {
	if x.DefaultAccount == "" {
		b.link(from, b.impersonated(x.Subject), appliedAsSelf.about(x.Operator.Name).assuming(assumption).restingOn(x.missingLockdown()))
	} else if x.Operator.AccountField == "" {
		covered.name = x.DefaultAccount
	}
	if x.DefaultAccount != "" || x.Operator.AccountField != "" {
		b.whereAllowed(x, impersonateAccount, covered, func(within scope, by *snapshot.Binding) {
			b.impersonateAccounts(from, within, appliedAsNamed.about(x.Operator.Name).assuming(assumption).relyingOn(by))
		})
	}
}

// act links an object that is written to what the controller does with it.
func (b *builder) act(from vertex, x *Applier, action *ActiveAction, takers []taker) {
	for _, taken := range takers {
		how := func(m *move) *move {
			return m.about(taken.name).assuming(action.Assumption).assuming(taken.assumption)
		}
		target := x.targetOf(action, taken.scope)
		switch action.Acts {
		case route.RunsPods:
			b.delegate(from, &Applier{Subject: taken.account}, target, func(h heldAbility) bool {
				return h.ability == b.known.runPod && h.request.Permission().Target() == cmp.Or(action.Creates, "pods")
			}, how(makesController))
		case route.ChangesPods:
			b.link(from, b.capability(b.known.runPod, target), how(changesNewPod).assuming("a pod is later created in that namespace"))
		case route.EntersPods:
			b.delegate(from, x, target, sending("create", "pods/exec"), how(makesController))
		case route.RequestsTokens:
			b.delegate(from, x, target, sending("create", "serviceaccounts/token"), how(makesController))
		case route.ReadsSecrets:
			b.readSecretsThrough(from, x, target, how(receivesSecret))
		case route.WritesSecrets:
			b.delegate(from, x, target, sending("create", "secrets"), how(suppliesSecret))
			b.delegate(from, x, target, sending("update", "secrets"), how(suppliesSecret))
		case route.SendsToken:
			b.link(from, b.token(taken.account), how(receivesToken))
		case route.GrantsRole:
			b.grantRole(from, x, action, how)
		case route.CreatesObjects:
			if action.Confined {
				b.createObjectsIn(from, x, target, func(rbac.Request) bool { return true }, how(makesController))
			} else {
				b.link(from, b.impersonated(taken.account), how(createdAs))
			}
		}
	}
}

// targetOf returns where the controller acts for an object that is written within a scope.
func (x *Applier) targetOf(action *ActiveAction, written scope) scope {
	if action.AnyNamespace {
		return scope{}
	}
	flag, fallback, hasFlag := strings.Cut(action.NamespaceFlag, "=")
	if !hasFlag {
		return written
	}
	if names := x.namespacesIn(cmp.Or(x.flags.value(flag), fallback)); len(names) == 1 {
		return scope{namespace: names[0]}
	}
	return scope{}
}

// secretReader is a waypoint at which a controller reads a namespace's Secrets, or one of them, for an author.
type secretReader struct {
	scope
	vertex
}

func (b *builder) readSecretsThrough(from vertex, x *Applier, covered scope, how *move) {
	gets := sending("get", "secrets")
	b.delegate(from, x, covered, gets, how)
	b.whereAllowed(x, rbac.Request{Verb: "get", Resource: "secrets"}, covered, func(within scope, by *snapshot.Binding) {
		b.link(from, b.set(setKey{"sent Secrets", within.namespace, within.name}, func(set vertex) {
			b.secretReaders = append(b.secretReaders, secretReader{within, set})
		}), how.relyingOn(by))
	})
}

// grantRole links to the ClusterRole that a controller binds for an author. Where the role is not known,
// the controller's own permissions are the limit, and a server has them all.
func (b *builder) grantRole(from vertex, x *Applier, action *ActiveAction, how func(*move) *move) {
	if x.Workload == nil {
		b.link(from, adminVertex, how(getsRole))
		return
	}
	gained, clause := b.impersonated(x.Subject), createdAs
	if role := b.snapshot.Role(snapshot.Ref{Name: x.flags.value(action.RoleFlag)}); role != nil {
		gained, clause = b.gained(role, rbac.ClusterWide), getsRole
	}
	for _, h := range b.heldBy(x) {
		if h.ability == b.known.createClusterRoleBinding {
			b.link(from, gained, how(clause).relyingOn(h.by))
		}
	}
}
