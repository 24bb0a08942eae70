package members_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/load/members"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

func cluster(names ...string) members.Cluster {
	return members.Cluster{Known: lists.Map(names, func(name string) rbac.Subject {
		subject, _ := rbac.ParseSubject(name)
		return subject
	})}
}

// read returns the pairs as "user>group", with a "?" for an unsure one, and the warnings or the error.
func read(text string, known members.Cluster) (pairs, messages string) {
	return readGroup("", text, known)
}

func readGroup(group, text string, known members.Cluster) (pairs, messages string) {
	file, err := members.Parse("export", group, []byte(text))
	if err != nil {
		return "", err.Error()
	}
	resolved, err := members.Resolve([]*members.File{file}, known)
	if err != nil {
		return "", err.Error()
	}
	all := lists.Map(resolved.Members, func(m snapshot.Member) string {
		return m.Subject.Name + ">" + m.Group + map[bool]string{true: "?"}[m.Unsure]
	})
	slices.Sort(all)
	return strings.Join(all, " "), strings.Join(lists.Map(resolved.Warnings, diag.Warning.String), "\n")
}

func TestEveryFormGivesTheSameMembers(t *testing.T) {
	for name, text := range map[string]string{
		"pairs":               "user,group\na@x,devs\na@x,ops\nb@x,devs\n",
		"spreadsheet":         "sep=;\rAccess review, Q3\r;\r GROUP ; User \rdevs;a@x\r;\rops;a@x\rdevs; b@x \r",
		"title like a header": "Users, Groups\ngroup,user\ndevs,a@x\nops,a@x\ndevs,b@x\n",
		"comments":            "user,group\n# one, two\na@x,devs\n#remark\na@x,ops\n#a,b,c\nb@x,devs\n",
		"primary group":       "User,Primary Group,Group 2,Group 3\na@x,devs,ops,\nb@x,devs,,\n",
		"group and groups":    "User,Group,Groups\na@x,devs,ops\nb@x,,devs\n",
		"team and group":      "Email,Team,Group\na@x,devs,ops\nb@x,devs,\n",
		"tabs":                "Note\tUser\tGroup\t\n\ta@x\tdevs\t\n\ta@x\tops\n\tb@x\tdevs\n",
		"invisible":           "user,group\na@x\x00,\u200bdevs\na@x\u00a0,ops\nb@x,devs\n",
		"joined exports":      "user,group\na@x,devs\nUser,Group\na@x,ops\nb@x,devs\n",
		"list of groups":      "Name,Email,Groups\nA,a@x,\"devs, ops\"\nB,b@x,devs\nC,c@x,\n",
		"list not quoted":     "user,groups\na@x,devs,ops\nb@x,devs\n",
		"list as JSON":        "user,groups\na@x,\"[\"\"devs\"\",\"\"ops\"\"]\"\nb@x,['devs']\n",
		"numbered columns":    "user,Group 1,Group 2\na@x,devs,ops\nb@x,devs,\n",
		"list of members":     "email,name,Members\nd@x,devs,a@x b@x\no@x,ops,a@x\n",
		"Okta":                "user.fullName,user.login,group.id,group.name\nA,a@x,00g1,devs\nA,a@x,00g2,ops\nB,b@x,00g1,devs\n",
		"Entra ID":            "#TYPE Group\nGroupName,GroupId,DisplayName,UserPrincipalName\nDev,devs,A,a@x\nOp,ops,A,a@x\nDev,devs,B,b@x\n",
		"Google":              "Group Email [Required],Member Email,Member Type,Member Role\ndevs,a@x,USER,OWNER\nops,a@x,USER,MEMBER\ndevs,b@x,USER,MEMBER\n",
		"subjects":            "subject,group\nuser:a@x,group:devs\nuser:a@x,group:ops\nuser:b@x,group:devs\n",
		"groups":              "groups:\n  devs: [a@x, b@x]\n  ops: {members: [a@x]}\n  empty:\n",
		"subgroups":           "groups:\n- {name: ops, members: [a@x], subGroups: [{name: devs, members: [a@x, b@x]}]}\n",
		"users":               "users:\n  a@x: [devs, ops]\n  b@x: devs\n",
		"plain map":           "devs: [a@x, b@x]\nops: [a@x]\n",
		"plain map of user":   "a@x: [devs, ops]\nb@x: [devs]\n",
		"records":             "- {user: a@x, groups: [devs, ops]}\n- {user: b@x, group: devs}\n",
		"OpenShift":           "kind: Group\nmetadata: {name: devs}\nusers: [a@x, b@x]\n---\nitems:\n- metadata: {name: ops}\n  users: [a@x]\n",
		"Keycloak":            `{"id":"1","realm":"r","groups":[{"name":"devs","path":"/devs"}],"users":[{"id":"2","username":"a@x","groups":["devs","ops"]},{"username":"b@x","groups":["devs"]}]}`,
		"Graph":               `{"value":[{"id":"devs","displayName":"Dev","members":[{"id":"1","userPrincipalName":"a@x"},{"id":"2","userPrincipalName":"b@x"}]},{"id":"ops","members":[{"userPrincipalName":"a@x"}]}]}`,
		"Okta's API":          `[{"profile":{"name":"devs"},"users":[{"profile":{"login":"a@x"}},{"profile":{"login":"b@x"}}]},{"profile":{"name":"ops"},"users":[{"profile":{"login":"a@x"}}]}]`,
	} {
		if pairs, messages := read(text, cluster("group:devs", "group:ops")); pairs != "a@x>devs a@x>ops b@x>devs" || messages != "" {
			t.Errorf("%s: %s\n%s", name, pairs, messages)
		}
	}
}

