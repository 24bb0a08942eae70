package gitops_test

import (
	"os"
	"testing"

	"leastwise/internal/load"
	"leastwise/internal/test/testenv"
)

func from(rest string) string { return "source: {repoURL: " + thisURL + ", " + rest + "}" }

func TestApplications(t *testing.T) {
	folder := "-- d/a.yaml --\n" + binding("a", "edit", "a") + "-- d/sub/b.yaml --\n" + binding("b", "edit", "b") +
		"-- d/c.yaml --\n# +argocd:skip-file-rendering\n" + binding("c", "edit", "c")
	chart := func(helm string) string { return application("r", from("path: chart, helm: {"+helm+"}")) }
	trySamples(t, map[string]sample{
		"directory":                 {objects: application("r", from("path: d")) + folder, bindings: "web/a:a>edit"},
		"recursion":                 {objects: application("r", from("path: d, directory: {recurse: true, exclude: '{a,x}.yaml'}")) + folder, bindings: "web/b:b>edit"},
		"Jsonnet":                   {objects: application("r", from("path: d")) + "-- d/a.jsonnet --\n{}\n", gaps: gaps("not-followed: Jsonnet")},
		"plugin":                    {objects: application("r", from("path: app, plugin: {}")), gaps: gaps("not-followed: plugin")},
		"Kustomize":                 {objects: application("r", from("path: app, kustomize: {namespace: qa, namePrefix: p-, "+toAdmin+"}")), bindings: "qa/p-devs:devs>admin"},
		"chart":                     {objects: application("r", from("path: chart")), bindings: "web/r:agents>view"},
		"settings that say nothing": {objects: application("r", from("path: chart, directory: {recurse: false, jsonnet: {}}")), bindings: "web/r:agents>view"},
		"broken pattern":            {objects: application("r", from("path: d, directory: {include: 'a.yaml{'}")) + folder, gaps: gaps("not-rendered: braces")},
		"a manifest as values":      {objects: chart("valueFiles: [/cluster/b.yaml]") + "-- cluster/b.yaml --\n" + binding("b", "edit", "b"), bindings: "default/b:b>edit web/r:agents>view"},
		"order of values": {objects: chart("releaseName: x, valueFiles: [values-admin.yaml], values: 'role: unused', valuesObject: {role: edit}"),
			bindings: "web/x:admins>edit"},
		"parameters":          {objects: chart("values: 'role: edit', parameters: [{name: role, value: admin}, {name: who.group, value: '$ARGOCD_APP_NAME,b'}]"), bindings: "web/r:r,b>admin"},
		"pattern of files":    {objects: chart("valueFiles: ['/chart/*-admin.yaml', none.yaml], ignoreMissingValueFiles: true"), bindings: "web/r:admins>admin"},
		"missing values file": {objects: chart("valueFiles: [none.yaml]"), bindings: "web/r:agents>view", gaps: gaps("unknown-values: none.yaml")},
		"values that leave":   {objects: chart("valueFiles: [../../../etc/passwd], ignoreMissingValueFiles: true"), bindings: "web/r:agents>view", gaps: gaps("unknown-values: leaves the repository")},
		"override file":       {objects: chart("") + "-- chart/.argocd-source-r.yaml --\nhelm: {parameters: [{name: role, value: admin}]}\n", bindings: "web/r:agents>admin"},
		"several sources": {objects: application("r", "sources: [{repoURL: "+thisURL+", path: chart, helm: {valueFiles: [$v/env/v.yaml]}}, {repoURL: "+thisURL+", ref: v}, "+
			"{repoURL: "+thisURL+", path: app}, {repoURL: example.com/charts, chart: db, targetRevision: 1.0.0}]") + "-- env/v.yaml --\nrole: admin\n",
			bindings: "shop/devs:devs>view web/r:agents>admin", gaps: gaps("missing-chart: db 1.0.0 from oci://example.com/charts")},
		"app of apps": {objects: application("top", from("path: apps")) + "-- apps/a.yaml --\n" + chart("valuesObject: {role: admin}"), bindings: "web/r:agents>admin"},
		"cycle": {objects: application("a", from("path: b")) + "-- b/b.yaml --\n" + application("b", from("path: cluster")),
			gaps: gaps("install-cycle: Application ops/b installs Application ops/a")},
	})
}

func applicationSet(spec, name, source string) string {
	return object("argoproj.io/v1alpha1", "ApplicationSet", "set", "spec: {"+spec+", template: {metadata: {name: '"+name+"'}, "+
		"spec: {destination: {namespace: web}, "+from(source)+"}}}")
}

