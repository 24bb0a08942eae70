package narrow

import (
	"context"
	"fmt"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/access/compare"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
)

// Prove checks a narrowed Snapshot against the original, knowing nothing of the plan: each goal's
// subject still has whatever it had of Keep and outside the selection, nobody gains anything,
// nobody else loses anything but through a group that has a goal, and the API server would take the result. It returns what was lost.
func Prove(ctx context.Context, before, after *access.Authorizer, goals []Goal, only Selection) ([]compare.Changes, error) {
	before, after = access.InSameNamespaces(before, after)
	result, err := compare.Access(ctx, before, after)
	if err != nil {
		return nil, err
	}
	if len(result.Gained) > 0 {
		return nil, fmt.Errorf("%s would gain %s", result.Gained[0].Subject, result.Gained[0].Permissions.Slice()[0])
	}
	isFixed := lists.SetOf(lists.Map(goals, func(goal Goal) rbac.Subject { return goal.Subject }))
	addAWSIdentities(isFixed, before.Snapshot)
	unselected := rbac.NewFilter(func(p rbac.Permission) bool { return !only.Covers(p) })
	for _, lost := range result.Lost {
		if !isFixed[lost.Subject] && !losesAsMember(before, after, lost.Subject, isFixed) {
			return nil, fmt.Errorf("%s, which is not being fixed, would lose %s", lost.Subject, lost.Permissions.Slice()[0])
		}
		if wrong := unselected.Of(lost.Permissions); !wrong.IsEmpty() {
			return nil, fmt.Errorf("%s would lose %s, which --only does not select", lost.Subject, wrong.Slice()[0])
		}
	}
	for _, goal := range goals {
		if err := proveKept(before, after, goal, goal.Subject.User()); err != nil {
			return nil, err
		}
		for _, member := range goal.Members {
			// The member may be removed, or be taken out of its other groups, so this group alone must be enough.
			if err := proveKept(before, after, member, goal.Subject.User()); err != nil {
				return nil, err
			}
		}
	}
	return result.Lost, proveApplicable(before, after)
}

func proveKept(before, after *access.Authorizer, goal Goal, as rbac.User) error {
	if wrong := before.WithoutInert(before.Unconditional(as).Intersect(goal.Keep).Difference(after.Unconditional(as))); !wrong.IsEmpty() {
		return fmt.Errorf("%s would lose %s, which it needs", goal.Subject, wrong.Slice()[0])
	}
	return nil
}

// losesAsMember reports whether the subject is in a group that is being fixed, and keeps what its own bindings give.
func losesAsMember(before, after *access.Authorizer, subject rbac.Subject, isFixed map[rbac.Subject]bool) bool {
	own := func(a *access.Authorizer) rbac.Set { return rbac.Union(lists.Map(a.AttachedTo(subject), a.Granted)...) }
	return slices.ContainsFunc(before.Snapshot.User(subject).Groups, func(group string) bool { return isFixed[rbac.Group(group)] }) &&
		own(after).ContainsAll(own(before))
}

// proveApplicable checks what comparing the known subjects cannot show.
func proveApplicable(before, after *access.Authorizer) error {
	for _, binding := range after.Snapshot.Bindings {
		if old := before.Snapshot.Binding(binding.Ref()); old != nil && old.RoleRef != binding.RoleRef {
			return fmt.Errorf("the roleRef of %s would change, which the API server does not allow", binding.Title())
		}
	}
	for _, old := range before.Snapshot.Roles {
		if old.BuiltIn && !compare.SameRules(old, after.Snapshot.Role(old.Ref())) {
			return fmt.Errorf("the built-in %s would change", old.Title())
		}
	}
	return nil
}