func TestNumberedNamesAreNoHeader(t *testing.T) {
	for _, c := range []struct{ group, text, pairs string }{
		{"", "user,group\nuser-0,team-0\nuser-1,group1\n", "user-0>team-0 user-1>group1"},
		{"", "group,members\ngroup1,user1,user2\n", "user1>group1 user2>group1"},
		{"", "Group,Member 1,Member 2\ngroup1,user1,user2\n", "user1>group1 user2>group1"},
		{"group1", "Name\nuser1\nuser2\n", "user1>group1 user2>group1"},
	} {
		if pairs, messages := readGroup(c.group, c.text, cluster("group:team-0", "group:group1")); pairs != c.pairs || messages != "" {
			t.Errorf("%q: %s\n%s", c.text, pairs, messages)
		}
	}
}

func TestDoubtsAndFaultsAreNamed(t *testing.T) {
	known := cluster("group:devs", "group:oidc:ops", "user:Bo", "group:CN=a,OU=b", "group:Sales, EMEA")
	for _, c := range []struct{ text, pairs, message string }{
		{"user,groups\nal,\"CN=a,OU=b;CN=c,OU=b\"\ncy,\"Sales, EMEA\"\n", "al>CN=a,OU=b al>CN=c,OU=b cy>Sales, EMEA", ""},
		{"user,group\nbo,devs\n", "Bo>devs?", `export:2: the cluster spells 1 user differently, so Leastwise takes "bo" for user:Bo`},
		{"user,group\nal,/eng/devs\n", "al>devs?", `takes "/eng/devs" for group:devs`},
		{"user,group\nal,ops\n", "al>ops", "--members-group-prefix oidc:"},
		{"user,group\nal,other\n", "al>other", "no binding names a group"},
		{"login,email,group\nal,al@x,devs\n", "al>devs", `"login" and "email" have different names`},
		{"login,email,group\nb,Bo,devs\n", "Bo>devs", ""},
		{"group,user\ndevs,al\n,cy\n", "al>devs", "export:3: left out 1 row"},
		{"group,email,type\ndevs,inner,GROUP\ninner,devs,GROUP\ninner,al,USER\n", "al>devs? al>inner", ""},
		{`{"value":[{"id":"devs","members":["al"]}],"@odata.nextLink":"x"}`, "al>devs", "one page"},
		{"user,groups\nal,devs everyone\n", "al>devs? al>everyone?", `export:2: "devs everyone" may be one name or several`},
		{"user,groups\nal,Domain devs;\ncy,devs\n", "al>Domain devs cy>devs", ""},
		{"user,groups\nal,\"devs, a; b\"\n", "al>a al>b al>devs", ""},
		{"user,group,Okta group\nal,a,devs\n", "al>a al>devs?", `"Okta group" also names a group of the cluster`},
		{"group,email,type,role\ndevs,inner,GROUP,MEMBER\ndevs,al,USER,MEMBER\n", "al>devs", "export:2: no file has the members of 1 nested group (group:inner)"},
		{`{"value":[{"id":"1","displayName":"devs","members":[{"@odata.type":"#microsoft.graph.group","id":"2","displayName":"sre"}]}]}`, "", "(group:sre)"},
		{"groups:\n  devs: [al, 'group:inner']\n  inner: []\n", "al>devs", ""},
		{"user,group\nal,devs\ngroup,user\ndevs,cy\n", "al>devs cy>devs", "export:3: Leastwise takes this row for a second header"},
		{"user,group\n#ext#al,devs\n", "#ext#al>devs", `export:2: Leastwise takes the "#"`},
		{"a: [cy]\ngroups: {devs: [al]}\n", "al>devs", `export:1: left out "a"`},
		{"members: [cy]\ngroups: {devs: [al]}\n", "al>devs", `"members" lists users without their groups`},
		{"groups:\n  devs: [sre]\n  sre: [cy]\n", "cy>devs? cy>sre sre>devs", `export:2: the member "sre" is also a group`},
		{"groups:\n  devs: [al]\n  al: [al]\n", "al>al al>devs", ""},
		{"groups:\n  devs: {owners: [cy], members: [al]}\n", "al>devs", `export:2: left out "owners"`},
		{"name,Members,Managers\ndevs,al,cy\n", "al>devs", `export:2: left out "Managers"`},
		{"al,devs\ncy,devs\n", "", "no row is a header"},
		{"user,group\n", "", "puts no user in any group"},
		{"Title\nuser,group\nal,devs,ops\n", "", "export:3: this row has 3 cells"},
		{"user,group\n\"al,devs\ncy,devs\n", "", "export:2: "},
		{"user,group\nJos\xe9,devs\n", "", "export:2: a name is not in UTF-8"},
		{"red: [blue]\n", "", "whether these keys are users or groups"},
		{"- {groups: [devs]}\n", "", "no name of its own"},
		{"groups:\n  devs: [[al]]\n", "", "export:2: this entry"},
		{"PK\x03\x04", "", "workbook"},
	} {
		if pairs, messages := read(c.text, known); pairs != c.pairs || !strings.Contains(messages, c.message) || c.message == "" && messages != "" {
			t.Errorf("%q gives %q and %q, want %q and %q", c.text, pairs, messages, c.pairs, c.message)
		}
	}
}

