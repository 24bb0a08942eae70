// Package sidecheck knows the permissions that are checked while another request is handled. They
// have no request and no audit event of their own, so no evidence shows them. Every answer errs
// towards keeping more.
package sidecheck

import (
	"slices"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
)

// Fact is something about a request's body, options or sender that decides whether a check applies.
type Fact string

// The facts. Each one says what may be so.
const (
	// Applies means that the patch may be a server-side apply.
	Applies Fact = "applies"
	// ChangesOwners means that the update or patch may change ownerReferences.
	ChangesOwners Fact = "changes-owners"
	// BlocksOwner means that the body may set blockOwnerDeletion.
	BlocksOwner Fact = "blocks-owner"
	// Grants means that the content of a written or bound role, with its aggregationRule, is not
	// known. A caller that rules it out must itself keep that content, and escalate or bind.
	Grants Fact = "grants"
	// HasParams means that an admission policy may have a paramKind, or its binding a paramRef.
	HasParams Fact = "has-params"
	// IgnoresReadErrors means that the delete may set ignoreStoreReadErrorWithClusterBreakingPotential.
	IgnoresReadErrors Fact = "ignores-read-errors"
	// WatchList means that the watch may be in place of a list, as an informer's can be.
	WatchList Fact = "watch-list"
	// FromNode means that the sender may be a node.
	FromNode Fact = "from-node"
)

// Kept is what one check may ask for. It can be much wider than what is granted.
type Kept struct {
	ID string
	// Order is the place in the table. Only SpelledOut sets it.
	Order       int
	Reason      string
	Permissions []rbac.Permission
	// Causes are the parts of the request that lead to the check.
	Causes []rbac.Permission
	// Unless, if it is not empty and all of it is granted, makes Permissions needless. Another Kept
	// for the same request then holds it.
	Unless []rbac.Permission
}

// Of returns what the check may ask of a subject with these permissions.
func (k Kept) Of(granted rbac.Set) rbac.Set {
	if len(k.Unless) > 0 && granted.ContainsAll(rbac.NewSet(k.Unless...)) {
		return rbac.Set{}
	}
	return rbac.NewSet(k.Permissions...)
}

// For returns what the server may check besides the request itself, in the table's order. The
// request may hold wildcards, and a wildcard verb is any standard verb. What is kept has the
// request's scope, named or not, or is cluster-wide. A check that depends on a fact is left out
// only if ruledOut(fact) is true. A nil ruledOut rules out nothing.
func For(request rbac.Permission, ruledOut func(Fact) bool) []Kept {
	var all []Kept
	for _, c := range checks() {
		causes := c.causes(request)
		if len(causes) > 0 && (c.When == "" || ruledOut == nil || !ruledOut(c.When)) {
			kept := c.kept(causes)
			kept.Causes = causes
			all = append(all, kept)
		}
	}
	return all
}

// Always returns the checks that someone else's request causes, so that no request of the
// subject's shows whether they happen.
func Always() []Kept {
	return lists.Map(lists.Filter(checks(), func(c check) bool { return len(c.After) == 0 }), check.widest)
}

// Impersonation returns the check of a request that is made as someone else.
func Impersonation() Kept {
	return checks()[slices.IndexFunc(checks(), func(c check) bool { return c.ID == "impersonate" })].widest()
}

// SpelledOut returns the grants that name a verb or subresource which exists only for a check.
// Such a grant shows that the check is expected, even if evidence missed the request behind it.
// The grants must be as their rules spell them, since a Set drops what a wildcard covers.
func SpelledOut(grants []rbac.Permission) []Kept {
	var all []Kept
	for order, c := range checks() {
		if !c.Special {
			continue
		}
		kept := Kept{ID: c.ID, Order: order, Reason: c.Reason}
		for _, checked := range c.widest().Permissions {
			for _, grant := range grants {
				if both, overlap := grant.Intersect(checked); overlap && spells(grant, checked) {
					kept.Permissions = append(kept.Permissions, both)
				}
			}
		}
		if len(kept.Permissions) > 0 {
			all = append(all, kept)
		}
	}
	return all
}

func spells(grant, checked rbac.Permission) bool {
	return grant.Subresource() != "" && checked.Subresource() != "" ||
		grant.Verb == checked.Verb && !slices.Contains(rbac.StandardVerbs, checked.Verb)
}
