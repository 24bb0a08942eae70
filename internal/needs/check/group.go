package check

import (
	"fmt"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/activity"
	"leastwise/internal/rbac"
)

// membership is what a group's Usage takes from its members.
//
// A group keeps all that it grants of what any member must keep, even if the member has that through another
// binding too. So no group relies on another subject's bindings, and any of them can be narrowed, together or in turn.
type membership struct {
	// Members are those of a group that the evidence is about, and NotSeen are its other known members.
	Members []*Usage
	NotSeen []rbac.Subject
	// memberNeeds are the members' needs that the group's grants serve.
	memberNeeds []needs.Need
	// possibleMembers weighs the requests of the users who may be in the group, as if the group had made them.
	possibleMembers *Usage
	// possibleNames names those users.
	possibleNames string
	// isPartial is set if the evidence may lack the requests of any member.
	isPartial bool
}

// newGroupUsage takes the evidence about the group itself, all the evidence, and the Usages of its members.
func (r *roster) newGroupUsage(roles *roleReader, group rbac.Subject, own, all needs.Profile, options Options, usages map[rbac.Subject]*Usage) *Usage {
	seen, notSeen := r.members(group)
	m := membership{Members: lists.Map(seen, func(member rbac.Subject) *Usage { return usages[member] }), NotSeen: notSeen, isPartial: r.log.IsPartial()}
	if len(seen) == 0 {
		return newUsage(roles, group, own, options, m)
	}
	own.Logs = lists.Map(all.Logs, func(log needs.Log) needs.Log { log.Subjects = nil; return log })
	if len(r.ungrouped.Users) > 0 && group.IsPeople() {
		m.possibleMembers, m.possibleNames = newUsage(roles, group, r.ungroupedEvidence(group, own.Logs), options, membership{}), r.ungroupedNames()
	}
	return newUsage(roles, group, own, options, m)
}

func (r *roster) ungroupedEvidence(group rbac.Subject, logs []needs.Log) needs.Profile {
	adopt := func(n needs.Need) needs.Need {
		n.Subject = group
		return n
	}
	return needs.Profile{Needs: lists.Map(r.ungrouped.Needs, adopt), Denied: lists.Map(r.ungrouped.Denied, adopt), Gaps: r.ungrouped.Gaps, Logs: logs}
}

// usedByMembers also notes the needs behind it.
func (u *Usage) usedByMembers() rbac.Set {
	var served []needs.Need
	for _, member := range u.Members {
		for _, n := range member.Needs {
			if n.Subject = u.Subject; u.Granted.Overlaps(n.Permission) {
				served = append(served, n)
			}
		}
	}
	u.memberNeeds = needs.MergeNeeds(served)
	return rbac.Union(lists.Map(u.Members, func(member *Usage) rbac.Set { return member.Used })...)
}

// AllNeeds returns the subject's own needs, and those of a group's members that its grants serve.
func (u *Usage) AllNeeds() []needs.Need {
	if len(u.memberNeeds) == 0 {
		return u.Needs
	}
	return slices.Concat(u.Needs, u.memberNeeds)
}

// reserveForUnknownMembers keeps everything if the group has members whose silence shows nothing.
func (u *Usage) reserveForUnknownMembers() {
	if len(u.Members) == 0 {
		return
	}
	silent := lists.Filter(u.NotSeen, func(member rbac.Subject) bool {
		account := u.authorizer.Snapshot.ServiceAccount(member)
		isIdleDefault := account != nil && member.Name == "default" && len(u.authorizer.Snapshot.WorkloadsAs(member)) == 0
		return !member.IsPeople() && !isIdleDefault
	})
	switch {
	case u.Subject.IsEveryone() || u.Subject.IsKubelet():
		u.reserve("Kubernetes puts every new member into this group by itself, so no evidence covers them all; bind the role to the subjects that need it", diag.Position{}, u.Granted)
	case u.isPartial:
		u.reserve(activity.WhyPartial+", so other members may need it", diag.Position{}, u.Granted)
	case len(silent) > 0:
		u.reserve("there is no evidence about "+subjectNames(silent)+" in this group", diag.Position{}, u.Granted)
	case len(u.Logs) == 0 && u.restsOnLog():
		u.reserve("the group may have members that the input does not show (add --audit-log and --trust-log)", diag.Position{}, u.Granted)
	}
}

// reserveForMembers makes one reserve for each reason, however many members have it.
func (u *Usage) reserveForMembers() {
	type cause struct {
		reason      string
		at          diag.Position
		assumptions string
	}
	var all []Reserve
	for _, member := range u.Members {
		all = append(append(all, member.Reserves...), member.released...)
	}
	byCause := lists.GroupBy(all, func(r Reserve) cause { return cause{r.Reason, r.Position, fmt.Sprint(r.Assumptions)} })
	for _, c := range byCause.Keys {
		alike := byCause.Items[c]
		kept := rbac.Union(lists.Map(alike, func(r Reserve) rbac.Set { return r.Permissions })...)
		u.reserve("for a member: "+c.reason, c.at, kept, alike[0].Assumptions...)
	}
	if u.possibleMembers != nil {
		u.reserve(fmt.Sprintf("the log does not show the groups of %s, who may need it as a member (list all their groups with --members)", u.possibleNames), diag.Position{}, u.possibleMembers.Keep)
	}
}
