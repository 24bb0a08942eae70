package gitops_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"leastwise/internal/load"
	"leastwise/internal/test/testenv"
)

const (
	toAdmin   = `patches: [{target: {kind: RoleBinding}, patch: '[{"op": "replace", "path": "/roleRef/name", "value": "admin"}]'}]`
	encrypted = "'ENC[AES256_GCM,data:abc,type:str]'"
)

func generator(steps string) string {
	return object("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", "g",
		"spec: {sources: [{alias: repo, kind: GitRepository, name: flux-system}], artifacts: [{name: a, copy: ["+steps+"]}]}")
}

func TestKustomizations(t *testing.T) {
	app := func(spec string) string { return kustomization("app", "path: ./app, "+thisSource+", "+spec) }
	from := func(sourceSpec string) string {
		return kustomization("app", "path: app, sourceRef: {kind: GitRepository, name: team}") + source("GitRepository", "team", sourceSpec)
	}
	loose := kustomization("loose", "path: ./loose, targetNamespace: t, "+thisSource)
	trySamples(t, map[string]sample{
		"patch":                {objects: app(toAdmin), bindings: "shop/devs:devs>admin"},
		"namespace and prefix": {objects: app("targetNamespace: qa, namePrefix: a-, nameSuffix: -z"), bindings: "qa/a-devs-z:devs>view"},
		"component": {objects: app("components: [../extra, ../absent], ignoreMissingComponents: true") +
			"-- extra/kustomization.yaml --\n{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, " + toAdmin + "}\n", bindings: "shop/devs:devs>admin"},
		"no kustomization file": {objects: loose + "-- loose/a/b.yml --\n" + binding("b", "edit", "b") + "-- loose/c.json --\n" + binding("c", "edit", "c") +
			"-- loose/d/kustomization.yaml --\nresources: [../../app]\n-- loose/d/unlisted.yaml --\n" + binding("d", "edit", "d") +
			"-- loose/old.yaml --\n" + binding("e", "edit", "e") + "-- .sourceignore --\nold.yaml\n", bindings: "t/b:b>edit t/devs:devs>view"},
		"file outside the folder": {objects: loose + "-- loose/kustomization.yaml --\nresources: [../app/rbac.yaml]\n", bindings: "t/devs:devs>view"},
		"nested, and patched by its parent": {objects: kustomization("top", "path: ./mid, "+thisSource+
			`, patches: [{target: {kind: Kustomization}, patch: '[{"op": "add", "path": "/spec/targetNamespace", "value": "qa"}]'}]`) +
			"-- mid/app.yaml --\n" + app(""), bindings: "qa/devs:devs>view"},
		"source that comes later": {objects: kustomization("a", "path: app, sourceRef: {kind: GitRepository, name: team}") + kustomization("b", "path: sources, "+thisSource) +
			"-- sources/team.yaml --\n" + source("GitRepository", "team", "url: "+thisURL), bindings: "shop/devs:devs>view"},
		"installs itself":     {objects: kustomization("self", "path: ./cluster, "+thisSource) + app(""), bindings: "shop/devs:devs>view"},
		"remote of checkout":  {objects: from("url: 'ssh://git@git.example.com:22/team/fleet', ref: {branch: main}"), bindings: "shop/devs:devs>view"},
		"another repository":  {objects: from("url: 'https://me:pw@git.example.com/team/other'"), gaps: gaps("missing-source: from https://git.example.com/team/other")},
		"a submodule's URL":   {objects: from("url: https://git.example.com/team/theme"), gaps: gaps("missing-source: team/theme")},
		"another revision":    {objects: from("url: " + thisURL + ", ref: {tag: v1}"), bindings: "shop/devs:devs>view", gaps: gaps("missing-source: revision v1")},
		"source not in input": {objects: kustomization("a", "sourceRef: {kind: Bucket, name: b}"), gaps: gaps("missing-source: Bucket ops/b, which is not in the input")},
		"missing path":        {objects: kustomization("a", "path: gone, "+thisSource) + app(""), bindings: "shop/devs:devs>view", gaps: gaps("missing-source: gone, which is not in")},
		"path that leaves":    {objects: kustomization("a", "path: ../.., "+thisSource), gaps: gaps("missing-source: leaves the repository")},
		"base that leaves": {objects: loose + "-- loose/kustomization.yaml --\nconfigMapGenerator: [{name: a, files: [/etc/passwd]}]\n",
			gaps: gaps("not-rendered: outside the repository")},
		"cycle": {objects: kustomization("a", "path: b, "+thisSource) + "-- b/b.yaml --\n" + kustomization("b", "path: cluster, "+thisSource) + app(""),
			bindings: "shop/devs:devs>view", gaps: gaps("install-cycle: Kustomization ops/b installs Kustomization ops/a")},
		"endless": {objects: kustomization("a", "path: b, postBuild: {substitute: {N: x}}, "+thisSource) + "-- b/b.yaml --\n" +
			kustomization("b", "path: b, nameSuffix: '-${N}x', postBuild: {substitute: {N: '${N}x'}}, "+thisSource), gaps: gaps("install-cycle: past the limit")},
		"two versions of a binding": {objects: app("") + kustomization("other", "path: app, "+thisSource+", "+toAdmin),
			bindings: "shop/devs:devs>admin", gaps: gaps("conflicting-installs: RoleBinding shop/devs")},
		"generated artifact": {objects: kustomization("a", "path: x/app, sourceRef: {kind: ExternalArtifact, name: a}, "+toAdmin) +
			generator("{from: '@repo/app', to: '@artifact/x'}"), bindings: "shop/devs:devs>admin"},
		"artifact that leaves": {objects: kustomization("a", "sourceRef: {kind: ExternalArtifact, name: a}") + generator("{from: '@repo/app', to: '@artifact/../x'}"),
			gaps: gaps("not-followed: leaves the artifact")},
		"ignored kustomization file": {objects: app("") + "-- .sourceignore --\nkustomization.yaml\n", bindings: "shop/devs:devs>view", gaps: gaps("not-followed: ignores")},
		"broken file": {objects: kustomization("a", "path: b, "+thisSource) + "-- b/a.yaml --\na: b: c\n-- b/b.yaml --\n" + binding("b", "edit", "b"),
			bindings: "default/b:b>edit", gaps: gaps("not-rendered: b/a.yaml:1: invalid YAML")},
	})
}

