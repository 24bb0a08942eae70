package access

import (
	"crypto/sha256"
	"slices"
	"sync"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Rules identifies the rules of a role, and is the same for each copy of them, also in another Snapshot.
// It is zero for a role that does not exist.
type Rules struct{ digest [sha256.Size]byte }

// Likeness is equal for attachments that grant the same, each in the scope of its own binding. What is worked
// out for one of them holds for the others.
type Likeness struct {
	Rules                 Rules
	namespaced, isDefault bool
	// namespace is set if a rule has it among its resourceNames, and so may grant more there.
	namespace string
}

// roleFacts are worked out once for all roles with the same Rules.
type roleFacts struct {
	rules    Rules
	names    map[string]bool
	ruleSets func() []rbac.Set
	set      func() rbac.Set
}

// roleCache is safe for concurrent use.
type roleCache struct {
	lock     sync.Mutex
	byRole   lists.Memo[*snapshot.Role, *roleFacts]
	byRules  lists.Memo[Rules, *roleFacts]
	granted  lists.Memo[Likeness, rbac.Set]
	spareKey []byte
}

func (c *roleCache) facts(role *snapshot.Role) *roleFacts {
	c.lock.Lock()
	defer c.lock.Unlock()
	return c.byRole.Get(role, func() *roleFacts {
		if role == nil {
			return newRoleFacts(Rules{}, nil)
		}
		key := c.spareKey[:0]
		for i := range role.Rules {
			if key = append(role.Rules[i].AppendKey(key), 0); role.Rules[i].Default {
				key[len(key)-1] = 1
			}
		}
		c.spareKey = key
		id := Rules{sha256.Sum256(key)}
		return c.byRules.Get(id, func() *roleFacts { return newRoleFacts(id, role.Rules) })
	})
}

func newRoleFacts(id Rules, rules []snapshot.Rule) *roleFacts {
	facts := &roleFacts{rules: id}
	var names []string
	for i := range rules {
		names = append(names, rules[i].ResourceNames...)
	}
	if len(names) > 0 {
		facts.names = lists.SetOf(names)
	}
	facts.ruleSets = sync.OnceValue(func() []rbac.Set {
		return lists.Map(rules, func(rule snapshot.Rule) rbac.Set { return rbac.NewSet(rule.Permissions(rbac.ClusterWide)...) })
	})
	facts.set = sync.OnceValue(func() rbac.Set { return rbac.Union(facts.ruleSets()...) })
	return facts
}

// RulesOf identifies a role's rules.
func (a *Authorizer) RulesOf(role *snapshot.Role) Rules { return a.roles.facts(role).rules }

// RoleSet returns what a role grants when bound cluster-wide.
func (a *Authorizer) RoleSet(role *snapshot.Role) rbac.Set { return a.roles.facts(role).set() }

// RuleSets is RoleSet for each of the role's rules.
func (a *Authorizer) RuleSets(role *snapshot.Role) []rbac.Set {
	return slices.Clip(a.roles.facts(role).ruleSets())
}

// Likeness says which other attachments grant the same.
func (a *Authorizer) Likeness(t Attachment) Likeness {
	facts, namespace := a.roles.facts(t.Role), t.Binding.Namespace
	like := Likeness{Rules: facts.rules, namespaced: namespace != "", isDefault: t.Bound != nil && t.Bound.Default}
	if facts.names[namespace] {
		like.namespace = namespace
	}
	return like
}

// Granted returns what an attachment allows: the Effective permissions of all its rules.
func (a *Authorizer) Granted(t Attachment) rbac.Set {
	if t.Binding.Namespace == "" {
		return a.RoleSet(t.Role)
	}
	like := a.Likeness(t)
	a.roles.lock.Lock()
	defer a.roles.lock.Unlock()
	return a.roles.granted.Get(like, func() rbac.Set { return rbac.NewSet(a.Spelled(t)...) }).In(t.Binding.Scope())
}

// GrantedByDefault returns the part of Granted that every cluster has.
func (a *Authorizer) GrantedByDefault(t Attachment) rbac.Set {
	switch {
	case !t.Bound.Default:
		return rbac.Set{}
	case t.IsBuiltIn():
		return a.Granted(t)
	}
	var sets []rbac.Set
	for i, rule := range a.RuleSets(t.Role) {
		if t.Role.Rules[i].Default {
			sets = append(sets, rule)
		}
	}
	return a.WithoutInert(rbac.Union(sets...).In(t.Binding.Scope()))
}

// Spelled returns what an attachment allows as its rules spell it, also where a wider permission covers it.
func (a *Authorizer) Spelled(t Attachment) []rbac.Permission {
	var permissions []rbac.Permission
	for i := range t.rules() {
		permissions = append(permissions, a.Effective(t.Grant(&t.Role.Rules[i]))...)
	}
	return permissions
}
