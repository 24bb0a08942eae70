package applied_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/load"
	"leastwise/internal/load/helm"
	"leastwise/internal/load/kustomize"
	"leastwise/internal/needs"
	"leastwise/internal/needs/applied"
	"leastwise/internal/needs/check"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
	"leastwise/internal/test/testenv"
)

var installer = rbac.ServiceAccount("ci", "installer")

// object writes one manifest. A name may start with "namespace/".
func object(apiVersion, kind, name string, rest ...string) string {
	namespace, name, found := strings.Cut(name, "/")
	if !found {
		namespace, name = "", namespace
	}
	metadata := fmt.Sprintf("name: %q, namespace: %q", name, namespace)
	if len(rest) > 0 && strings.HasPrefix(rest[0], "annotations:") {
		metadata, rest = metadata+", "+rest[0], rest[1:]
	}
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {%s}\n%s\n", apiVersion, kind, metadata, strings.Join(rest, "\n"))
}

func role(name string, rest ...string) string {
	kind := "ClusterRole"
	if strings.Contains(name, "/") {
		kind = "Role"
	}
	return object("rbac.authorization.k8s.io/v1", kind, name, rest...)
}

// binding takes the role as "Kind name".
func binding(name, role string, rest ...string) string {
	kind := "ClusterRoleBinding"
	if strings.Contains(name, "/") {
		kind = "RoleBinding"
	}
	roleKind, roleName, _ := strings.Cut(role, " ")
	return object("rbac.authorization.k8s.io/v1", kind, name, append(rest, fmt.Sprintf("roleRef: {kind: %s, name: %q}", roleKind, roleName))...)
}

func given(name, role string) string {
	return binding(name, role, "subjects: [{kind: ServiceAccount, name: installer, namespace: ci}]")
}

func rules(list string) string { return "rules: [" + list + "]" }

const (
	readsSecrets = `{apiGroups: [""], resources: [secrets], verbs: [get]}`
	readsNodes   = `{apiGroups: [""], resources: [nodes], verbs: [get]}`
	writesRBAC   = `{apiGroups: [rbac.authorization.k8s.io], resources: ["*"], verbs: [get, create, patch, delete]}`
	plain        = "-- in/all.yaml --\n"
	chart        = "-- in/Chart.yaml --\n{apiVersion: v2, name: web, version: 1.0.0}\n-- in/templates/all.yaml --\n"
)

var deployment = object("apps/v1", "Deployment", "shop/web")

