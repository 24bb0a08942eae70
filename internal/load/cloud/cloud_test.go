package cloud_test

import (
	"fmt"
	"strings"
	"testing"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/load/cloud"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
	"leastwise/internal/test/testenv"
)

// read takes a folder of testdata/cloud, or "", and more exports as text. The cluster has one custom resource.
func read(t testing.TB, folder, text string, target cloud.Target, configMaps ...*snapshot.ConfigMap) (*access.Authorizer, error) {
	t.Helper()
	objects := &snapshot.Objects{Cluster: &snapshot.Cluster{Version: "v1.34.0"}, ConfigMaps: configMaps,
		APIResources: []snapshot.APIResource{{Group: "example.com", Name: "widgets", Kind: "Widget", Namespaced: true}}}
	var paths []string
	if folder != "" {
		paths = append(paths, testenv.Testdata(t, "cloud", folder))
	}
	if text != "" {
		paths = append(paths, "-")
	}
	target.Snapshot = snapshot.New(objects, snapshot.Options{})
	var err error
	objects.Cloud, err = cloud.Read(paths, strings.NewReader(text), target)
	return access.New(snapshot.New(objects, snapshot.Options{}), access.Options{}), err
}

// allows takes "SUBJECT VERB GROUP RESOURCE NAMESPACE", with "-" for an empty word.
func allows(t *testing.T, a *access.Authorizer, question string) bool {
	t.Helper()
	words := strings.Split(strings.ReplaceAll(question, " -", " "), " ")
	subject, err := rbac.ParseSubject(words[0])
	if err != nil {
		t.Fatal(err)
	}
	return a.Allowed(a.Snapshot.User(subject), rbac.Request{Verb: words[1], Group: words[2], Resource: words[3], Namespace: words[4]})
}

const (
	writers = "group:11111111-1111-1111-1111-111111111111"
	aksID   = "/subscriptions/s1/resourceGroups/shop/providers/Microsoft.ContainerService/managedClusters/"
)

func TestGrants(t *testing.T) {
	for folder, cases := range map[string]map[string]bool{
		"eks": {
			"user:arn:aws:iam::111122223333:role/shop get - pods/log shop":                 true,
			"user:arn:aws:iam::111122223333:role/shop create - serviceaccounts/token shop": false,
			"user:arn:aws:iam::111122223333:role/shop get example.com widgets shop":        false,
		},
		"gke": {
			"group:devs@example.com create - pods/exec a":                                   true,
			"group:devs@example.com patch example.com widgets a":                            true,
			"group:devs@example.com create rbac.authorization.k8s.io clusterrolebindings -": false,
			"group:devs@example.com impersonate - users -":                                  false,
			"user:vic@example.com watch apps deployments a":                                 true,
			"user:vic@example.com list - secrets a":                                         false,
			"user:vic@example.com get - pods/log a":                                         false,
			"user:logs@shop-prod.iam.gserviceaccount.com get - pods/log a":                  true,
			"user:logs@shop-prod.iam.gserviceaccount.com get - pods a":                      false,
			"user:left@example.com get - pods a":                                            false,
			"user:sam@example.com get - pods a":                                             false,
		},
		"aks": {
			"user:ada@example.com bind rbac.authorization.k8s.io clusterroles -": true,
			"user:ada@example.com delete example.com widgets a":                  true,
			"user:ada@example.com delete - resourcequotas a":                     false,
			writers + " create - serviceaccounts/token shop":                     true,
			writers + " get - secrets other":                                     false,
			"user:cleo@example.com get - pods/log a":                             true,
			"user:cleo@example.com create - pods/exec a":                         false,
			"user:otto@example.com get - pods a":                                 false,
		},
	} {
		a, err := read(t, folder, "", cloud.Target{})
		if err != nil || len(a.Snapshot.Gaps) > 0 {
			t.Fatal(folder, err, a.Snapshot.Gaps)
		}
		for question, want := range cases {
			if allows(t, a, question) != want {
				t.Errorf("%s: %s must be %t", folder, question, want)
			}
		}
	}
}

