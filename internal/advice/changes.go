package advice

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/snapshot"
)

// namesShown is how many names a sentence has.
const namesShown = 3

// inOrder lists the kinds so that no change spoils a later one.
var inOrder = []reach.SupportKind{reach.Unused, reach.TokenSecret, reach.NoLockdown, reach.PrivilegedPods, reach.Placement, reach.Membership}

// changesFor returns the changes that take the supports away.
func (p *planner) changesFor(supports []reach.Support) []*Change {
	supports = slices.SortedFunc(slices.Values(supports), func(a, b reach.Support) int {
		return cmp.Or(cmp.Compare(slices.Index(inOrder, a.Kind), slices.Index(inOrder, b.Kind)), a.Object.Compare(b.Object), a.Subject.Compare(b.Subject))
	})
	var changes []*Change
	var taken []string
	for len(supports) > 0 {
		first, alike := supports[0], 1
		// One change has all the subjects of a binding, or all the subjects to narrow.
		for alike < len(supports) && first.Kind != reach.Placement && supports[alike].Kind == first.Kind && supports[alike].Object == first.Object {
			alike++
		}
		subjects := lists.Map(supports[:alike], func(s reach.Support) rbac.Subject { return s.Subject })
		var change *Change
		switch supports = supports[alike:]; first.Kind {
		case reach.Unused:
			change = p.removeUnused(subjects)
		case reach.TokenSecret:
			change = p.deleteToken(first.Object)
		case reach.NoLockdown:
			change = lockDown(p.applier(first))
		case reach.PrivilegedPods:
			change = p.enforcePodSecurity(p.snapshot.Namespace(first.Object.Name))
		case reach.Placement:
			change = p.move(first.Subject, taken)
			taken = append(taken, change.replacement.Namespace)
		case reach.Membership:
			change = p.removeSubjects(p.snapshot.Binding(first.Object), subjects)
		}
		p.addCommands(change)
		changes = append(changes, change)
	}
	return changes
}

// titles names the workloads without those that another of them controls.
func titles(workloads []*snapshot.Workload) string {
	top := lists.Filter(workloads, func(w *snapshot.Workload) bool {
		return !slices.ContainsFunc(workloads, func(owner *snapshot.Workload) bool { return owner.Kind == w.OwnerKind && owner.Name == w.OwnerName })
	})
	return words.Few(lists.Map(top, func(w *snapshot.Workload) string { return w.Title() }), namesShown)
}

func subjectNames(subjects []rbac.Subject) string {
	return words.Few(lists.Map(subjects, rbac.Subject.String), namesShown)
}

func (p *planner) deleteToken(ref snapshot.Ref) *Change {
	secrets := snapshot.InNamespace(p.snapshot.TokenSecrets, ref.Namespace)
	secret := secrets[slices.IndexFunc(secrets, func(s *snapshot.TokenSecret) bool { return s.Name == ref.Name })]
	change := &Change{
		Kind: DeleteToken, Edits: []Edit{{Object: &secret.Meta, Action: Delete}},
		Text:       fmt.Sprintf("delete %s, the token of %s that never expires", secret.Title(), rbac.ServiceAccount(ref.Namespace, secret.ServiceAccount)),
		MightBreak: []string{"Whatever has a copy of the token, such as a CI system, needs a new one from `kubectl create token`."},
		apply: func(objects *snapshot.Objects) {
			objects.TokenSecrets = slices.DeleteFunc(objects.TokenSecrets, func(s *snapshot.TokenSecret) bool { return s == secret })
		},
	}
	if mounting := p.mounting(ref); len(mounting) > 0 {
		change.MightBreak = append(change.MightBreak, secret.Title()+" is used by "+titles(mounting)+".")
	}
	if secret.Finalized {
		change.MightBreak = append(change.MightBreak, secret.Title()+" has a finalizer, so check that it is really gone.")
	}
	return change
}

func podSecurityText(namespaces ...string) string {
	return "enforce the baseline Pod Security level in " + words.Few(namespaces, namesShown)
}

func (p *planner) enforcePodSecurity(namespace *snapshot.Namespace) *Change {
	labels := map[string]string{access.LabelPodSecurity: access.LevelBaseline}
	change := &Change{
		Kind: EnforcePodSecurity, Text: podSecurityText(namespace.Name), Edits: []Edit{{Object: &namespace.Meta, Action: Label, Labels: labels}},
		MightBreak: []string{"New pods are refused if they are privileged or use the host. To list such pods first, add `--dry-run=server`."},
		apply: func(objects *snapshot.Objects) {
			changed := &snapshot.Namespace{Meta: namespace.Meta}
			changed.Implied, changed.Labels = false, maps.Clone(labels)
			for key, value := range namespace.Labels {
				changed.Labels[key] = cmp.Or(labels[key], value)
			}
			objects.Namespaces = append(slices.DeleteFunc(objects.Namespaces, func(n *snapshot.Namespace) bool { return n == namespace }), changed)
		},
	}
	if refused := p.withHostAccess()[namespace.Name]; len(refused) > 0 {
		change.MightBreak = []string{"New pods of " + titles(refused) + " will be refused, because they use the host. Move them to another namespace first."}
	}
	return change
}

