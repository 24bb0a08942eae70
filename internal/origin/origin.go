// Package origin tells the grants that came with an add-on or with the cluster from those that the cluster's owner made. Labels can be
// wrong or forged, so an origin only orders a report: it never changes a severity or passes a gate. In doubt, a grant
// is the owner's.
package origin

import (
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Origin says who made a grant or an object.
type Origin struct {
	Kind diag.Origin
	// Install is the name of the install that the binding or the object belongs to, or "".
	Install string
}

// Choices are the user's word on some installs, as patterns of their names.
type Choices struct{ Own, AddOns []string }

// Index answers for one Snapshot. It is not safe for concurrent use.
type Index struct {
	snapshot  *snapshot.Snapshot
	choices   Choices
	accounts  lists.Memo[rbac.Subject, account]
	teams     lists.Memo[string, bool]
	providers lists.Memo[string, bool]
	running   lists.Memo[string, map[string]bool]
}

// New does no work before it is asked.
func New(s *snapshot.Snapshot, choices Choices) *Index { return &Index{snapshot: s, choices: choices} }

// account is what a service account and its workloads say of their install.
type account struct {
	// marks are their own. Without a packaged one, guessed may name the install from an image or a namespace.
	marks   []mark
	guessed string
	known   *knownAddOn
	exists  bool
	runs    bool
}

func (x *Index) account(subject rbac.Subject) account {
	return x.accounts.Get(subject, func() (found account) {
		add := func(m *snapshot.Meta) {
			if mark := markOf(m); mark.name != "" && !slices.Contains(found.marks, mark) {
				found.marks = append(found.marks, mark)
			}
		}
		if defined := x.snapshot.ServiceAccount(subject); defined != nil {
			add(&defined.Meta)
			found.exists = true
		}
		workloads := x.snapshot.WorkloadsAs(subject)
		for _, w := range workloads {
			add(&w.Meta)
		}
		found.known, found.runs = runBy(workloads), len(workloads) > 0
		switch {
		case slices.ContainsFunc(found.marks, func(m mark) bool { return m.packaged }), subject.Name == snapshot.DefaultAccount:
		case found.known != nil:
			found.guessed = found.known.Name
		case found.runs && subject.Namespace != snapshot.SystemNamespace && strings.HasSuffix(subject.Namespace, "-system"):
			found.guessed = subject.Namespace
		}
		return found
	})
}

func (a account) isOf(install string) bool {
	return a.guessed == install || slices.ContainsFunc(a.marks, func(m mark) bool { return m.name == install })
}

// OfGrant returns the origin of a subject's place in a binding. The subject may be zero, to ask about the binding.
func (x *Index) OfGrant(binding *snapshot.Binding, subject rbac.Subject) Origin {
	if subject.IsZero() && len(binding.Subjects) > 0 {
		subject = binding.Subjects[0].Subject
	}
	if provider := x.ProviderOf(binding, subject); provider != "" {
		return Origin{diag.Provider, provider}
	}
	install := x.installOf(binding, subject)
	if install.name == "" || !x.comesWith(install.name, binding, subject) {
		return Origin{diag.Own, install.name}
	}
	return x.judge(install, subject)
}

func (x *Index) installOf(binding *snapshot.Binding, subject rbac.Subject) mark {
	install := markOf(&binding.Meta)
	if install.packaged || subject.Kind != rbac.KindServiceAccount {
		return install
	}
	role := x.snapshot.RoleOf(binding)
	if role == nil || role.BuiltIn && !strings.Contains(role.Name, "auth") {
		return install // An add-on binds a built-in role without labels only to delegate authentication.
	}
	if ofRole := markOf(&role.Meta); ofRole.packaged && role.Name == binding.Name && role.Namespace == binding.Namespace {
		return ofRole
	}
	if guessed := x.account(subject).guessed; guessed != "" && x.isLabelledAsAccount(binding, subject) {
		return mark{guessed, true}
	}
	return install
}

// isLabelledAsAccount is false for a binding that lacks the label of an install which labels its objects.
func (x *Index) isLabelledAsAccount(binding *snapshot.Binding, subject rbac.Subject) bool {
	defined := x.snapshot.ServiceAccount(subject)
	return defined == nil || olderName(&defined.Meta) == olderName(&binding.Meta)
}

// comesWith reports whether the install itself would bind the subject.
func (x *Index) comesWith(install string, binding *snapshot.Binding, subject rbac.Subject) bool {
	if subject.Kind != rbac.KindServiceAccount {
		return false
	}
	found := x.account(subject)
	if found.isOf(install) {
		return true
	}
	if addOn := known().byName[install]; addOn != nil && !found.exists && slices.Contains(addOn.OptionalAccounts, subject.Name) {
		return slices.ContainsFunc(binding.Subjects, func(other snapshot.BoundSubject) bool {
			return other.Subject.Namespace == subject.Namespace && x.account(other.Subject).isOf(install)
		})
	}
	// A binding has at least the subject that it came with.
	return len(binding.Subjects) == 1 && (!found.exists || x.snapshot.ServiceAccount(subject).BuiltIn)
}

// judge tells an add-on from an application of the owner's, which may have the same labels.
func (x *Index) judge(install mark, subject rbac.Subject) Origin {
	found, kind := x.account(subject), diag.Own
	switch {
	case isChosen(x.choices.Own, install.name):
	case isChosen(x.choices.AddOns, install.name), install.packaged && (found.known != nil || known().byName[install.name] != nil):
		kind = diag.AddOn
	case install.packaged && !x.belongsToTeam(subject.Namespace) && (found.runs || x.runsIn(install.name, subject.Namespace)):
		kind = diag.AddOn
	}
	return Origin{kind, install.name}
}

func isChosen(patterns []string, install string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return rbac.NewGlob(pattern).Matches(install) })
}