func TestVariables(t *testing.T) {
	with := func(postBuild, others string) string {
		return kustomization("app", "path: vars, "+thisSource+", postBuild: {"+postBuild+"}") + others + "-- vars/b.yaml --\n" + binding("b", "${ROLE:=view}", "${TEAM}")
	}
	const fromBoth = "substituteFrom: [{kind: ConfigMap, name: c}, {kind: Secret, name: s}]"
	settings := object("v1", "ConfigMap", "c", "data: {ROLE: edit, TEAM: c}")
	trySamples(t, map[string]sample{
		"default":      {objects: with("substitute: {TEAM: a}", ""), bindings: "default/b:a>view"},
		"later wins":   {objects: with(fromBoth, settings+object("v1", "Secret", "s", "data: {ROLE: YWRtaW4=}")), bindings: "default/b:c>admin"},
		"inline wins":  {objects: with(fromBoth+", substitute: {ROLE: admin, TEAM: a}", settings), bindings: "default/b:a>admin"},
		"optional":     {objects: with("substituteFrom: [{kind: ConfigMap, name: c}, {kind: Secret, name: s, optional: true}]", settings), bindings: "default/b:c>edit"},
		"its own data": {objects: with("substituteFrom: [{kind: ConfigMap, name: c}]", "") + settings, bindings: "default/b:c>edit"},
		"not set":      {objects: with("substitute: {ROLE: edit}", ""), bindings: "default/b:${TEAM}>edit", gaps: gaps("unresolved-variable: TEAM")},
		"no variables": {objects: with("", ""), bindings: "default/b:${TEAM}>${ROLE:=view}", gaps: gaps("unresolved-variable: ROLE")},
		"absent Secret may override": {objects: with(fromBoth, settings), bindings: "default/b:c>edit",
			gaps: gaps("unresolved-variable: Secret ops/s, which is not in the input")},
		"encrypted, with a default": {objects: with(fromBoth+", substitute: {TEAM: a}", settings+object("v1", "Secret", "s", "stringData: {ROLE: "+encrypted+"}")),
			bindings: "default/b:a>view", gaps: gaps("unresolved-variable: ROLE from Secret ops/s, which is encrypted")},
		"encrypted, but not used": {objects: with(fromBoth, settings+object("v1", "Secret", "s", "data: {DOMAIN: "+encrypted+"}")), bindings: "default/b:c>edit"},
		"optional, from an ExternalSecret": {objects: with("substitute: {TEAM: a}, substituteFrom: [{kind: Secret, name: s, optional: true}]",
			object("external-secrets.io/v1", "ExternalSecret", "e", "spec: {target: {name: s}}")), bindings: "default/b:a>view", gaps: gaps("unresolved-variable: ExternalSecret ops/e")},
		"optional, and installed later": {objects: with("substitute: {TEAM: a}, substituteFrom: [{kind: ConfigMap, name: c, optional: true}]",
			kustomization("late", "path: late, "+thisSource+", postBuild: {substituteFrom: [{kind: Secret, name: s, optional: true}]}")) + "-- late/c.yaml --\n" + settings,
			bindings: "default/b:a>edit"},
		"a stray copy loses": {objects: with("substituteFrom: [{kind: ConfigMap, name: c}]", object("v1", "ConfigMap", "c", "data: {TEAM: stray}")+
			kustomization("late", "path: late, "+thisSource)) + "-- late/c.yaml --\n" + settings, bindings: "default/b:c>edit"},
		"a decrypted copy wins": {objects: with("substituteFrom: [{kind: Secret, name: s}]", object("v1", "Secret", "s", "stringData: {TEAM: a}")+
			kustomization("late", "path: late, "+thisSource)) + "-- late/s.yaml --\n" + object("v1", "Secret", "s", "data: {TEAM: "+encrypted+"}"), bindings: "default/b:a>view"},
		"two copies": {objects: with("substituteFrom: [{kind: ConfigMap, name: c}]", settings+object("v1", "ConfigMap", "c", "data: {ROLE: admin}")),
			bindings: "default/b:c>edit", gaps: gaps("unresolved-variable: values that differ")},
		"nothing in the input sets it": {objects: helmRelease("r", localChart+", values: {mode: '${MODE}'}"), bindings: "ops/r:agents>view", gaps: gaps("unknown-values: MODE")},
		"a Secret's value in an address": {objects: kustomization("app", "path: vars, "+thisSource+", postBuild: {substituteFrom: [{kind: Secret, name: s}]}") +
			object("v1", "Secret", "s", "stringData: {HOST: private.example.com}") + "-- vars/r.yaml --\n" + fromRepository("r", "https://me:p@ss@${HOST}/c?token=t", "1.0.0"),
			gaps: gaps("missing-chart: from https://***/c]")},
		"unknown in a chart's values": {objects: kustomization("app", "path: vars, "+thisSource+", postBuild: {substituteFrom: [{kind: Secret, name: s}]}") +
			"-- vars/r.yaml --\n" + helmRelease("r", localChart+", values: {role: '${ROLE:=edit}'}"), bindings: "ops/r:agents>edit", gaps: gaps("unknown-values: the variable ROLE")},
	})
}