func TestApplicationSets(t *testing.T) {
	const (
		git     = "git: {repoURL: " + thisURL + ", "
		byRole  = "path: chart, helm: {valuesObject: {role: '{{role}}'}}"
		configs = "-- teams/a/config.json --\n{\"team\": {\"role\": \"edit\"}}\n-- teams/b/deep/config.json --\n[{\"team\": {\"role\": \"admin\"}}]\n"
	)
	trySamples(t, map[string]sample{
		"list": {objects: applicationSet("generators: [{list: {elements: [{id: a, role: edit}, {id: b, role: admin}]}}]", "{{ id }}", byRole),
			bindings: "web/a:agents>edit web/b:agents>admin"},
		"selector": {objects: applicationSet("generators: [{list: {elements: [{id: a, role: edit}, {id: b, role: admin}]}, "+
			"selector: {matchExpressions: [{key: id, operator: NotIn, values: [a]}]}}]", "{{id}}", byRole), bindings: "web/b:agents>admin"},
		"directories, its own among them": {objects: applicationSet("generators: [{"+git+"directories: [{path: '*'}, {path: chart, exclude: true}]}}]", "{{path.basename}}", "path: '{{path}}'"),
			bindings: "shop/devs:devs>view"},
		"files": {objects: applicationSet("generators: [{"+git+"files: [{path: 'teams/*/config.json'}], values: {id: 'x-{{path[1]}}'}}}]", "{{values.id}}",
			"path: chart, helm: {valuesObject: {role: '{{team.role}}'}}") + configs, bindings: "web/x-a:agents>edit web/x-b:agents>admin"},
		"matrix of Go templates": {objects: applicationSet("goTemplate: true, templatePatch: 'spec: {destination: {namespace: {{ .env }}}}', "+
			"generators: [{matrix: {generators: [{list: {elements: [{env: qa, dir: a}]}}, {"+git+"files: [{path: 'teams/{{.dir}}/*.json'}]}}]}}]",
			"{{ .path.basename | upper | normalize }}", "path: chart, helm: {valuesObject: {role: '{{.team.role}}'}}") + configs, bindings: "qa/a:agents>edit"},
		"a generator's template": {objects: applicationSet("generators: [{list: {elements: [{role: edit}], template: {metadata: {name: own}, spec: {source: {path: ''}}}}}]", "x", byRole),
			bindings: "web/own:agents>edit"},
		"another generator": {objects: applicationSet("generators: [{matrix: {generators: [{clusters: {}}, {list: {elements: [{}]}}]}}, {list: {elements: [{role: edit}]}}]", "a", byRole),
			bindings: "web/a:agents>edit", gaps: gaps("not-followed: the generator clusters")},
		"no environment": {objects: applicationSet("goTemplate: true, generators: [{list: {elements: [{}]}}]", `{{ env "HOME" }}`, "path: app"), gaps: gaps(`not-rendered: "env" not defined`)},
	})
}

func TestOneDestinationAtATime(t *testing.T) {
	to := func(name, server, role string) string {
		return object("argoproj.io/v1alpha1", "Application", name,
			"spec: {destination: {server: '"+server+"', namespace: web}, "+from("path: chart, helm: {releaseName: r, valuesObject: {role: "+role+"}}")+"}")
	}
	testenv.InFolderWith(t, repository+"-- cluster/main.yaml --\n"+to("a", "https://kubernetes.default.svc", "edit")+binding("hub", "view", "hub")+
		"-- cluster/edge.yaml --\n"+to("b", "https://edge.example.com", "admin"))
	read(t, load.Options{}).expect(t, "default/hub:hub>view web/r:agents>edit", "other-cluster: https://edge.example.com")
	read(t, load.Options{Destination: "in-cluster"}).expect(t, "default/hub:hub>view web/r:agents>edit")
	read(t, load.Options{Destination: "https://edge.example.com"}).expect(t, "web/r:agents>admin")
	read(t, load.Options{Paths: []string{"cluster/edge.yaml"}}).expect(t, "web/r:agents>admin")
}

func TestASubmoduleThatIsNotCheckedOutIsAGap(t *testing.T) {
	testenv.InFolderWith(t, repository+"-- cluster/main.yaml --\n"+application("r", from("path: app, directory: {recurse: true}"))+"-- .gitmodules --\n\tpath = app/vendor\n")
	for _, folder := range []string{"app/vendor", "app/empty"} {
		if err := os.Mkdir(folder, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	read(t, load.Options{}).expect(t, "shop/devs:devs>view", "missing-source: submodule app/vendor")
}
