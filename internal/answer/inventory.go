package answer

import (
	"fmt"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/lists"
	"leastwise/internal/needs/check"
	"leastwise/internal/rbac"
	"leastwise/internal/report/inventory"
	"leastwise/internal/snapshot"
)

// roleKey tells apart the ways in which a role can be bound: in a namespace, some of its rules are
// inert, and one that names Namespace objects depends on which namespace that is.
type roleKey struct {
	title      string
	namespaced bool
	namespace  string
}

type inventoryBuilder struct {
	inventory.Inventory
	authorizer *access.Authorizer
	bindings   map[*snapshot.Binding]int
	roles      map[roleKey]int
	ruleLists  map[string]int
	rules      map[string]int
}

func newInventory(a *access.Authorizer, evidence *check.Result) inventory.Inventory {
	b := &inventoryBuilder{
		Inventory:  inventory.Inventory{Subjects: []inventory.Subject{}, Bindings: []inventory.Binding{}, Roles: []inventory.Role{}, RuleLists: [][]int{}, Rules: [][]inventory.Target{}},
		authorizer: a, bindings: map[*snapshot.Binding]int{}, roles: map[roleKey]int{}, ruleLists: map[string]int{}, rules: map[string]int{},
	}
	b.Verbs, b.Resources, b.Logs = slices.Concat(rbac.ResourceVerbs, rbac.URLVerbs), newResources(a.Snapshot.Catalog), []inventory.Log{}
	for _, name := range a.Subjects() {
		b.addSubject(name, evidence.For(name))
	}
	if evidence != nil {
		b.Logs = lists.Map(evidence.Profile.Logs, newInventoryLog)
		for _, used := range evidence.Usages {
			if !a.Knows(used.Subject) {
				b.addSubject(used.Subject, used)
			}
		}
	}
	return b.Inventory
}

func (b *inventoryBuilder) addSubject(name rbac.Subject, used *check.Usage) {
	s, input, user := inventory.Subject{Name: name}, b.authorizer.Snapshot, b.authorizer.Snapshot.User(name)
	if used != nil {
		s.Usage, user = newUsage(b.authorizer, used), used.User
	}
	for _, attachment := range b.authorizer.AttachedTo(name) {
		if attachment.IsBuiltIn() {
			s.Defaults = append(s.Defaults, b.binding(attachment))
		} else {
			s.Bindings = append(s.Bindings, b.binding(attachment))
		}
	}
	for _, group := range lists.Map(user.Groups, rbac.Group) {
		if group != name && len(b.authorizer.AttachedTo(group)) > 0 {
			s.Groups = append(s.Groups, group)
		}
	}
	s.Workloads = newWorkloads(input, input.TopWorkloadsAs(name))

	account := input.ServiceAccount(name)
	everywhere := len(s.Defaults) > 0 || account != nil && (account.BuiltIn || account.Implied)
	s.BuiltIn = everywhere && len(s.Bindings) == 0 && len(s.Workloads) == 0 && used == nil
	b.Subjects = append(b.Subjects, s)
}

func (b *inventoryBuilder) binding(attachment access.Attachment) int {
	return lists.Intern(b.bindings, &b.Bindings, attachment.Binding, func() inventory.Binding {
		return inventory.Binding{Title: attachment.Binding.Title(), Namespace: attachment.Binding.Namespace, Role: b.role(attachment), Position: attachment.Binding.Position}
	})
}

func (b *inventoryBuilder) role(attachment access.Attachment) int {
	var rules []snapshot.Rule
	if attachment.Role != nil {
		rules = attachment.Role.Rules
	}
	key := roleKey{title: attachment.Binding.RoleTitle(), namespaced: attachment.Binding.Namespace != ""}
	if slices.ContainsFunc(rules, func(rule snapshot.Rule) bool { return len(rule.ResourceNames) > 0 }) {
		key.namespace = attachment.Binding.Namespace
	}
	return lists.Intern(b.roles, &b.Roles, key, func() inventory.Role {
		r, list := inventory.Role{Title: key.title, Missing: attachment.Role == nil}, []int{}
		for i := range rules {
			grant := attachment.Grant(&rules[i])
			list = append(list, b.rule(b.authorizer.Effective(grant)))
			r.Origins = append(r.Origins, inventory.Origin{Position: rules[i].Position, AggregatedFrom: newGrant(grant).AggregatedFrom})
		}
		if !slices.ContainsFunc(r.Origins, func(o inventory.Origin) bool { return o != inventory.Origin{} }) {
			r.Origins = nil
		}
		r.RuleList = lists.Intern(b.ruleLists, &b.RuleLists, fmt.Sprint(list), func() []int { return list })
		return r
	})
}

func (b *inventoryBuilder) rule(permissions []rbac.Permission) int {
	return lists.Intern(b.rules, &b.Rules, rbac.Key(permissions), func() []inventory.Target {
		return lists.Map(rbac.FoldVerbs(permissions, nil), func(row rbac.Row) inventory.Target {
			first := permissions[row.Members[0]]
			return inventory.Target{Group: first.Group, Resource: first.Resource, Name: first.Fields().Name, URL: first.URL, Verbs: row.Verbs}
		})
	})
}
