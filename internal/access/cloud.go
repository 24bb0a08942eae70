package access

import (
	"slices"
	"strings"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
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
		slices.SortStableFunc(a.attached[subject], func(x, y Attachment) int { return strings.Compare(x.Binding.Namespace, y.Binding.Namespace) })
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
	return lists.Merge(own, ofCloud, func(x, y Attachment) int { return strings.Compare(x.Binding.Namespace, y.Binding.Namespace) })
}

// IsStated reports whether an RBAC binding names the subject, so that a change to that binding can end the grant.
func (t Attachment) IsStated() bool { return t.Binding.Cloud == "" && t.Bound.SignsInAs.IsZero() }
