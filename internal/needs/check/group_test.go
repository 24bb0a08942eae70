package check_test

import (
	"slices"
	"strings"
	"testing"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/needs/assume"
	"leastwise/internal/needs/check"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

var (
	devs, shopAccounts = rbac.Group("devs"), rbac.Group("system:serviceaccounts:shop")
	erin, frank        = rbac.FromUsername("erin"), rbac.FromUsername("frank")
)

// sharedWith binds a role that allows get, delete and create on Secrets to the group.
func sharedWith(group rbac.Subject, members []snapshot.Member, workloads ...*snapshot.Workload) *access.Authorizer {
	role := &snapshot.Role{Meta: snapshot.Meta{Kind: snapshot.KindClusterRole, Name: "shared"},
		Rules: []snapshot.Rule{{Rule: rbac.NewSet(permissions("get,create,delete secrets")...).Rules()[0]}}}
	binding := &snapshot.Binding{Meta: snapshot.Meta{Kind: snapshot.KindClusterRoleBinding, Name: "shared"},
		RoleRef: snapshot.RoleRef{Kind: role.Kind, Name: role.Name}, Subjects: []snapshot.BoundSubject{{Subject: group}}}
	return access.New(snapshot.New(&snapshot.Objects{Roles: list(role), Bindings: list(binding), Members: members, Workloads: workloads}, snapshot.Options{}), access.Options{})
}

func by(subject rbac.Subject, groups []string, requests ...string) needs.Profile {
	profile := logged(needs.LogAPIServer, requests...)
	profile.Logs[0].Subjects = list(needs.LoggedSubject{Subject: subject, Groups: groups})
	for i := range profile.Needs {
		profile.Needs[i].Subject = subject
	}
	return profile
}

func TestGroupKeepsWhatAnyMemberMayNeed(t *testing.T) {
	erinReads, running := by(erin, list("devs"), "get secrets"), workload("operator", "example.com/widgets:v1")
	unanswered := func(subject rbac.Subject) needs.Profile {
		return gap(diag.Gap{Kind: diag.GapLogUnanswered, Subject: subject}, "delete secrets")
	}
	for name, c := range map[string]struct {
		group     rbac.Subject
		members   []snapshot.Member
		workloads []*snapshot.Workload
		evidence  []needs.Profile
		distrust  bool
		// want has the statuses of get, create and delete.
		want, notSeen string
	}{
		"members add up":            {group: devs, evidence: list(erinReads, by(frank, list("devs"), "create secrets")), want: "needed needed unused"},
		"others do not count":       {group: devs, evidence: list(erinReads, by(frank, list("ops"), "create secrets")), want: "needed unused unused"},
		"a log alone shows nothing": {group: devs, evidence: list(erinReads), distrust: true, want: "needed unknown unknown"},
		"a user without groups":     {group: devs, evidence: list(erinReads, by(frank, nil, "create secrets")), want: "needed unknown unused"},
		"a listed member":           {group: devs, members: list(snapshot.Member{Subject: frank, Group: "devs"}), evidence: list(by(frank, nil, "create secrets")), want: "unused needed unused"},
		"listed in another group":   {group: devs, members: list(snapshot.Member{Subject: frank, Group: "ops"}), evidence: list(erinReads, by(frank, nil, "create secrets")), want: "needed unknown unused"},
		"a part of a log":           {group: devs, evidence: list(erinReads, needs.Profile{Logs: list(needs.Log{Kind: needs.LogAPIServer, Requests: 2})}), want: "needed unknown unknown"},
		"a silent person":           {group: devs, members: list(snapshot.Member{Subject: frank, Group: "devs"}), evidence: list(erinReads), want: "needed unused unused", notSeen: "frank"},
		"a member's gap":            {group: devs, evidence: list(erinReads, unanswered(erin)), want: "needed unused unknown"},
		"a stranger's gap":          {group: devs, evidence: list(erinReads, unanswered(frank)), want: "needed unused unknown"},
		"a damaged log":             {group: devs, evidence: list(erinReads, gap(diag.Gap{Kind: diag.GapLogCorrupt, Unreadable: true})), want: "needed unknown unknown"},
		"everyone":                  {group: rbac.Group(rbac.GroupAuthenticated), evidence: list(erinReads), want: "needed unknown unknown"},
		"every node":                {group: rbac.Group(rbac.GroupNodes), evidence: list(by(rbac.Node("n1"), nil, "get secrets")), want: "needed unknown unknown"},
		"a member's source": {group: shopAccounts, workloads: list(running), evidence: list(by(operator, nil, "get secrets"), source("delete secrets")),
			want: "needed unused needed"},
		"source without a log": {group: shopAccounts, workloads: list(running), evidence: list(source("delete secrets")), want: "unknown unknown needed"},
		"a silent account": {group: shopAccounts, workloads: list(workload("backup", "example.com/backup:v1")), evidence: list(by(operator, nil, "get secrets")),
			want: "needed unknown unknown", notSeen: "backup"},
	} {
		t.Run(name, func(t *testing.T) {
			options := check.Options{Subjects: list(c.group), TrustLog: !c.distrust, Assume: list(assume.OldNeeds)}
			result, err := check.Run(sharedWith(c.group, c.members, c.workloads...), needs.Merge(c.evidence...), options)
			if err != nil {
				t.Fatal(err)
			}
			usage := result.For(c.group)
			var got []string
			for _, p := range permissions("get,create,delete secrets") {
				got = append(got, string(usage.Verdict(p).Status))
			}
			expect(t, got, strings.Fields(c.want)...)
			if c.notSeen != "" && !slices.ContainsFunc(usage.NotSeen, func(s rbac.Subject) bool { return s.Name == c.notSeen }) {
				t.Errorf("the members without evidence are %v, want %s among them", usage.NotSeen, c.notSeen)
			}
			if missing := usage.Missing(); len(missing) > 0 {
				t.Errorf("a group lacks nothing of its own, but %v is missing", missing)
			}
		})
	}
}