func TestHelmReleases(t *testing.T) {
	release := func(spec string) string { return helmRelease("r", localChart+", "+spec) }
	values := object("v1", "ConfigMap", "c", "data: {values.yaml: '{role: edit, who: {group: c}}', group: 'a,b'}")
	trySamples(t, map[string]sample{
		"values":           {objects: release("values: {role: admin}"), bindings: "ops/r:agents>admin"},
		"target namespace": {objects: release("targetNamespace: t"), bindings: "t/t-r:agents>view"},
		"release name":     {objects: release("targetNamespace: t, releaseName: x"), bindings: "t/x:agents>view"},
		"long name":        {objects: release("releaseName: " + strings.Repeat("a", 54)), bindings: "ops/" + strings.Repeat("a", 40) + "-a3f01b693925:agents>view"},
		"valuesFrom":       {objects: release("values: {role: admin}, valuesFrom: [{kind: ConfigMap, name: c}]") + values, bindings: "ops/r:c>admin"},
		"targetPath wins over nested inline values": {objects: release("values: {who: {group: inline}}, "+
			"valuesFrom: [{kind: ConfigMap, name: c, valuesKey: group, targetPath: who.group, literal: true}]") + values, bindings: "ops/r:a,b>view"},
		"absent values": {objects: release("valuesFrom: [{kind: Secret, name: s}]"), bindings: "ops/r:agents>view", gaps: gaps("unknown-values: Secret ops/s, which is not in")},
		"encrypted values": {objects: release("valuesFrom: [{kind: Secret, name: s}]") + object("v1", "Secret", "s", "data: {values.yaml: "+encrypted+"}"),
			bindings: "ops/r:agents>view", gaps: gaps("unknown-values: which is encrypted")},
		"post-renderer": {objects: release("postRenderers: [{kustomize: {" + toAdmin + "}}]"), bindings: "ops/r:agents>admin"},
		"values files":  {objects: helmRelease("r", "chart: {spec: {chart: chart, valuesFiles: [chart/values-admin.yaml], "+thisSource+"}}"), bindings: "ops/r:admins>admin"},
		"HelmChart": {objects: helmRelease("r", "chartRef: {kind: HelmChart, name: h}") + source("HelmChart", "h", "chart: chart, "+thisSource),
			bindings: "ops/r:agents>view"},
		"fails to render": {objects: release("values: {role: ''}") + helmRelease("s", localChart), bindings: "ops/s:agents>view", gaps: gaps("not-rendered: a role is required")},
		"one gap for all missing charts": {objects: helmRelease("r", "chartRef: {kind: OCIRepository, name: o}") + source("OCIRepository", "o", "url: 'oci://example.com/c/a', ref: {tag: 1.0.0}") +
			helmRelease("s", "chart: {spec: {chart: b, version: 2.x, sourceRef: {kind: HelmRepository, name: h}}}"), gaps: gaps("missing-chart: 2 charts: a 1.0.0 and b 2.x")},
		"a kind that discovery lists": {objects: release("") + "-- chart/templates/b.yaml --\n{{ if .Capabilities.APIVersions.Has \"apps/v1/Deployment\" }}\n" +
			binding("b", "admin", "b") + "{{ end }}", bindings: "ops/b:b>admin ops/r:agents>view"},
		"only after an upgrade": {objects: release("") + "-- chart/templates/b.yaml --\n{{ if .Release.IsUpgrade }}\n" + binding("b", "admin", "b") + "{{ end }}",
			bindings: "ops/b:b>admin ops/r:agents>view"},
		"hooks that no post-renderer sees": {objects: release("postRenderStrategy: nohooks, postRenderers: [{kustomize: {"+toAdmin+"}}]") + "-- chart/templates/b.yaml --\n" +
			binding("b\n  annotations: {helm.sh/hook: pre-install}", "edit", "b") + binding("c", "edit", "c"), bindings: "ops/b:b>edit ops/c:c>admin ops/r:agents>admin"},
		"generated artifact": {objects: helmRelease("r", "chartRef: {kind: ExternalArtifact, name: a}") + generator(
			"{from: '@repo/chart/**', to: '@artifact/'}, {from: '@repo/v.yaml', to: '@artifact/values.yaml', strategy: Merge}") + "-- v.yaml --\nrole: admin\n",
			bindings: "ops/r:agents>admin"},
		"exported from a cluster": {objects: strings.Replace(release(""), "namespace: ops", "namespace: ops, uid: a, resourceVersion: '1'", 1), bindings: "ops/r:agents>view"},
		"another cluster":         {objects: release("kubeConfig: {secretRef: {name: edge}}"), gaps: gaps("other-cluster: ops/edge")},
	})
}

