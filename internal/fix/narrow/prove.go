package narrow

import (
	"context"
	"fmt"

	"leastwise/internal/access"
	"leastwise/internal/access/compare"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
)

// Prove checks a narrowed Snapshot against the original, knowing nothing of the plan: each goal's
// subject still has whatever it had of Keep and outside the selection, nobody gains anything,
// nobody else loses anything, and the API server would take the result. It returns what was lost.
func Prove(ctx context.Context, before, after *access.Authorizer, goals []Goal, only Selection) ([]compare.Changes, error) {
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
		if !isFixed[lost.Subject] {
			return nil, fmt.Errorf("%s, which is not being fixed, would lose %s", lost.Subject, lost.Permissions.Slice()[0])
		}
		if wrong := unselected.Of(lost.Permissions); !wrong.IsEmpty() {
			return nil, fmt.Errorf("%s would lose %s, which --only does not select", lost.Subject, wrong.Slice()[0])
		}
	}
	for _, goal := range goals {
		user := goal.Subject.User()
		if wrong := before.WithoutInert(before.Permissions(user).Intersect(goal.Keep).Difference(after.Permissions(user))); !wrong.IsEmpty() {
			return nil, fmt.Errorf("%s would lose %s, which it needs", goal.Subject, wrong.Slice()[0])
		}
	}
	return result.Lost, proveApplicable(before, after)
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
