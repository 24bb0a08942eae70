package narrow

import (
	"context"
	"fmt"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/access/compare"
)

// Prove checks a narrowed Snapshot against the original, knowing nothing of the plan: each goal's
// subject still has whatever it had of Keep and outside the selection, nobody gains anything,
// nobody else loses anything, and the API server would take the result. It returns what was lost.
func Prove(ctx context.Context, before, after *access.Authorizer, goals []Goal, only Selection) ([]compare.Change, error) {
	result, err := compare.Access(ctx, before, after)
	if err != nil {
		return nil, err
	}
	if len(result.Gained) > 0 {
		return nil, fmt.Errorf("%s would gain %s", result.Gained[0].Subject, result.Gained[0].Permission)
	}
	for _, lost := range result.Lost {
		if !slices.ContainsFunc(goals, func(goal Goal) bool { return goal.Subject == lost.Subject }) {
			return nil, fmt.Errorf("%s, which is not being fixed, would lose %s", lost.Subject, lost.Permission)
		}
		if !only.Covers(lost.Permission) {
			return nil, fmt.Errorf("%s would lose %s, which --only does not select", lost.Subject, lost.Permission)
		}
	}
	for _, goal := range goals {
		user := goal.Subject.User()
		for p := range before.Permissions(user).Intersect(goal.Keep).Difference(after.Permissions(user)).All() {
			if !before.Snapshot.Catalog.Inert(p) {
				return nil, fmt.Errorf("%s would lose %s, which it needs", goal.Subject, p)
			}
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