func TestAChartThatDoesNotEndIsAGapAndTheRestIsRead(t *testing.T) {
	testenv.InFolderWith(t, repository+"-- cluster/main.yaml --\n"+helmRelease("a", "chart: {spec: {chart: slow, "+thisSource+"}}")+helmRelease("b", localChart)+
		"-- slow/Chart.yaml --\n{apiVersion: v2, name: slow, version: 1.0.0}\n-- slow/templates/a.yaml --\n"+
		`{{ $l := until 9999 }}{{ range $l }}{{ range $l -}} {{ range $l }}{{ end }}{{ end }}{{ end }}`)
	read(t, load.Options{RenderTimeout: 2 * time.Second}).expect(t, "ops/b:agents>view", "not-rendered: rendering time")
}

func TestNoGapShowsASecretsValue(t *testing.T) {
	const marker = "S3CR3T"
	for _, text := range []string{"role: [" + marker, "{who: " + marker + "}", "role: '" + marker + ": {'", marker} {
		testenv.InFolderWith(t, repository+"-- cluster/main.yaml --\n"+helmRelease("r", localChart+", valuesFrom: [{kind: Secret, name: s}]")+
			object("v1", "Secret", "s", "data: {values.yaml: "+base64.StdEncoding.EncodeToString([]byte(text))+"}")+
			"-- chart/templates/check.yaml --\n{{ fail (toJson .Values) }}")
		got := read(t, load.Options{})
		if said := fmt.Sprintf("%#v %#v", got.gaps, got.Objects.Warnings); len(got.gaps) == 0 || strings.Contains(said, marker) {
			t.Errorf("%s: got %s", text, said)
		}
	}
}

func TestWhatIsInstalledIsNotAlsoReadOnItsOwn(t *testing.T) {
	testenv.InFolderWith(t, repository+"-- z/deep/down/main.yaml --\n"+kustomization("top", "path: apps, targetNamespace: t, "+thisSource)+
		"-- apps/r.yaml --\n"+helmRelease("r", localChart+", values: {role: edit}")+kustomization("app", "path: app, "+thisSource+", "+toAdmin))
	got := read(t, load.Options{Paths: []string{"."}})
	got.expect(t, "shop/devs:devs>admin t/r:agents>edit")
	for _, b := range got.Objects.Bindings {
		if place := b.Place().String(); !strings.HasPrefix(place, "apps") || b.Installer.Parent.Name != "top" {
			t.Errorf("%s is placed at %s", b.Title(), place)
		}
	}
}

