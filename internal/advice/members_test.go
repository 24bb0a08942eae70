package advice_test

import (
	"slices"
	"testing"

	"leastwise/internal/advice"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/snapshot"
)

// memberships has a user with bindings of its own, and one without.
var memberships = map[rbac.Subject][]string{rbac.FromUsername("dana"): {"red"}, rbac.FromUsername("erin"): {"red", "blue"}, rbac.FromUsername("fay"): {"red", "blue"}}

func withMembers(in advice.Input, members []snapshot.Member) advice.Input {
	objects := in.Authorizer.Snapshot.Input()
	objects.Members = members
	return inputOf(objects)
}

func TestMembersHaveThePathsOfTheirGroupsAndAdviceClosesThem(t *testing.T) {
	var members []snapshot.Member
	for subject, groups := range memberships {
		members = append(members, lists.Map(groups, func(group string) snapshot.Member { return snapshot.Member{Subject: subject, Group: group} })...)
	}
	closedMembers := 0
	for seed := range uint64(25) {
		text, _ := randomWorld(seed)
		world := readManifests(t, text, "")
		plain := parse(t, world.text(t))
		in, byFlag := withMembers(plain, members), newGraph(plain.Authorizer, memberships)
		for subject := range memberships {
			got, has := in.Graph.Standing(subject, reach.ClusterAdmin)
			if want, should := byFlag.Standing(subject, reach.ClusterAdmin); has != should || got.Direct != want.Direct || got.Assumed != want.Assumed {
				t.Errorf("world %d: as a member %s has %+v, but with --group %+v", seed, subject, got, want)
			}
		}
		in.LargeAbove = int(seed % 2)
		for _, item := range plan(t, in) {
			closed := closedBy(t, world, in, item)
			if open := lists.Filter(item.Closes, func(s rbac.Subject) bool { return !slices.Contains(closed, s) }); len(open) > 0 {
				t.Errorf("world %d: after %q, %v still have a path", seed, item.Text(), open)
			}
			closedMembers += len(lists.Filter(item.Closes, func(s rbac.Subject) bool { return s.Name == "fay" }))
		}
	}
	if closedMembers == 0 {
		t.Error("no advice was about a member")
	}
}
