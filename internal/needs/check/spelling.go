package check

import (
	"slices"
	"strings"
	"sync"

	"leastwise/internal/access"
	"leastwise/internal/lists"
	"leastwise/internal/needs/sidecheck"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// spelling is what some rules show by the way they are written. A Set cannot, because it drops what a wildcard covers.
type spelling struct {
	// customVerbs have a verb that no request has and Kubernetes does not check.
	customVerbs rbac.Set
	// checks are the side checks whose verb or subresource is named.
	checks []sideCheck
	// deliberate are the Unloggable permissions that come from neither a wildcard nor a general role such as edit.
	deliberate rbac.Set
}

// roleReader works out once what all the subjects of a Run share.
type roleReader struct {
	authorizer *access.Authorizer
	spellings  lists.Memo[access.Likeness, spelling]
	// deliberate goes by the role itself, because a copy of a built-in role is alike in every other way.
	deliberate lists.Memo[roleIn, rbac.Set]
	// known holds each request that the Catalog has.
	known        func() rbac.Set
	onResource   lists.Memo[string, *rbac.Rewrite]
	idleAccounts func() []rbac.Subject
	granted      lists.Memo[rbac.Subject, rbac.Set]
}

type roleIn struct {
	role        *snapshot.Role
	clusterWide bool
}

func newRoleReader(a *access.Authorizer) *roleReader {
	return &roleReader{
		authorizer:   a,
		known:        sync.OnceValue(func() rbac.Set { return knownRequests(a.Snapshot.Catalog) }),
		idleAccounts: sync.OnceValue(func() []rbac.Subject { return findIdleAccounts(a.Snapshot) }),
	}
}

func (r *roleReader) spellingOf(attachments []access.Attachment) spelling {
	var all spelling
	var customVerbs, onPurpose []rbac.Set
	for _, t := range attachments {
		one := r.spellings.Get(r.authorizer.Likeness(t), func() spelling { return readSpelling(r.authorizer.Spelled(t), r.authorizer.Snapshot.Catalog) })
		onPurpose = append(onPurpose, r.deliberate.Get(roleIn{t.Role, t.Binding.Namespace == ""}, func() rbac.Set { return deliberateIn(r.authorizer, t) }).In(t.Binding.Scope()))
		customVerbs = append(customVerbs, one.customVerbs.In(t.Binding.Scope()))
		for _, c := range one.checks {
			c.permissions = c.permissions.In(t.Binding.Scope())
			all.checks = append(all.checks, c)
		}
	}
	all.customVerbs, all.deliberate = rbac.Union(customVerbs...), rbac.Union(onPurpose...)
	slices.SortStableFunc(all.checks, func(a, b sideCheck) int { return a.order - b.order })
	return all
}

func readSpelling(permissions []rbac.Permission, catalog *snapshot.Catalog) spelling {
	custom := lists.Filter(permissions, func(p rbac.Permission) bool {
		verb := strings.ToLower(p.Verb)
		// In another API's group these are that API's verbs, as cert-manager's approve is.
		builtIn := p.Group == rbac.Wildcard || catalog.IsBuiltInGroup(p.Group)
		return p.URL == "" && verb != rbac.Wildcard && !slices.Contains(rbac.StandardVerbs, verb) && (!builtIn || !slices.Contains(rbac.APIServerVerbs, verb))
	})
	return spelling{rbac.NewSet(custom...), lists.Map(sidecheck.SpelledOut(permissions), newSideCheck), deliberate(permissions)}
}