func TestOneClusterAtATime(t *testing.T) {
	root := func(path string) string { return kustomization("apps", "path: "+path+", "+thisSource) }
	for _, folder := range []string{"clusters", "envs"} {
		testenv.InFolderWith(t, repository+"-- "+folder+"/prod/apps.yaml --\n"+root("app")+"-- "+folder+"/test/apps.yaml --\n"+root("test")+
			"-- "+folder+"/test/own.yaml --\n"+binding("own", "admin", "own")+"-- test/kustomization.yaml --\n{resources: [../app], "+toAdmin+"}\n")
		read(t, load.Options{Paths: []string{"."}, Exclude: []string{"/chart"}}).
			expect(t, "shop/devs:devs>view", "other-cluster: read "+folder+"/prod, and not "+folder+"/test")
		read(t, load.Options{Paths: []string{folder + "/test"}}).expect(t, "default/own:own>admin shop/devs:devs>admin")
	}
}

func TestEachClusterHasItsOwnSources(t *testing.T) {
	files := repository
	for _, name := range []string{"prod", "test"} {
		files += "-- clusters/" + name + "/apps.yaml --\n" + kustomization("apps", "sourceRef: {kind: ExternalArtifact, name: a}") +
			"-- clusters/" + name + "/artifact.yaml --\n" + generator("{from: '@repo/apps/"+name+"/**', to: '@artifact/'}") +
			"-- apps/" + name + "/r.yaml --\n" + helmRelease("r", localChart+", values: {role: "+name+"}")
	}
	testenv.InFolderWith(t, files)
	read(t, load.Options{Paths: []string{"."}, Exclude: []string{"/app"}}).expect(t, "ops/r:agents>prod", "other-cluster: describes 2 clusters")
}

func TestACopyInsideTheCheckoutIsItsOwnRepository(t *testing.T) {
	main := kustomization("app", "path: app, "+thisSource)
	testenv.InFolderWith(t, repository+"-- cluster/main.yaml --\n"+main+"-- cluster/app/note.yaml --\na: b\n"+
		"-- old/cluster/main.yaml --\n"+main+"-- old/app/b.yaml --\n"+binding("old", "edit", "old"))
	read(t, load.Options{}).expect(t, "shop/devs:devs>view")
	read(t, load.Options{Paths: []string{"old/cluster"}}).expect(t, "default/old:old>edit")
	read(t, load.Options{Repositories: []string{"old"}}).expect(t, "default/old:old>edit")
}

func TestAChartStaysInItsRepository(t *testing.T) {
	testenv.InFolderWith(t, "-- d/Chart.yaml --\n{apiVersion: v2, name: d, version: 1.0.0}\n-- repo/a/Chart.yaml --\n"+
		"{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{name: d, repository: 'file://../../d'}]}\n-- repo/b/Chart.yaml --\n{apiVersion: v2, name: b, version: 1.0.0}\n"+
		"-- repo/main.yaml --\n"+helmRelease("a", "chart: {spec: {chart: a, "+thisSource+"}}")+helmRelease("b", "chart: {spec: {chart: b, "+thisSource+"}}"))
	if err := os.Symlink("../../d/Chart.yaml", "repo/b/link"); err != nil {
		testenv.Missing(t, "it needs symbolic links: %v", err)
	}
	read(t, load.Options{Paths: []string{"repo"}}).expect(t, "", "not-rendered: outside the repository", "not-rendered: leaves the repository")
}

func TestAnExcludedFileLeavesItsInstallIncomplete(t *testing.T) {
	testenv.InFolderWith(t, repository+"-- test/main.yaml --\n"+kustomization("app", "path: app, "+thisSource)+fromRepository("r", "https://example.com", "1.0.0")+
		"-- vendor/db/Chart.yaml --\n{apiVersion: v2, name: db, version: 1.0.0}\n-- vendor/db/templates/rbac.yaml --\n"+binding("db", "edit", "db"))
	got := read(t, load.Options{Paths: []string{"test"}, Charts: []string{"vendor"}, Exclude: []string{"vendor", "rbac.yaml"}})
	if got.expect(t, "ops/db:db>edit"); !got.Installs[0].Incomplete || got.Installs[1].Incomplete {
		t.Errorf("got %+v", got.Installs)
	}
}