func TestBasicRolesOfGoogleCloud(t *testing.T) {
	a, err := read(t, "gke", "bindings: [{role: roles/viewer, members: ['user:v']}, {role: roles/editor, members: ['user:e']}]", cloud.Target{})
	for question, want := range map[string]bool{
		"user:v get - pods/log a": true, "user:v get - secrets a": false,
		"user:e create admissionregistration.k8s.io mutatingwebhookconfigurations -": true, "user:e create - serviceaccounts/token a": false,
	} {
		if err != nil || allows(t, a, question) != want {
			t.Errorf("%s must be %t: %v", question, want, err)
		}
	}
}

func assignment(role, scope, more string) string {
	return fmt.Sprintf(`{"principalId": "p", "roleDefinitionName": %q, "scope": %q%s}`, role, scope, more)
}

func TestTheSettingsOfAnAKSCluster(t *testing.T) {
	const entra, userRole, dataRole = `, "aadProfile": {"managed": true}`, "Azure Kubernetes Service Cluster User Role", "Azure Kubernetes Service RBAC Cluster Admin"
	for _, c := range []struct {
		settings, role string
		want           bool
	}{
		{"", userRole, true}, {entra, userRole, false}, {entra, dataRole, false}, {entra, "Owner", true},
		{entra + `, "disableLocalAccounts": true`, "Owner", false}, {`, "aadProfile": {"enableAzureRbac": true}`, dataRole, true},
		{entra + `, "enableRbac": false`, dataRole, true}, {entra + `, "enableRbac": true`, dataRole, false},
	} {
		a, err := read(t, "", fmt.Sprintf(`{"id": %q%s}`, aksID+"a", c.settings)+assignment(c.role, "/", ""), cloud.Target{})
		if err != nil || allows(t, a, "user:p delete - nodes -") != c.want {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestTheAdminGroupsOfAnAKSCluster(t *testing.T) {
	a, err := read(t, "", fmt.Sprintf(`{"id": %q, "aadProfile": {"adminGroupObjectIDs": ["g"]}}`, aksID+"a"), cloud.Target{})
	if err != nil || !allows(t, a, "group:g delete - nodes -") || allows(t, a, "group:h delete - nodes -") {
		t.Errorf("only the group g must be cluster-admin: %v", err)
	}
}

func TestAnAccessEntryReplacesAWSAuth(t *testing.T) {
	awsAuth := &snapshot.ConfigMap{Meta: snapshot.Meta{Kind: "ConfigMap", Namespace: "kube-system", Name: "aws-auth"},
		Data: map[string]string{"mapRoles": `[{roleARN: "arn:aws:iam::1:role/a", groups: ["system:masters"]}]`}}
	for export, want := range map[string]bool{
		`{"accessEntry": {"principalArn": "arn:aws:iam::1:role/b"}}`:                                       true,
		`{"accessEntry": {"principalArn": "arn:aws:iam::1:role/team/a"}}`:                                  false,
		`{"cluster": {"arn": "arn:aws:eks:r:1:cluster/c", "accessConfig": {"authenticationMode": "API"}}}`: false,
	} {
		a, err := read(t, "", export, cloud.Target{}, awsAuth)
		if err != nil || allows(t, a, "user:arn:aws:iam::1:role/a delete - nodes -") != want {
			t.Errorf("%s must give %t: %v", export, want, err)
		}
	}
}

const newPolicy = `{"principalArn": "arn:aws:iam::111122223333:role/ops", "associatedAccessPolicies": [{"policyArn": "a/New", "accessScope": {"type": "cluster"}}]}`

func TestGaps(t *testing.T) {
	for _, c := range []struct {
		folder, text string
		want         diag.GapKind
	}{
		{"eks", `{"accessEntries": [], "nextToken": "x"}`, diag.GapCloudPartial},
		{"eks", `{"accessEntries": ["arn:aws:iam::1:role/new"]}`, diag.GapCloudPartial},
		{"eks", newPolicy, diag.GapCloudRole},
		{"", `{"accessEntry": {"principalArn": "a"}}`, diag.GapCloudMissing},
		{"", `{"cluster": {"arn": "arn:aws:eks:r:1:cluster/c"}}`, diag.GapCloudMissing},
		{"", "bindings: []", diag.GapCloudMissing},
		{"gke", "bindings: [{role: roles/compute.serviceAgent, members: ['user:a']}]", diag.GapCloudRole},
		{"gke", "bindings: [{role: roles/owner, members: ['user:a'], condition: {expression: x}}]", diag.GapCloudCondition},
		{"gke", "bindings: [{role: roles/owner_withcond_1f, members: ['user:a']}]", diag.GapCloudCondition},
		{"gke", "bindings: [{role: roles/viewer, members: ['domain:example.com']}]", diag.GapCloudMember},
		{"gke", "bindings: [{role: roles/viewer, members: ['principalSet://iam.googleapis.com/locations/global/workforcePools/p/*']}]", diag.GapCloudMember},
		{"aks", `{"value": [], "nextLink": "x"}`, diag.GapCloudPartial},
		{"aks", assignment("New", "/subscriptions/s1", ""), diag.GapCloudRole},
		{"aks", assignment("Owner", "/subscriptions/s1", `, "condition": "x"`), diag.GapCloudCondition},
		{"", assignment("Owner", aksID+"a", ""), diag.GapCloudMissing},
	} {
		a, err := read(t, c.folder, c.text, cloud.Target{})
		if gaps := a.Snapshot.Gaps; err != nil || len(gaps) == 0 || gaps[0].Kind != c.want {
			t.Errorf("%s: got %v and %+v, want %s", c.text, err, gaps, c.want)
		}
	}
}

var badExports = []struct {
	folder, text string
	target       cloud.Target
	want         string
}{
	{text: " \n", want: "the file is empty"},
	{text: "[]", want: "no export of a cloud"},
	{text: "\nAn error occurred", want: ":2: this is not an export"},
	{text: "{\"accessEntries\": [\n\"a\",", want: ":2: "},
	{text: "accessEntry: {principalArn: a}\naccessEntry: {principalArn: b}", want: ":2: a second accessEntry"},
	{text: "bindings:\n- role: roles/owner\n  members: user:a", want: ":3: members must be a list"},
	{text: "bindings: [{members: [a]}]", want: "role is missing"},
	{text: strings.Replace(newPolicy, "cluster", "namespace", 1), want: "names no namespace"},
	{text: assignment("Owner", aksID+"a", "") + assignment("Owner", aksID+"b", ""), want: "this assignment is for the cluster"},
	{folder: "eks", text: "bindings: []", want: "this export is for GKE"},
	{folder: "eks", text: "accessEntry: {principalArn: a, clusterName: test}", want: "this export is for the cluster test"},
	{folder: "eks", target: cloud.Target{Context: "arn:aws:eks:us-east-1:111122223333:cluster/prod"}, want: "but the context is"},
	{folder: "eks", target: cloud.Target{Server: "https://def.gr7.eu-west-1.eks.amazonaws.com"}, want: "but the server is"},
	{folder: "gke", target: cloud.Target{Context: "gke_shop-test_europe-west1_a"}, want: "for the project shop-prod"},
	{folder: "aks", target: cloud.Target{Server: "https://test-1.hcp.westeurope.azmk8s.io:443"}, want: "but the server is"},
}

func TestBadExports(t *testing.T) {
	for _, c := range badExports {
		if _, err := read(t, c.folder, c.text, c.target); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
	for folder, target := range map[string]cloud.Target{
		"eks": {Server: "https://abc123.gr7.eu-west-1.eks.amazonaws.com", Context: "arn:aws:eks:eu-west-1:111122223333:cluster/prod"},
		"gke": {Context: "gke_shop-prod_europe-west1_a"},
		"aks": {Server: "https://prod-1.hcp.westeurope.azmk8s.io:443"},
	} {
		if _, err := read(t, folder, "", target); err != nil {
			t.Error(err)
		}
	}
}

// What is read must be what a stored snapshot may hold.
func FuzzRead(f *testing.F) {
	f.Add(newPolicy)
	f.Add(assignment("Azure Kubernetes Service RBAC Reader", aksID+"a/namespaces/b", ""))
	f.Add("bindings: [{role: roles/viewer, members: [allUsers]}]")
	f.Fuzz(func(t *testing.T, text string) {
		if a, err := read(t, "", text+"\n", cloud.Target{}); err == nil && a.Snapshot.Cloud.Check() != nil {
			t.Error(a.Snapshot.Cloud.Check())
		}
	})
}