// runsIn looks in every namespace for "". It is true too for an input that has only RBAC.
func (x *Index) runsIn(install, namespace string) bool {
	return len(x.snapshot.Workloads) == 0 || x.running.Get(namespace, func() map[string]bool {
		workloads := x.snapshot.Workloads
		if namespace != "" {
			workloads = snapshot.InNamespace(workloads, namespace)
		}
		return lists.SetOf(lists.Map(workloads, func(w *snapshot.Workload) string { return markOf(&w.Meta).name }))
	})[install]
}

// belongsToTeam reports whether people have a binding in the namespace that does more than let them look.
func (x *Index) belongsToTeam(namespace string) bool {
	return namespace != "" && x.teams.Get(namespace, func() bool {
		return slices.ContainsFunc(snapshot.InNamespace(x.snapshot.Bindings, namespace), func(binding *snapshot.Binding) bool {
			return slices.ContainsFunc(binding.Subjects, func(bound snapshot.BoundSubject) bool { return bound.Subject.IsPeople() }) && !onlyReads(x.snapshot.RoleOf(binding))
		})
	})
}

func onlyReads(role *snapshot.Role) bool {
	return role != nil && !slices.ContainsFunc(role.Rules, func(rule snapshot.Rule) bool {
		return slices.ContainsFunc(rule.Verbs, func(verb string) bool { return !slices.Contains(rbac.ReadVerbs, verb) })
	})
}

// OfObject returns the origin of an object that is not a binding. The subject, which may be zero, is one that it concerns.
func (x *Index) OfObject(object *snapshot.Meta, subject rbac.Subject) Origin {
	install := markOf(object)
	if subject.Kind != rbac.KindServiceAccount {
		subject = rbac.Subject{Namespace: object.Namespace}
	}
	if !install.packaged {
		return Origin{diag.Own, install.name}
	}
	return x.judge(install, subject)
}

// AddsTo reports whether a role that the owner wrote gives its rules to another role, by aggregation.
func AddsTo(source, role *snapshot.Role) bool {
	return source != nil && source != role && !source.BuiltIn && !markOf(&source.Meta).packaged && markOf(&role.Meta).packaged
}
