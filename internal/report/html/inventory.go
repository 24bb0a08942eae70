package html

import (
	"fmt"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/needs/check"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
	"leastwise/internal/snapshot"
)

// mostWorkloads is how many of a subject's workloads the page names.
const mostWorkloads = 12

// inventory is what every subject is granted. Its tables refer to each other by index, so that a
// role that a thousand namespaces repeat is written once. The page lays these out and matches nothing.
type inventory struct {
	Subjects []subject `json:"subjects"`
	Bindings []binding `json:"bindings"`
	Roles    []role    `json:"roles"`
	// RuleLists hold indexes of Rules, and each of those is what one rule allows.
	RuleLists [][]int    `json:"ruleLists"`
	Rules     [][]target `json:"rules"`
}

type subject struct {
	Name rbac.Subject `json:"name"`
	// Bindings name the subject itself. Defaults are those that do so in every cluster.
	Bindings []int `json:"bindings,omitempty"`
	Defaults []int `json:"defaults,omitempty"`
	// Groups are those of its groups that some binding names.
	Groups []rbac.Subject `json:"groups,omitempty"`
	// BuiltIn marks a subject that every cluster has, and that the input binds to nothing.
	BuiltIn       bool              `json:"builtIn,omitempty"`
	Workloads     []report.Workload `json:"workloads,omitempty"`
	WorkloadCount int               `json:"workloadCount,omitempty"`
	Usage         *usage            `json:"usage,omitempty"`
}

type binding struct {
	Title string `json:"title"`
	// Namespace is the scope of all that it grants, or "" for the cluster.
	Namespace string `json:"namespace,omitempty"`
	Role      int    `json:"role"`
	diag.Position
}

type role struct {
	Title   string `json:"title"`
	Missing bool   `json:"missing,omitempty"`
	// RuleList is an index of RuleLists. Origins has an entry for each of those rules, or none.
	RuleList int      `json:"ruleList"`
	Origins  []origin `json:"origins,omitempty"`
}

// origin is where a rule is written.
type origin struct {
	diag.Position
	AggregatedFrom string `json:"aggregatedFrom,omitempty"`
}

// target is a row of the matrix, apart from its scope.
type target struct {
	Group    string   `json:"group,omitempty"`
	Resource string   `json:"resource,omitempty"`
	Name     *string  `json:"name,omitempty"`
	URL      string   `json:"url,omitempty"`
	Verbs    []string `json:"verbs"`
}

// roleKey tells apart the ways in which a role can be bound: in a namespace, some of its rules are
// inert, and one that names Namespace objects depends on which namespace that is.
type roleKey struct {
	title      string
	namespaced bool
	namespace  string
}

type inventoryBuilder struct {
	inventory
	authorizer *access.Authorizer
	bindings   map[*snapshot.Binding]int
	roles      map[roleKey]int
	ruleLists  map[string]int
	rules      map[string]int
}

func newInventory(a *access.Authorizer, evidence *check.Result) inventory {
	b := &inventoryBuilder{
		inventory:  inventory{Subjects: []subject{}, Bindings: []binding{}, Roles: []role{}, RuleLists: [][]int{}, Rules: [][]target{}},
		authorizer: a, bindings: map[*snapshot.Binding]int{}, roles: map[roleKey]int{}, ruleLists: map[string]int{}, rules: map[string]int{},
	}
	for _, name := range a.Subjects() {
		b.addSubject(name, evidence.For(name))
	}
	if evidence != nil {
		for _, used := range evidence.Usages {
			if !a.Knows(used.Subject) {
				b.addSubject(used.Subject, used)
			}
		}
	}
	return b.inventory
}

// intern returns the index of the key's entry in a table, and adds the entry if it is new.
func intern[K comparable, V any](indexes map[K]int, table *[]V, key K, entry func() V) int {
	index, ok := indexes[key]
	if !ok {
		value := entry()
		index = len(*table)
		indexes[key], *table = index, append(*table, value)
	}
	return index
}

func (b *inventoryBuilder) addSubject(name rbac.Subject, used *check.Usage) {
	s, world, user := subject{Name: name}, b.authorizer.Snapshot, name.User()
	if used != nil {
		s.Usage, user = newUsage(b.authorizer, used), used.User
	}
	for _, attachment := range b.authorizer.AttachedTo(name) {
		if isDefault(attachment) {
			s.Defaults = append(s.Defaults, b.binding(attachment))
		} else {
			s.Bindings = append(s.Bindings, b.binding(attachment))
		}
	}
	for _, group := range report.Map(user.Groups, rbac.Group) {
		if group != name && len(b.authorizer.AttachedTo(group)) > 0 {
			s.Groups = append(s.Groups, group)
		}
	}
	workloads := world.TopWorkloadsAs(name)
	s.Workloads, s.WorkloadCount = report.NewWorkloads(world, workloads[:min(len(workloads), mostWorkloads)]), len(workloads)

	account := world.ServiceAccount(name)
	everywhere := len(s.Defaults) > 0 || account != nil && (account.BuiltIn || account.Implied)
	s.BuiltIn = everywhere && len(s.Bindings) == 0 && len(workloads) == 0 && used == nil
	b.Subjects = append(b.Subjects, s)
}

func isDefault(attachment access.Attachment) bool {
	return attachment.Bound.Default && attachment.Role != nil &&
		!slices.ContainsFunc(attachment.Role.Rules, func(rule snapshot.Rule) bool { return !rule.Default })
}

func (b *inventoryBuilder) binding(attachment access.Attachment) int {
	return intern(b.bindings, &b.Bindings, attachment.Binding, func() binding {
		return binding{attachment.Binding.Title(), attachment.Binding.Namespace, b.role(attachment), attachment.Binding.Position}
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
	return intern(b.roles, &b.Roles, key, func() role {
		r, list := role{Title: key.title, Missing: attachment.Role == nil}, []int{}
		for i := range rules {
			grant := attachment.Grant(&rules[i])
			list = append(list, b.rule(b.authorizer.Effective(grant)))
			r.Origins = append(r.Origins, origin{rules[i].Position, report.NewGrant(grant).AggregatedFrom})
		}
		if !slices.ContainsFunc(r.Origins, func(o origin) bool { return o != origin{} }) {
			r.Origins = nil
		}
		r.RuleList = intern(b.ruleLists, &b.RuleLists, fmt.Sprint(list), func() []int { return list })
		return r
	})
}

func (b *inventoryBuilder) rule(permissions []rbac.Permission) int {
	return intern(b.rules, &b.Rules, keyOf(permissions), func() []target {
		targets := []target{}
		var previous rbac.Permission
		for _, p := range permissions {
			if previous.Verb = p.Verb; p != previous || len(targets) == 0 {
				targets = append(targets, target{Group: p.Group, Resource: p.Resource, Name: p.Fields().Name, URL: p.URL})
			}
			last := &targets[len(targets)-1]
			last.Verbs, previous = append(last.Verbs, p.Verb), p
		}
		return targets
	})
}