func TestEveryFormOfOneGroupGivesTheSameMembers(t *testing.T) {
	for _, text := range []string{
		"email\na@x\nb\n",
		"Group members\nEmail\na@x\nb\n",
		"Members\nExported on Monday\n\nemail\na@x\nb\n",
		"Group Members\nuserPrincipalName,displayName,objectType\na@x,A,user\nb,B,user\n",
		"Members,\nFull name,Email\nA,a@x\nB,b\n",
		"Members\nFull name;Email\nA;a@x\nB;b\n",
		"Name,devs\nExported,2026-12-01\n\nFull name,Email\nA,a@x\nB,b\n",
		"Group,devs\nUser,admin@x\n\nlogin\na@x\nb\n",
		"name,role\n\nb,member\na@x,member\n",
		"login,type\nb,user\n\na@x,user\n",
		"---\nname: groups/1/memberships/2\npreferredMemberKey:\n  id: a@x\nroles:\n- name: MEMBER\n---\nname: groups/1/memberships/3\npreferredMemberKey:\n  id: b\n",
	} {
		if pairs, messages := readGroup("devs", text, cluster("group:devs")); pairs != "a@x>devs b>devs" || messages != "" {
			t.Errorf("%q gives %q and %q", text, pairs, messages)
		}
	}
}

func TestAGivenGroupIsComparedWithTheBindings(t *testing.T) {
	for _, c := range []struct{ group, pairs, message string }{
		{"Devs", "al>devs?", `takes "Devs" for group:devs`},
		{"dev", "al>dev", "no binding names group:dev;"},
	} {
		if pairs, messages := readGroup(c.group, "login\nal\n", cluster("group:devs")); pairs != c.pairs || !strings.Contains(messages, c.message) {
			t.Errorf("%s gives %q and %q", c.group, pairs, messages)
		}
	}
}

func TestNobodyIsListedWhileANestedGroupIsMissing(t *testing.T) {
	outer, err := members.Parse("outer", "", []byte("group,email,type\ndevs,sre,GROUP\nother,al,USER\n"))
	if err != nil {
		t.Fatal(err)
	}
	inner, err := members.Parse("inner", "sre", []byte("login\ncy\n"))
	if err != nil {
		t.Fatal(err)
	}
	for _, files := range [][]*members.File{{outer}, {outer, inner}} {
		resolved, err := members.Resolve(files, cluster("group:devs"))
		if isWhole := len(files) == 2; err != nil || resolved.Listed[rbac.FromUsername("al")] != isWhole || (len(resolved.Warnings) == 0) != isWhole {
			t.Errorf("%d files give %+v, %v", len(files), resolved, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("user,groups\nal,devs;ops\n")
	f.Add("groups:\n  devs: &a [al, {login: cy}]\n  ops: *a\n")
	f.Fuzz(func(t *testing.T, text string) {
		first := fmt.Sprint(read(text, cluster("group:devs")))
		if first == "" || first != fmt.Sprint(read(text, cluster("group:devs"))) {
			t.Errorf("no result, or a changing one: %q", first)
		}
	})
}
