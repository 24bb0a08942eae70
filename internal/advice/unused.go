package advice

import (
	"slices"

	"leastwise/internal/diag/words"
	"leastwise/internal/fix/narrow"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// removeUnused is the change that fix writes for the subjects.
func (p *planner) removeUnused(subjects []rbac.Subject) *Change {
	command := slices.Clone(p.Fix)
	goals := lists.Map(subjects, func(subject rbac.Subject) narrow.Goal {
		command = append(command, "--subject", subject.String())
		return narrow.GoalOf(p.Evidence.For(subject))
	})
	plan, err := narrow.New(p.ctx, p.Authorizer, goals, narrow.Options{FilesOnly: p.FilesOverCluster})
	if err != nil {
		plan = &narrow.Plan{} // The context has ended, which Plan reports.
	}
	mightBreak := []string{"Only requests that the evidence does not show. The command prints the change, and what stays."}
	if groups := lists.Filter(subjects, func(s rbac.Subject) bool { return s.Kind == rbac.KindGroup }); len(groups) > 0 {
		mightBreak = append(mightBreak, "The work of the members of "+subjectNames(groups)+" who made no request in the log.")
	}
	if len(p.Withheld) > 0 {
		mightBreak = append(mightBreak, "Give it the same "+words.Join(p.Withheld, "and")+" as this audit.")
	}
	return &Change{
		Kind: RemoveUnused, Text: "remove the unused permissions of " + subjectNames(subjects), Commands: []string{commandLine(command...)},
		MightBreak: mightBreak,
		Edits:      lists.Map(lists.Distinct(plan.Concerned()), func(object *snapshot.Meta) Edit { return Edit{Object: object, Action: Narrow} }),
		apply:      plan.Apply,
	}
}
