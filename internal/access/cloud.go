package access

import (
	"slices"
	"strings"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// attachCloud adds the grants that no RBAC object states, and keeps each subject's in the order of their namespaces.
func (a *Authorizer) attachCloud() {
	changed := map[rbac.Subject]bool{}
	for _, granted := range a.Snapshot.CloudBindings {
		a.attach(granted.Binding, granted.Role)
		for _, bound := range granted.Binding.Subjects {
			changed[bound.Subject] = true
		}
	}
	for subject := range changed {
		slices.SortStableFunc(a.attached[subject], compareNamespaces)
	}
}

// ownAttachments returns those of a user name, with what the cloud grants to the AWS identity behind that name.
func (a *Authorizer) ownAttachments(username string) []Attachment {
	if username == "" {
		return nil
	}
	own := a.attached[rbac.FromUsername(username)]
	if a.Snapshot.Cloud == nil {
		return own
	}
	ofCloud := lists.Filter(a.attached[a.Snapshot.PrincipalBehind(username)], func(t Attachment) bool { return t.Binding.Cloud != "" })
	if len(ofCloud) == 0 {
		return own
	}
	return lists.Merge(own, ofCloud, compareNamespaces)
}

func compareNamespaces(x, y Attachment) int {
	return strings.Compare(x.Binding.Namespace, y.Binding.Namespace)
}

// IsStated reports whether an RBAC binding names the subject, so that a change to that binding can end the grant.
func (t Attachment) IsStated() bool { return t.Binding.Cloud == "" && t.Bound.SignsInAs.IsZero() }

// WithNamespaces returns an Authorizer in which the patterns of a cloud's grants cover these namespaces, though the
// input lacks them. Mostly that is a itself.
func (a *Authorizer) WithNamespaces(names ...string) *Authorizer {
	if names = a.Snapshot.UnboundNamespaces(names...); len(names) == 0 {
		return a
	}
	key := strings.Join(names, "\x00")
	wider, found := a.wider.Load(key)
	if !found {
		wider, _ = a.wider.LoadOrStore(key, New(a.Snapshot.WithNamespaces(names...), a.Options))
	}
	return wider.(*Authorizer)
}

// InSameNamespaces prepares two sides for comparing, so that a namespace which only one names is no change in a cloud's grants.
func InSameNamespaces(a, b *Authorizer) (*Authorizer, *Authorizer) {
	return a.WithNamespaces(b.Snapshot.NamespaceNames()...), b.WithNamespaces(a.Snapshot.NamespaceNames()...)
}

// Unconditional is Permissions without what a cloud grants under a condition. Only these may excuse something.
func (a *Authorizer) Unconditional(user rbac.User) rbac.Set {
	if user.InGroup(rbac.GroupMasters) {
		return rbac.Everything()
	}
	return rbac.Union(lists.Map(slices.DeleteFunc(a.Attachments(user), Attachment.isConditional), a.Granted)...)
}

// HasConditional reports whether Unconditional may be less than Permissions.
func (a *Authorizer) HasConditional(user rbac.User) bool {
	return a.Snapshot.Cloud != nil && slices.ContainsFunc(a.Attachments(user), Attachment.isConditional)
}

func (t Attachment) isConditional() bool { return t.Binding.Conditional }

// PossibleFromCloud returns all that the cloud may grant to a user name, also through groups that it is not known to be in.
func (a *Authorizer) PossibleFromCloud(username string) rbac.Set {
	var sets []rbac.Set
	for _, granted := range a.Snapshot.CloudBindings {
		mayBeUser := func(bound snapshot.BoundSubject) bool { return a.Snapshot.MayStandFor(bound.Subject, username) }
		if granted.Binding.Cloud != "" && slices.ContainsFunc(granted.Binding.Subjects, mayBeUser) {
			sets = append(sets, a.Granted(Attachment{Binding: granted.Binding, Role: granted.Role}))
		}
	}
	return rbac.Union(sets...)
}
