package advice

import (
	"cmp"
	"path"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/snapshot"
)

// cost ranks changes by how much they might break.
type cost int8

const (
	// costNothing is for what is known to be unused.
	costNothing cost = 1
	costSetting cost = 2
	costFlags   cost = 3
	// costGentle is the most for a change that takes no access that is in use.
	costGentle cost = 4
	// costVagueAccess is for access that was given to nobody in particular, or to an account that runs nothing.
	costVagueAccess  cost = 5
	costStopsPods    cost = 7
	costPeopleAccess cost = 8
	costOwnAccess    cost = 10
	costAddOnAccess  cost = 20
	impossible       cost = 100
)

// compareValue puts first the change that closes more for its cost. The cost counts twice, so that a gentler change
// comes first unless it closes far fewer subjects.
func compareValue(closesA int, costA cost, closesB int, costB cost) int {
	return cmp.Compare(closesB*int(costA)*int(costA), closesA*int(costB)*int(costB))
}

func (p *planner) costOf(support reach.Support) cost {
	switch support.Kind {
	case reach.Membership:
		return p.costOfRemoving(p.snapshot.Binding(support.Object), support.Subject)
	case reach.TokenSecret:
		if len(p.mounting(support.Object)) > 0 {
			return costGentle
		}
		return costSetting
	case reach.PrivilegedPods:
		return p.costOfPodSecurity(support.Object.Name)
	case reach.NoLockdown:
		if x := p.applier(support); x != nil && hasTemplate(x.Workload) && takesArguments(x.Workload.Pod.Containers[x.Container()]) {
			return costFlags
		}
	case reach.Placement:
		if p.isMovable(support.Subject) {
			return costGentle
		}
	case reach.Unused:
		return costNothing
	}
	return impossible
}

func (p *planner) costOfRemoving(binding *snapshot.Binding, subject rbac.Subject) cost {
	switch {
	case binding == nil || binding.Derived:
		return impossible
	case p.Origins.OfGrant(binding, subject).Kind != diag.Own:
		return costAddOnAccess
	case subject.IsPeople():
		return costPeopleAccess
	case subject.Kind != rbac.KindServiceAccount:
		return costVagueAccess
	case p.isGone(subject):
		return costNothing
	case len(p.snapshot.WorkloadsAs(subject)) == 0:
		return costVagueAccess
	default:
		return costOwnAccess
	}
}

// isGone reports whether the subject is an account that is known not to exist.
func (p *planner) isGone(subject rbac.Subject) bool {
	return p.snapshot.Cluster != nil && subject.Kind == rbac.KindServiceAccount && p.Graph.IsAbsent(subject)
}

func (p *planner) costOfPodSecurity(namespace string) cost {
	switch {
	case namespace == snapshot.SystemNamespace || p.snapshot.Namespace(namespace) == nil:
		return impossible
	case len(p.withHostAccess()[namespace]) > 0:
		return costStopsPods
	default:
		return costSetting
	}
}

func indexHostAccess(s *snapshot.Snapshot) map[string][]*snapshot.Workload {
	workloads := lists.Filter(s.Workloads, func(w *snapshot.Workload) bool { return w.Pod.UsesHost || len(w.Pod.HostAccess) > 0 })
	return lists.GroupBy(workloads, func(w *snapshot.Workload) string { return w.Namespace }).Items
}

func (p *planner) mounting(secret snapshot.Ref) []*snapshot.Workload {
	return lists.Filter(snapshot.InNamespace(p.snapshot.Workloads, secret.Namespace), func(w *snapshot.Workload) bool {
		return slices.Contains(w.Pod.Secrets, secret.Name)
	})
}

// hasTemplate reports whether kubectl knows the workload by its kind alone, and finds its pod at spec.template.
func hasTemplate(w *snapshot.Workload) bool {
	return w.Group == "apps" && slices.Contains([]string{"Deployment", "StatefulSet", snapshot.KindDaemonSet}, w.Kind)
}

// takesArguments reports whether the program would read more arguments as flags. A shell keeps them for itself.
func takesArguments(c snapshot.Container) bool {
	words := slices.Concat(c.Command, c.Args)
	isShell := func(word string) bool {
		return slices.Contains([]string{"sh", "ash", "bash", "dash", "zsh"}, path.Base(word))
	}
	return len(words) == 0 || words[len(words)-1] != "--" && !slices.ContainsFunc(words, isShell)
}

func (p *planner) applier(support reach.Support) *reach.Applier {
	for _, x := range p.Graph.Appliers() {
		if x.Workload.Ref() == support.Object && x.Subject == support.Subject && len(x.Lockdown) > 0 {
			return &x
		}
	}
	return nil
}

// isMovable reports whether an account has power beyond its namespace, runs only what can be made again elsewhere, and
// shares the namespace with others whom the owner let in.
func (p *planner) isMovable(account rbac.Subject) bool {
	workloads, attachments := p.snapshot.TopWorkloadsAs(account), p.Authorizer.AttachedTo(account)
	if defined := p.snapshot.ServiceAccount(account); defined == nil || defined.BuiltIn || len(workloads) == 0 {
		return false
	}
	for _, w := range workloads {
		// A volume stays behind, and may be deleted with its workload.
		hasData := w.Kind == "StatefulSet" || len(w.Pod.Claims) > 0
		if hasData || w.OwnerName != "" || w.Derived || !hasTemplate(w) && (w.Group != "batch" || w.Kind != "CronJob") {
			return false
		}
	}
	beyond := false
	for _, attachment := range attachments {
		if attachment.Binding.Derived || attachment.Bound.Default {
			return false
		}
		beyond = beyond || attachment.Binding.Namespace != account.Namespace
	}
	return beyond && slices.ContainsFunc(snapshot.InNamespace(p.snapshot.Bindings, account.Namespace), func(binding *snapshot.Binding) bool {
		return slices.ContainsFunc(binding.Subjects, func(bound snapshot.BoundSubject) bool {
			return bound.Subject != account && !bound.Default && p.Origins.OfGrant(binding, bound.Subject).Kind == diag.Own
		})
	})
}
