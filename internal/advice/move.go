package advice

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// move gives an account and its workloads a namespace of their own, which is none of those taken.
func (p *planner) move(account rbac.Subject, taken []string) *Change {
	moved := rbac.ServiceAccount(p.freeNamespace(account, taken), account.Name)
	workloads, defined := p.snapshot.TopWorkloadsAs(account), p.snapshot.ServiceAccount(account)
	change := &Change{
		Kind: MoveWorkload, replaces: account, replacement: moved,
		Text:       "move " + titles(workloads) + " with " + account.String() + " to a new namespace, " + moved.Namespace,
		MightBreak: []string{"The pods restart, and need their ConfigMaps, Secrets and Services in the new namespace."},
		Edits:      []Edit{{Object: &snapshot.Meta{Kind: "Namespace", Name: moved.Namespace}, Action: Create}},
	}
	namespace := &snapshot.Namespace{Meta: *change.Edits[0].Object}
	if level, enforced := p.snapshot.Namespace(account.Namespace).Labels[access.LabelPodSecurity]; enforced {
		namespace.Labels = map[string]string{access.LabelPodSecurity: level}
		change.Edits = append(change.Edits, Edit{Object: change.Edits[0].Object, Action: Label, Labels: namespace.Labels})
	}
	movesAccount := account.Name != snapshot.DefaultAccount
	if movesAccount {
		change.Edits = append(change.Edits, Edit{Object: &defined.Meta, Action: Move, To: moved.Namespace})
	}
	for _, attachment := range p.Authorizer.AttachedTo(account) {
		change.Edits = append(change.Edits, rebind(attachment.Binding, account, moved))
	}
	for _, w := range workloads {
		change.Edits = append(change.Edits, Edit{Object: &w.Meta, Action: Move, To: moved.Namespace})
	}
	change.apply = func(objects *snapshot.Objects) {
		for _, binding := range objects.Bindings {
			binding.Subjects = slices.Clone(binding.Subjects)
			for i := range binding.Subjects {
				if binding.Subjects[i].Subject == account {
					binding.Subjects[i].Subject = moved
				}
			}
		}
		for i, w := range objects.Workloads {
			if w.Subject() == account {
				objects.Workloads[i] = new(*w)
				objects.Workloads[i].Namespace = moved.Namespace
			}
		}
		objects.Namespaces = append(objects.Namespaces, namespace)
		copied := *defined
		copied.Namespace, copied.Implied = moved.Namespace, false
		objects.ServiceAccounts = append(slices.DeleteFunc(objects.ServiceAccounts, func(a *snapshot.ServiceAccount) bool { return a == defined && movesAccount }), &copied)
	}
	return change
}

func rebind(binding *snapshot.Binding, from, to rbac.Subject) Edit {
	edit := Edit{Object: &binding.Meta, Action: Patch}
	for i, bound := range binding.Subjects {
		if bound.Subject != from {
			continue
		}
		set := Operation{"add", subjectPath(i) + "/namespace", to.Namespace}
		if bound.AsUser {
			set = Operation{"add", subjectPath(i) + "/name", to.Username()}
		}
		edit.Patch = append(append(edit.Patch, testSubject(binding, i)...), set)
	}
	return edit
}

// freeNamespace names a namespace after the account. No binding may name an account in it either.
func (p *planner) freeNamespace(account rbac.Subject, taken []string) string {
	const room = validation.DNS1123LabelMaxLength - len("-99")
	stem := strings.ReplaceAll(account.Namespace+"-"+account.Name, ".", "-")
	if stem = strings.TrimRight(stem[:min(len(stem), room)], "-"); len(validation.IsDNS1123Label(stem)) > 0 {
		stem = "isolated"
	}
	name := stem
	for n := 2; slices.Contains(taken, name) || p.snapshot.Namespace(name) != nil || len(p.Authorizer.Members(rbac.GroupServiceAccounts+":"+name)) > 0; n++ {
		name = stem + "-" + strconv.Itoa(n)
	}
	return name
}
