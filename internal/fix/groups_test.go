package fix_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"leastwise/internal/fix"
	"leastwise/internal/fix/narrow"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/check"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

var (
	teams  = []rbac.Subject{rbac.Group("ops"), rbac.Group("devs"), rbac.Group("system:serviceaccounts:a")}
	people = lists.Map([]string{"dana", "erin", "frank"}, rbac.FromUsername)
)

// company is a policy, who is really in which group, and what they all did.
type company struct {
	input    fix.Input
	text     string
	users    map[rbac.Subject]rbac.User
	did      map[rbac.Subject][]rbac.Request
	evidence needs.Profile
}

func (g generator) company(t failer) company {
	objects := g.policy()
	for i := range 2 + g.IntN(4) {
		subjects := lists.Map(some(g, slices.Concat(teams, teams[:2], people), 2), func(s rbac.Subject) object {
			return object{"kind": map[rbac.SubjectKind]string{rbac.KindGroup: "Group", rbac.KindUser: "User"}[s.Kind], "name": s.Name}
		})
		roleRef := object{"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": pick(g, []string{"r", "s", "t", "edit", "cluster-admin"})}
		objects = append(objects, manifest("RoleBinding", pick(g, []string{"", "a", "b"}), fmt.Sprint("people-", i), object{"roleRef": roleRef, "subjects": subjects}))
	}
	c := company{text: g.write(t, objects), users: map[rbac.Subject]rbac.User{}, did: map[rbac.Subject][]rbac.Request{}}
	log, all := needs.Log{Kind: needs.LogAPIServer, HasReads: true}, requests()
	var listed []snapshot.Member
	for _, subject := range slices.Concat(people, accounts[:2]) {
		var groups []string
		if subject.IsPeople() {
			groups = some(g, []string{"ops", "devs", "unbound"}, 3)
		}
		c.users[subject] = subject.User(groups...)
		logged := needs.LoggedSubject{Subject: subject, Groups: c.users[subject].Groups}
		// Some logs have no groups. Then a members file may have all, some or none of them, and guesses may be wrong.
		if g.oneIn(3) {
			logged.Groups = nil
			for _, group := range []string{"ops", "devs", "unbound"} {
				if unsure := g.oneIn(4); subject.IsPeople() && (unsure || slices.Contains(groups, group) && g.oneIn(2)) {
					listed = append(listed, snapshot.Member{Subject: subject, Group: group, Unsure: unsure})
				}
			}
		}
		log.Subjects = append(log.Subjects, logged)
	}
	c.input = inputOf(t, c.text, listed...)
	for _, subject := range slices.Concat(people, accounts[:2]) {
		for _, request := range some(g, all, 12) {
			if c.input.Before.Allowed(c.users[subject], request) {
				need := request.Permission()
				need.Name, c.did[subject] = "", append(c.did[subject], request)
				c.evidence.Needs = append(c.evidence.Needs, needs.Need{Subject: subject, Permission: need, Evidence: []needs.Evidence{{Kind: needs.FromAuditLog, Count: 1, Unnamed: true}}})
			}
		}
	}
	c.evidence.Logs = []needs.Log{log}
	return c
}

// TestRandomGroupFixes goes from a log to the edited text, and asks the authorizer as each real member.
func TestRandomGroupFixes(t *testing.T) {
	all, narrowed, runs := requests(), 0, *seeds/2
	for seed := range runs {
		g := generator{rand.New(rand.NewPCG(seed, 1))}
		c := g.company(t)
		chosen := lists.Filter(slices.Concat(some(g, teams, 3), some(g, people, 3)[1:]), func(s rbac.Subject) bool {
			return len(check.WithMembers(c.input.Before, c.evidence.Logs, s)) > 1 || s.Kind != rbac.KindGroup
		})
		if len(chosen) == 0 {
			continue
		}
		checked := must(check.Run(c.input.Before, c.evidence, check.Options{Subjects: chosen, TrustLog: true}))(t)
		goals, leaver := lists.Map(checked.Usages, narrow.GoalOf), pick(g, people)
		if slices.Contains(chosen, leaver) {
			leaver = rbac.Subject{}
		} else {
			goals = append(goals, narrow.Goal{Subject: leaver, Remove: true})
		}
		result, err := fix.Run(t.Context(), c.input, goals, nil)
		if err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, c.text)
		}
		fail := func(subject rbac.Subject, fault string, request rbac.Request) {
			t.Fatalf("seed %d: %s %s %s\nchosen %v, users %v\n%s\n%s", seed, subject, fault, request.Permission(), chosen, c.users, c.text, describe(t, result))
		}
		for subject, user := range c.users {
			for _, request := range c.did[subject] {
				if subject != leaver && !result.After.Allowed(user, request) {
					fail(subject, "loses the logged", request)
				}
			}
			isAffected := subject == leaver || slices.ContainsFunc(chosen, func(s rbac.Subject) bool { return s == subject || user.InGroup(s.Name) })
			for _, request := range all {
				switch had, has := result.Before.Allowed(user, request), result.After.Allowed(user, request); {
				case has && !had:
					fail(subject, "gains", request)
				case had && !has && !isAffected:
					fail(subject, "is a bystander and loses", request)
				case has && subject == leaver && result.After.Allowed(rbac.User{Name: user.Name}, request):
					fail(subject, "is removed and keeps", request)
				}
			}
		}
		for _, lost := range result.Lost {
			if lost.Subject.Kind == rbac.KindGroup {
				narrowed++
				break
			}
		}
	}
	if narrowed < int(runs)/3 {
		t.Errorf("a group was narrowed in only %d of %d policies", narrowed, runs)
	}
}
