package origin_test

import (
	"fmt"
	"testing"

	"leastwise/internal/load"
	"leastwise/internal/origin"
	"leastwise/internal/snapshot"
)

const (
	helm    = "app.kubernetes.io/managed-by: Helm, app.kubernetes.io/instance: widget"
	account = "{kind: ServiceAccount, name: a, namespace: %s}"
)

func runs(namespace, labels, image string) string {
	return fmt.Sprintf(`---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: a, namespace: %[1]s, labels: {%[2]s}}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, namespace: %[1]s, labels: {%[2]s}},
  spec: {template: {spec: {serviceAccountName: a, containers: [{name: c, image: "%[3]s"}]}}}}
`, namespace, labels, image)
}

func bind(name, namespace, labels, role, subjects string) string {
	kind := map[bool]string{true: "ClusterRoleBinding", false: "RoleBinding"}[namespace == ""]
	return fmt.Sprintf(`---
{apiVersion: rbac.authorization.k8s.io/v1, kind: %s, metadata: {name: %s, namespace: %q, labels: {%s}}, roleRef: {kind: ClusterRole, name: %s}, subjects: [%s]}
`, kind, name, namespace, labels, role, subjects)
}

// Each case is about the last subject of the binding "asked".
func TestOrigins(t *testing.T) {
	in := func(namespace string) string { return fmt.Sprintf(account, namespace) }
	asked := func(labels, role, subjects string) string { return bind("asked", "", labels, role, subjects) }
	widget, team := runs("x", helm, "widget"), bind("team", "x", "", "edit", "{kind: Group, name: devs}")
	for name, c := range map[string]struct{ objects, want string }{
		"a chart":                       {widget + asked(helm, "r", in("x")), "addon widget"},
		"a chart with no instance":      {runs("x", "helm.sh/chart: a-b-v1.2.3-rc.1", "c") + asked("helm.sh/chart: a-b-v1.2.3-rc.1", "r", in("x")), "addon a-b"},
		"a part of a whole":             {runs("x", "app.kubernetes.io/part-of: all", "c") + asked("app.kubernetes.io/part-of: all, app.kubernetes.io/name: one", "r", in("x")), "addon all"},
		"a person who was added":        {widget + asked(helm, "r", in("x")+", {kind: User, name: dana}"), "own widget"},
		"a person alone":                {widget + asked(helm, "r", "{kind: Group, name: devs}"), "own widget"},
		"an account that was added":     {widget + runs("z", "", "c") + asked(helm, "r", in("x")+", "+in("z")), "own widget"},
		"a missing one that was added":  {widget + asked(helm, "r", in("x")+", {kind: ServiceAccount, name: b, namespace: x}"), "own widget"},
		"an optional part":              {runs("x", "app.kubernetes.io/part-of: flux", "c") + asked("app.kubernetes.io/part-of: flux", "r", in("x")+", {kind: ServiceAccount, name: source-watcher, namespace: x}"), "addon flux"},
		"a binding without the labels":  {widget + asked("", "r", in("x")), "own "},
		"the chart of a team":           {widget + team + asked(helm, "r", in("x")), "own widget"},
		"a known add-on beside a team":  {runs("x", helm, "example.com/velero/velero:v1") + team + asked(helm, "r", in("x")), "addon widget"},
		"a chart that runs nothing":     {runs("z", "", "c") + "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: a, namespace: x, labels: {" + helm + "}}}\n" + asked(helm, "r", in("x")), "own widget"},
		"only the mark of GitOps":       {runs("x", "app.kubernetes.io/instance: rbac", "c") + asked("app.kubernetes.io/instance: rbac", "r", in("x")), "own rbac"},
		"a chart that people look at":   {widget + bind("team", "x", "", "r", "{kind: Group, name: devs}") + asked(helm, "r", in("x")), "addon widget"},
		"only a name":                   {runs("x", "app.kubernetes.io/name: web", "c") + asked("app.kubernetes.io/name: web", "cluster-admin", in("x")), "own web"},
		"a known image":                 {runs("kube-system", "", "example.com:5000/calico/node@sha256:0") + asked("", "r", in("kube-system")), "addon calico"},
		"cluster-admin for a known one": {runs("kube-system", "", "calico/node") + asked("", "cluster-admin", in("kube-system")), "own "},
		"without the older label":       {runs("x", "app: metallb", "metallb/speaker") + asked("", "r", in("x")), "own "},
		"a namespace of its own":        {runs("gadget-system", "", "c") + asked("", "r", in("gadget-system")), "addon gadget-system"},
		"kube-system":                   {runs("kube-system", "", "c") + asked("", "r", in("kube-system")), "own "},
	} {
		objects, err := load.Parse(load.Stream{Name: name, Text: []byte("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: r}}\n" + c.objects)})
		if err != nil {
			t.Fatal(err)
		}
		s := snapshot.New(objects, snapshot.Options{})
		binding := s.Binding(snapshot.Ref{Name: "asked"})
		found := origin.New(s, origin.Choices{}).OfGrant(binding, binding.Subjects[len(binding.Subjects)-1].Subject)
		if got := fmt.Sprint(found.Kind, " ", found.Install); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
