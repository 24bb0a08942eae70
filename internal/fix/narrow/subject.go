package narrow

import (
	"cmp"
	"fmt"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// A subjectBinding is one binding as it applies to one subject that is being narrowed.
type subjectBinding struct {
	subject    rbac.Subject
	binding    *snapshot.Binding
	role       *snapshot.Role
	attachment access.Attachment
	division   *division
	// moves are those of the division that no other binding has taken.
	moves map[string][]rbac.Rule
	// gains is what moves here from a cluster-wide binding.
	gains []rbac.Rule
	// loses is set when the binding gives the subject something that it can do without.
	loses bool
}

func (sb *subjectBinding) changes() bool { return sb.loses || len(sb.gains) > 0 }

// rules returns what takes the place of role.Rules.
func (sb *subjectBinding) rules() *rewritten {
	if len(sb.gains) == 0 {
		return sb.division.rules()
	}
	byRule := slices.Clone(sb.division.rules().byRule)
	byRule[len(byRule)-1] = slices.Concat(byRule[len(byRule)-1], sb.gains)
	return newRewritten(byRule)
}

// A subjectPlanner divides what one subject keeps among its bindings.
type subjectPlanner struct {
	*planner
	subject         rbac.Subject
	keep            rbac.Set
	subjectBindings []*subjectBinding
	// covered is what the subject is already sure to keep, by scope.
	covered map[rbac.Scope]rbac.Set
}

// planSubject decides what each of a subject's bindings must go on granting.
func (p *planner) planSubject(goal Goal) []*subjectBinding {
	sp := &subjectPlanner{planner: p, subject: goal.Subject, covered: map[rbac.Scope]rbac.Set{}}
	sp.keep = sp.widenForRBAC(goal.Keep)
	for _, attachment := range p.authorizer.Attachments(goal.Subject.User(goal.Groups...)) {
		sp.addBinding(attachment)
	}
	slices.SortStableFunc(sp.subjectBindings, func(a, b *subjectBinding) int { return cmp.Compare(sp.rank(a), sp.rank(b)) })
	for _, sb := range sp.subjectBindings {
		sp.keepAsWritten(sb)
	}
	// Wide grants go first, so that nothing is granted in a namespace that is granted everywhere,
	// and moves go last, so that nothing moves to a namespace that has it.
	for _, clusterWide := range []bool{true, false} {
		for _, sb := range sp.subjectBindings {
			if (sb.binding.Namespace == "") == clusterWide {
				sp.keepParts(sb, false)
			}
		}
	}
	for _, sb := range sp.subjectBindings {
		if sb.binding.Namespace == "" {
			sp.keepParts(sb, true)
		}
	}
	sp.offerBuiltInRoles()
	return sp.subjectBindings
}

// rank puts first the roles that can be narrowed in place, which avoids copying the others.
func (sp *subjectPlanner) rank(sb *subjectBinding) int {
	if sp.isPrivate(sb.role) {
		return 0
	}
	return 1
}

// addBinding records a binding that the plan may change, and reports one that it may not.
func (sp *subjectPlanner) addBinding(attachment access.Attachment) {
	binding, role := attachment.Binding, attachment.Role
	switch {
	case role == nil:
		if !attachment.Bound.Default {
			sp.reportLeftover(binding, fmt.Sprintf("%s is not in the input, so its permissions are unknown", binding.RoleTitle()),
				"add the file that defines the role")
		}
	case !attachment.IsStated():
		sp.reportCloud(attachment)
	case attachment.Bound.Default:
		sp.cover(sp.authorizer.Granted(attachment))
		if attachment.Bound.Subject == sp.subject && sp.grantsUnneeded(attachment) {
			sp.reportLeftover(binding, restoredByServer, "")
		}
	case attachment.Bound.Subject != sp.subject:
		sp.reportGroup(attachment)
	case binding.Derived:
		if sp.grantsUnneeded(attachment) {
			sp.reportLeftover(binding, partOfOtherObject, "leastwise needs -o yaml prints the rules to put there")
		}
	case !sp.mayChange(&binding.Meta):
		if sp.grantsUnneeded(attachment) {
			sp.reportLeftover(binding, notInFiles, addToFiles)
		}
	default:
		sp.subjectBindings = append(sp.subjectBindings, &subjectBinding{
			subject: sp.subject, binding: binding, role: role, attachment: attachment, loses: !sp.selected.Of(sp.unneeded(attachment)).IsEmpty(),
		})
		sp.reportUnselectable(attachment)
	}
}

// The reasons why a binding cannot be changed, and a remedy.
const (
	restoredByServer  = "this is a default binding of Kubernetes, which the API server restores each time it starts"
	partOfOtherObject = "the binding is written as part of another kind of object, which fix does not edit"
	notInFiles        = "the binding is in the cluster but not in the files"
	addToFiles        = "add the binding to the files, or run without -f"
)

// reportGroup is for a binding to one of the subject's groups. A group with a goal has its own report.
func (sp *subjectPlanner) reportGroup(attachment access.Attachment) {
	group := attachment.Bound.Subject
	if sp.narrowed[group] || !sp.grantsUnneeded(attachment) {
		return
	}
	remedy := "replace the group with the subjects that need the role, then run fix again"
	if group.IsPeople() {
		remedy = "--subject " + diag.ShellWord(group.String()) + " narrows it to what all its members used"
	}
	sp.reportLeftover(attachment.Binding, fmt.Sprintf("it binds %s, and the other members of that group would also lose permissions", group), remedy)
}

func (sp *subjectPlanner) reportLeftover(binding *snapshot.Binding, message, remedy string) {
	sp.plan.Left = append(sp.plan.Left, Leftover{sp.subject, binding, message, remedy})
}

func (sp *subjectPlanner) reportUnselectable(attachment access.Attachment) {
	touched := sp.touched.Of(sp.unneeded(attachment))
	if unselectable := touched.Difference(sp.selected.Of(touched)); !unselectable.IsEmpty() {
		wildcard := unselectable.Slice()[0]
		sp.reportLeftover(attachment.Binding, fmt.Sprintf("%s has the wildcard %s, and RBAC cannot exclude one resource from a wildcard", attachment.Role.Title(), wildcard.Target()),
			"run without --only")
	}
}

func (sp *subjectPlanner) unneeded(attachment access.Attachment) rbac.Set {
	return sp.authorizer.Granted(attachment).Difference(sp.keep)
}

func (sp *subjectPlanner) grantsUnneeded(attachment access.Attachment) bool {
	return !sp.touched.Of(sp.unneeded(attachment)).IsEmpty()
}

// cover records that the subject is sure to keep the permissions.
func (sp *subjectPlanner) cover(permissions rbac.Set) {
	for _, area := range permissions.Areas() {
		scope := rbac.InNamespace(area.Namespace())
		sp.covered[scope] = sp.covered[scope].Union(permissions.At(area))
	}
}
