package access

import (
	"maps"
	"slices"
	"strings"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Subjects returns everyone that the Snapshot defines, binds, or runs a workload as or on, sorted.
func (a *Authorizer) Subjects() []rbac.Subject { return slices.Clip(a.subjects()) }

// Knows reports whether the subject is among Subjects.
func (a *Authorizer) Knows(subject rbac.Subject) bool {
	_, found := slices.BinarySearchFunc(a.subjects(), subject, rbac.Subject.Compare)
	return found
}

func (a *Authorizer) collectSubjects() []rbac.Subject {
	// Most subjects are the Snapshot's accounts, which are sorted already.
	accounts := lists.Map(a.Snapshot.ServiceAccounts, (*snapshot.ServiceAccount).Subject)
	known := lists.SetOf(accounts)
	var others []rbac.Subject
	add := func(subject rbac.Subject) {
		if !known[subject] {
			known[subject], others = true, append(others, subject)
		}
	}
	for subject := range a.attached {
		add(subject)
	}
	for _, member := range a.Snapshot.Members {
		add(member.Subject)
	}
	nodes := make(map[string]bool, len(a.Snapshot.Nodes))
	for _, node := range a.Snapshot.Nodes {
		nodes[node.Name] = true
	}
	var last rbac.Subject
	for _, workload := range a.Snapshot.Workloads {
		if account := workload.Subject(); account != last {
			add(account)
			last = account
		}
		if workload.Kind == snapshot.KindPod && workload.Pod.NodeName != "" {
			nodes[workload.Pod.NodeName] = true
		}
	}
	for name := range nodes {
		add(rbac.Node(name))
	}
	slices.SortFunc(others, rbac.Subject.Compare)
	return lists.Merge(accounts, others, rbac.Subject.Compare)
}

// Members returns the subjects that are known to get the group on authenticating, sorted. An identity provider may put
// others in it too.
func (a *Authorizer) Members(group string) []rbac.Subject {
	implicit, listed := a.implicitMembers(group), a.listedMembers()[group]
	if len(listed) == 0 {
		return implicit
	}
	return slices.Compact(lists.Merge(implicit, listed, rbac.Subject.Compare))
}

func (a *Authorizer) indexMembers() map[string][]rbac.Subject {
	index := map[string][]rbac.Subject{}
	for _, member := range a.Snapshot.Members {
		index[member.Group] = append(index[member.Group], member.Subject)
	}
	return index
}

func (a *Authorizer) implicitMembers(group string) []rbac.Subject {
	switch group {
	case rbac.GroupServiceAccounts:
		return a.subjectsBetween(rbac.Subject{Kind: rbac.KindServiceAccount}, rbac.Subject{Kind: rbac.KindUser})
	case rbac.GroupNodes:
		return a.subjectsBetween(rbac.Subject{Kind: rbac.KindNode}, rbac.Subject{Kind: rbac.KindServiceAccount})
	case rbac.GroupUnauthenticated:
		return []rbac.Subject{rbac.FromUsername(rbac.UserAnonymous)}
	case rbac.GroupAuthenticated:
		return slices.DeleteFunc(slices.Clone(a.subjects()), func(subject rbac.Subject) bool {
			return subject.Kind == rbac.KindGroup || subject.Username() == rbac.UserAnonymous
		})
	}
	if namespace, ok := strings.CutPrefix(group, rbac.GroupServiceAccounts+":"); ok {
		return a.subjectsBetween(rbac.ServiceAccount(namespace, ""), rbac.ServiceAccount(namespace+"\x00", ""))
	}
	return nil
}

func (a *Authorizer) subjectsBetween(from, before rbac.Subject) []rbac.Subject {
	start, _ := slices.BinarySearchFunc(a.subjects(), from, rbac.Subject.Compare)
	end, _ := slices.BinarySearchFunc(a.subjects(), before, rbac.Subject.Compare)
	return a.subjects()[start:end:end]
}

// Holder is a subject with the grants that allow it something.
type Holder struct {
	Subject rbac.Subject
	Grants  []Grant
	// Via lists the groups through which it has some of them.
	Via []rbac.Subject
}

// Query is a request without a user. It may leave the namespace or the name open.
type Query struct {
	rbac.Request
	// AnyScope includes grants of every namespace.
	AnyScope bool
	// OnlyNamed asks instead for the grants that allow the request only on objects of certain names.
	OnlyNamed bool
}

// WhoCan returns every subject that may make the query's request, sorted: the subjects of bindings, the
// known members of groups among them, and nodes that the Node authorizer allows.
func (a *Authorizer) WhoCan(query Query) []Holder {
	a = a.WithNamespaces(query.Namespace)
	holders := map[rbac.Subject]*Holder{}
	add := func(subject rbac.Subject, grants ...Grant) *Holder {
		if holders[subject] == nil {
			holders[subject] = &Holder{Subject: subject}
		}
		holders[subject].Grants = append(holders[subject].Grants, grants...)
		return holders[subject]
	}
	if !query.OnlyNamed {
		masters := add(rbac.Group(rbac.GroupMasters), mastersGrant).Subject
		for _, member := range a.Members(rbac.GroupMasters) {
			add(member, mastersGrant).Via = []rbac.Subject{masters}
		}
	}
	for _, node := range a.Members(rbac.GroupNodes) {
		if grants := a.nodeGrantsFor(node, query); len(grants) > 0 {
			add(node, grants...)
		}
	}
	var matches lists.Memo[*snapshot.Role, []*snapshot.Rule]
	matching := func(role *snapshot.Role) []*snapshot.Rule {
		return matches.Get(role, func() (rules []*snapshot.Rule) {
			for i := range role.Rules {
				if query.matches(&role.Rules[i].Rule) {
					rules = append(rules, &role.Rules[i])
				}
			}
			return rules
		})
	}
	for _, subject := range a.subjects() {
		grants := a.boundGrantsFor(subject, query, matching)
		if len(grants) == 0 {
			continue
		}
		add(subject, grants...)
		if subject.Kind == rbac.KindGroup {
			for _, member := range a.Members(subject.Name) {
				if holder := add(member, grants...); !slices.Contains(holder.Via, subject) {
					holder.Via = append(holder.Via, subject)
				}
			}
		}
	}
	sorted := make([]Holder, 0, len(holders))
	for _, subject := range slices.SortedFunc(maps.Keys(holders), rbac.Subject.Compare) {
		sorted = append(sorted, *holders[subject])
	}
	return sorted
}

func (a *Authorizer) boundGrantsFor(subject rbac.Subject, query Query, matching func(*snapshot.Role) []*snapshot.Rule) []Grant {
	var grants []Grant
	for _, attachment := range a.attached[subject] {
		if attachment.Role == nil {
			continue
		}
		if scope := attachment.Binding.Namespace; scope != "" {
			request := query.Request
			if query.AnyScope {
				request.Namespace = scope
			}
			if a.Realistic(request).Namespace != scope {
				continue
			}
		}
		for _, rule := range matching(attachment.Role) {
			grants = append(grants, attachment.Grant(rule))
		}
	}
	return grants
}

func (q Query) matches(rule *rbac.Rule) bool {
	if q.OnlyNamed {
		return q.Naming() != rbac.NeverNamed && rule.AllowsSomeName(q.Request) && !rule.Allows(q.Request)
	}
	return rule.Allows(q.Request)
}
