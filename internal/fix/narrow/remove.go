package narrow

import (
	"fmt"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
)

// planRemoval takes the subject out of every binding that may change. That includes one whose role is empty or
// missing, since the role could grant something later. The roles stay.
func (p *planner) planRemoval(subject rbac.Subject) {
	for _, attachment := range p.authorizer.AttachedTo(subject) {
		left := Leftover{Subject: subject, Binding: attachment.Binding}
		switch binding := attachment.Binding; {
		case !attachment.IsStated():
			left.Message, left.Remedy = whyNotStated(attachment)
		case attachment.Bound.Default:
			left.Message = restoredByServer
		case binding.Derived:
			left.Message, left.Remedy = partOfOtherObject, "remove the subject there"
		case !p.mayChange(&binding.Meta):
			left.Message, left.Remedy = notInFiles, addToFiles
		default:
			p.removed[binding] = append(p.removed[binding], subject)
			continue
		}
		p.plan.Left = append(p.plan.Left, left)
	}
}

// ProveRemoved checks that a binding names a removed subject only where the plan says so.
func (p *Plan) ProveRemoved(after *access.Authorizer, goals []Goal) error {
	for _, goal := range goals {
		if !goal.Remove {
			continue
		}
		for _, t := range after.AttachedTo(goal.Subject) {
			if !slices.ContainsFunc(p.Left, func(l Leftover) bool { return l.Subject == goal.Subject && l.Binding.Ref() == t.Binding.Ref() }) {
				return fmt.Errorf("%s would still name %s", t.Binding.Title(), goal.Subject)
			}
		}
	}
	return nil
}