// usageOf checks the installer, with the cluster's RBAC, as the subject that applies the folder "in".
func usageOf(t *testing.T, files, cluster string) *check.Usage {
	t.Helper()
	testenv.InFolderWith(t, files)
	input, err := load.Read(t.Context(), load.Options{Paths: []string{"in"}, Namespace: "shop", Helm: helm.Render, Kustomize: kustomize.Render, KeepStreams: true, Shallow: true})
	must(t, err)
	profile := applied.FromPath(installer, "in", input, "shop")
	objects, err := load.Parse(load.Stream{Name: "cluster.yaml", Text: []byte(cluster)})
	must(t, err)
	result, err := check.Run(access.New(snapshot.New(objects, snapshot.Options{}), access.Options{}), profile, check.Options{})
	must(t, err)
	return result.For(installer)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// facts lists what is "needed", "maybe" needed, "missing", and "kept" as part of the given grants.
func facts(u *check.Usage) []string {
	var all []string
	short := strings.NewReplacer(".rbac.authorization.k8s.io", "", " cluster-wide", "")
	add := func(fact string, p rbac.Permission) { all = append(all, fact+" "+short.Replace(p.String())) }
	for _, n := range u.Needs {
		add(map[bool]string{false: "needed", true: "maybe"}[n.Conditional()], n.Permission)
	}
	for _, m := range u.Missing() {
		if m.When == "" {
			add("missing", m.Permission)
		}
	}
	for p := range u.Keep.All() {
		add("kept", p)
	}
	return all
}

// expect takes facts that must be there, and with "!" the starts of those that must not.
func expect(t *testing.T, u *check.Usage, wanted []string) {
	t.Helper()
	got := facts(u)
	for _, fact := range wanted {
		start, unwanted := strings.CutPrefix(fact, "!")
		if unwanted && slices.ContainsFunc(got, func(f string) bool { return strings.HasPrefix(f, start) }) || !unwanted && !slices.Contains(got, fact) {
			t.Errorf("want %q, in:\n%s", fact, strings.Join(got, "\n"))
		}
	}
}

func TestWhatAnInstallTakes(t *testing.T) {
	admin := given("admin", "ClusterRole cluster-admin")
	hook := func(events string, weight int) string {
		return fmt.Sprintf(`annotations: {helm.sh/hook: %q, helm.sh/hook-weight: "%d"}`, events, weight)
	}
	for name, test := range map[string]struct {
		files, cluster string
		want           []string
	}{
		"names are left out only where the install runs pods": {
			plain + deployment + object("v1", "Secret", "shop/a") + object("v1", "Secret", "bank/b") + object("storage.k8s.io/v1", "StorageClass", "fast"), "",
			[]string{"needed get secrets in shop", "needed get secrets named b in bank", "needed create secrets in bank", "!needed get secrets in bank",
				"needed delete storageclasses.storage.k8s.io named fast", "maybe watch deployments.apps in shop", "!maybe list secrets"}},
		"and never in kube-system": {
			plain + object("apps/v1", "DaemonSet", "kube-system/agent"), "", []string{"needed delete daemonsets.apps named agent in kube-system"}},
		"a name that changes is left out": {
			"-- in/kustomization.yaml --\nnamespace: bank\nconfigMapGenerator: [{name: settings, literals: [a=b]}]\n", "", []string{"needed delete configmaps in bank"}},
		"grants by name are enough, and create by name with a server-side apply": {
			plain + deployment, given("shop/own", "Role own") + role("shop/own", rules(`{apiGroups: [apps], resources: [deployments], resourceNames: [web], verbs: [get, create, patch, delete]}`)),
			[]string{"!missing", "kept create deployments.apps named web in shop", "maybe create deployments.apps in shop"}},
		"a grant for other names is not": {
			plain + deployment, given("shop/own", "Role own") + role("shop/own", rules(`{apiGroups: [apps], resources: [deployments], resourceNames: [api], verbs: ["*"]}`)),
			[]string{"missing patch deployments.apps named web in shop"}},
		"the items of a List count": {
			plain + "{\"apiVersion\": \"v1\", \"kind\": \"ServiceList\", \"items\": [{\"metadata\": {\"name\": \"web\"}}]}", "", []string{"needed patch services named web in shop"}},
		"a CRD among the manifests settles its kind": {
			plain + object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "geese.farm.io", "spec: {group: farm.io, scope: Cluster, names: {kind: Goose, plural: geese}}") +
				object("farm.io/v1", "Goose", "shop/grey"), admin, []string{"needed get geese.farm.io named grey", "!kept * *.farm.io"}},
		"an aggregated role may have a kind whose CRD is elsewhere": {
			plain + object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "shop/web"), given("shop/edit", "ClusterRole edit"), []string{"!missing", "kept create pods/exec in shop"}},
		"a role that is not in the input may grant it": {
			plain + deployment + object("v1", "Secret", "bank/b"), given("shop/tenant", "ClusterRole tenant"), []string{"!missing get deployments", "missing create secrets in bank"}},
		"a RoleBinding lets an account apply its own Namespace": {
			plain + object("v1", "Namespace", "shop"), given("shop/admin", "ClusterRole cluster-admin"), []string{"!missing", "kept patch namespaces named shop in shop"}},
		"grants do not move into a namespace that is not there yet": {
			plain + object("v1", "Namespace", "shop") + deployment, admin, []string{"kept create deployments.apps", "!kept get secrets"}},

		"holding is preferred to escalate and bind": {
			plain + role("reader", rules(readsSecrets)) + binding("reader", "ClusterRole reader"), admin, []string{"kept get secrets", "!kept escalate", "!kept bind"}},
		"but they are enough": {
			plain + role("reader", rules(readsSecrets)) + binding("reader", "ClusterRole reader"),
			given("own", "ClusterRole own") + role("own", rules(writesRBAC+`, {apiGroups: ["*"], resources: [clusterroles], verbs: [escalate, bind]}`)),
			[]string{"!missing", "kept escalate clusterroles", "kept bind clusterroles named reader"}},
		"escalate does not allow the binding": {
			plain + role("reader", rules(readsSecrets)) + binding("shop/reader", "ClusterRole reader"),
			given("own", "ClusterRole own") + role("own", rules(writesRBAC+`, {apiGroups: ["*"], resources: [clusterroles], verbs: [escalate]}`)),
			[]string{"missing get secrets in shop"}},
		"an aggregationRule takes escalate": {
			plain + role("all", "aggregationRule: {clusterRoleSelectors: [{}]}") + role("part", rules(readsSecrets)), "", []string{"needed escalate clusterroles", "!needed get secrets"}},
		"a role outside the manifests is held if it is known": {
			plain + binding("auth", "ClusterRole system:auth-delegator"), "", []string{"needed create tokenreviews.authentication.k8s.io", "!needed bind"}},
		"an aggregated one is bound": {
			plain + binding("shop/view", "ClusterRole view"), admin, []string{"kept bind clusterroles named view in shop", "!kept get pods"}},
		"who holds it without bind keeps everything there": {
			plain + binding("shop/view", "ClusterRole view"), given("shop/admin", "ClusterRole admin"), []string{"!missing", "kept create pods/exec in shop"}},
		"an unknown one is no certain denial": {
			plain + binding("shop/x", "ClusterRole elsewhere"), given("shop/admin", "ClusterRole admin"),
			[]string{"!missing", "maybe bind clusterroles named elsewhere in shop", "kept create pods/exec in shop"}},
		"an admin of a namespace cannot bind cluster-admin": {
			plain + binding("shop/x", "ClusterRole cluster-admin"), given("shop/admin", "ClusterRole admin"), []string{"missing bind clusterroles named cluster-admin in shop"}},
		"a rule that allows no request can be held": {
			plain + role("shop/web", rules(readsNodes)), given("shop/own", "Role own") + role("shop/own", rules(writesRBAC+", "+readsNodes+", "+readsSecrets)),
			[]string{"!missing", "needed get nodes in shop", "kept get secrets in shop"}},
		"a binding before its role takes bind": {
			plain + binding("shop/web", "Role web") + role("shop/web", rules(readsSecrets)), "", []string{"needed bind roles named web in shop"}},
		"but not after Kustomize has sorted them": {
			"-- in/kustomization.yaml --\nresources: [all.yaml]\n" + plain + binding("shop/web", "Role web") + role("shop/web", rules(readsSecrets)), "", []string{"!needed bind"}},
		"who applies its own binding keeps what the binding gives": {
			plain + given("shop/admin", "ClusterRole cluster-admin"), given("shop/admin", "ClusterRole cluster-admin"), []string{"kept * *.* in shop"}},
		"a trust bundle takes attest": {
			plain + object("certificates.k8s.io/v1beta1", "ClusterTrustBundle", "a", "spec: {signerName: example.com/ca}"), admin,
			[]string{"kept attest signers.certificates.k8s.io named example.com/ca"}},
		"owner references keep their checks": {
			plain + "{apiVersion: v1, kind: Service, metadata: {name: a, ownerReferences: [{kind: Node}]}}", admin, []string{"kept update *.*/finalizers"}},

		"Helm keeps its release, and what is marked": {
			chart + object("v1", "PersistentVolumeClaim", "data", "annotations: {helm.sh/resource-policy: keep}"), "",
			[]string{"needed list secrets in shop", "needed patch persistentvolumeclaims in shop", "!needed delete persistentvolumeclaims", "maybe create namespaces"}},
		"a CRD is deleted only if it is a template": {
			chart + object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "a.b.io") + "-- in/crds/c.yaml --\n" + object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "c.b.io"), "",
			[]string{"needed delete customresourcedefinitions.apiextensions.k8s.io named a.b.io", "!needed delete customresourcedefinitions.apiextensions.k8s.io named c.b.io"}},
		"a test hook is optional": {
			chart + object("v1", "Pod", "probe", hook("test", 0)), "", []string{"maybe create pods in shop", "!needed create pods"}},
		"hooks run by weight": {
			chart + role("shop/a", hook("pre-install", 1), rules(readsSecrets)) + binding("shop/a", "Role a", hook("pre-install", 0)) +
				role("shop/b", hook("pre-install", 0), rules(readsSecrets)) + binding("shop/b", "Role b", hook("pre-install", 0)), "",
			[]string{"needed bind roles named a in shop", "!needed bind roles named b"}},
		"a name with the revision is left out": {
			chart + role("web-{{ .Release.Revision }}"), "", []string{"needed delete clusterroles"}},
		"lookup is found in branches that an install does not take": {
			chart + deployment + `{{ define "x" }}{{ if (lookup "v1" "Node" "" "").items }}{{ end }}{{ lookup "v1" "Service" .Values.where "a" }}{{ end }}`, admin,
			[]string{"maybe list nodes", "kept get services", "!kept get pods/log"}},
		"an object that only an upgrade has is needed then": {
			chart + deployment + "{{ if .Release.IsUpgrade }}\n" + object("batch/v1", "Job", "migrate") + "{{ end }}", admin,
			[]string{"maybe create jobs.batch in shop", "!kept * deployments"}},
		"one that depends on the cluster's APIs is kept": {
			chart + deployment + "{{ if .Capabilities.APIVersions.Has \"farm.io/v1\" }}\n" + object("farm.io/v1", "Goose", "grey") + "{{ end }}", admin,
			[]string{"kept * *.farm.io", "!maybe create geese", "!kept * *.* "}},
		"one that depends on the version is not": {
			chart + deployment + "{{ if .Capabilities.APIVersions.Has \"policy/v1beta1/PodSecurityPolicy\" }}\n" + role("psp") + "{{ end }}", admin, []string{"!kept * "}},
		"lookup of an unknown kind keeps every read": {
			chart + deployment + `{{ define "x" }}{{ lookup "v1" .kind "a" "b" }}{{ end }}`, admin, []string{"kept get *.*", "!kept * "}},
	} {
		t.Run(name, func(t *testing.T) { expect(t, usageOf(t, test.files, test.cluster), test.want) })
	}
}

func TestAnUnreadableLogKeepsEverythingWhereItIsTrusted(t *testing.T) {
	objects, err := load.Parse(load.Stream{Text: []byte(given("admin", "ClusterRole cluster-admin") +
		object("v1", "Pod", "ci/runner", "spec: {serviceAccountName: installer, containers: [{name: a, image: a}]}"))})
	must(t, err)
	a := access.New(snapshot.New(objects, snapshot.Options{}), access.Options{})
	profile := needs.Profile{
		Installs: []needs.Install{{Subject: installer, Tool: needs.Kubectl, Namespace: "shop"}},
		Logs:     []needs.Log{{Kind: needs.LogAPIServer, HasReads: true, Subjects: []needs.LoggedSubject{{Subject: installer}}}},
	}
	for _, damaged := range []bool{false, true} {
		if damaged {
			profile.Gaps = []diag.Gap{diag.GapLogCorrupt.New(diag.Position{}, "a file was not read")}
		}
		result, err := check.Run(a, profile, check.Options{TrustLog: true})
		must(t, err)
		if got := result.For(installer).Keep.Contains(rbac.AllResources); got != damaged {
			t.Errorf("with damage %v, everything is kept: %v", damaged, got)
		}
	}
}