func lockDown(x *reach.Applier) *Change {
	flags := lists.Map(x.Lockdown, func(setting reach.Setting) string { return setting.Flag })
	index := x.Container()
	container, path := x.Workload.Pod.Containers[index], fmt.Sprintf("/spec/template/spec/containers/%d", index)
	patch := []Operation{{"test", path + "/name", container.Name}}
	// Only a manifest shows that there are no arguments. Of a cluster's, most are not kept.
	if len(container.Args) == 0 && container.Environment != nil {
		patch = append(patch, Operation{"test", path + "/args", json.RawMessage("null")}, Operation{"add", path + "/args", flags})
	} else {
		patch = append(patch, lists.Map(flags, func(flag string) Operation { return Operation{"add", path + "/args/-", flag} })...)
	}
	change := &Change{
		Kind: LockDown, Text: "set " + words.Join(flags, "and") + " in " + x.Workload.Title(),
		Edits:      []Edit{{Object: &x.Workload.Meta, Action: Patch, Patch: patch}},
		MightBreak: lists.Map(x.Lockdown, func(setting reach.Setting) string { return words.Sentence(cmp.Or(setting.Effect, "see "+setting.Flag)) }),
		apply: func(objects *snapshot.Objects) {
			changed, template := *x.Workload, *x.Workload.Pod.PodTemplate
			template.Containers = slices.Clone(template.Containers)
			template.Containers[index].Args, changed.Pod.PodTemplate = slices.Concat(container.Args, flags), &template
			objects.Workloads[slices.Index(objects.Workloads, x.Workload)] = &changed
		},
	}
	if applied := x.AppliedAsItself(); len(applied) > 0 {
		names := lists.Map(applied, func(a reach.Applied) string { return a.Object.Title() })
		change.MightBreak = append(change.MightBreak, "First give a service account to "+words.Few(names, namesShown)+".")
	}
	return change
}

func (p *planner) removeSubjects(binding *snapshot.Binding, subjects []rbac.Subject) *Change {
	isRemoved := func(bound snapshot.BoundSubject) bool { return slices.Contains(subjects, bound.Subject) }
	edit := Edit{Object: &binding.Meta, Action: Patch}
	for i, bound := range slices.Backward(binding.Subjects) {
		if isRemoved(bound) {
			edit.Patch = append(append(edit.Patch, testSubject(binding, i)...), Operation{Op: "remove", Path: subjectPath(i)})
		}
	}
	change := &Change{Kind: RemoveSubject, Text: "take " + subjectNames(subjects) + " out of " + binding.Title(), MightBreak: p.whatLoses(binding, subjects)}
	if !binding.BuiltIn && !slices.ContainsFunc(binding.Subjects, func(bound snapshot.BoundSubject) bool { return !isRemoved(bound) }) {
		edit = Edit{Object: &binding.Meta, Action: Delete}
		change.Text = "delete " + binding.Title() + ", which binds " + subjectNames(subjects)
	}
	change.Edits = []Edit{edit}
	change.apply = func(objects *snapshot.Objects) {
		objects.Bindings = slices.DeleteFunc(objects.Bindings, func(b *snapshot.Binding) bool {
			if b.Ref() == binding.Ref() {
				b.Subjects = slices.DeleteFunc(slices.Clone(b.Subjects), isRemoved)
			}
			return b.Ref() == binding.Ref() && edit.Action == Delete
		})
	}
	return change
}

func (p *planner) whatLoses(binding *snapshot.Binding, subjects []rbac.Subject) []string {
	if !slices.ContainsFunc(subjects, func(s rbac.Subject) bool { return !p.isGone(s) }) {
		return []string{"Nothing, because the cluster has no " + subjectNames(subjects) + "."}
	}
	who := "whoever acts as " + subjectNames(subjects)
	if workloads := slices.Concat(lists.Map(subjects, p.snapshot.TopWorkloadsAs)...); len(workloads) > 0 {
		who = titles(workloads)
	}
	return []string{
		words.Sentence(who + " will lose the permissions of " + binding.RoleTitle() + " " + binding.Scope().String()),
		"If some of them are required, bind a smaller role first.",
	}
}

func subjectPath(index int) string { return fmt.Sprintf("/subjects/%d", index) }

// testSubject makes a patch fail, and change nothing, if the binding's subjects have moved since they were read.
func testSubject(binding *snapshot.Binding, index int) []Operation {
	bound := binding.Subjects[index]
	subject := bound.Subject
	if bound.AsUser || subject.Kind == rbac.KindNode {
		return []Operation{{"test", subjectPath(index) + "/name", subject.Username()}}
	}
	tests := []Operation{{"test", subjectPath(index) + "/name", subject.Name}}
	// In its own namespace, an account may be written without one.
	if subject.Namespace != binding.Namespace && subject.Namespace != "" {
		tests = append(tests, Operation{"test", subjectPath(index) + "/namespace", subject.Namespace})
	}
	return tests
}
