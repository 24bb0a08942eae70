package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// What one unit of scale holds. Ten units are Kubernetes' published limit.
const (
	nodesPerScale      = 500
	namespacesPerScale = 1000
	operatorsPerScale  = 40
	accountsEach       = 5
	replicas           = 3
	podsPerScale       = namespacesPerScale * accountsEach * replicas
	namespacesPerTeam  = 5

	rbacGroup = "rbac.authorization.k8s.io"
)

type resource struct{ group, name string }

var (
	verbs    = []string{"get", "list", "watch", "create", "update", "patch", "delete"}
	everyday = []resource{
		{"", "configmaps"}, {"", "events"}, {"", "persistentvolumeclaims"}, {"", "services"}, {"autoscaling", "horizontalpodautoscalers"},
		{"coordination.k8s.io", "leases"}, {"networking.k8s.io", "ingresses"}, {"policy", "poddisruptionbudgets"},
	}
	powerful = []resource{{"", "pods"}, {"", "pods/exec"}, {"", "secrets"}, {"", "serviceaccounts/token"}, {"apps", "deployments"}, {"batch", "jobs"}}
)

// seededRandom makes every input the same on every run.
type seededRandom struct{ *rand.Rand }

func newSeededRandom() seededRandom { return seededRandom{rand.New(rand.NewPCG(1, 1))} }

func pick[T any](d seededRandom, choices []T) T { return choices[d.IntN(len(choices))] }

func (d seededRandom) uid() string { return fmt.Sprintf("%016x%016x", d.Uint64(), d.Uint64()) }

func scaled(perScale int, scale float64) int { return int(math.Round(float64(perScale) * scale)) }

// clusterWriter writes one List for each kind, as `kubectl get KIND -A -o json` would on one line an item.
type clusterWriter struct {
	seededRandom
	lists map[string]*list
}

type list struct {
	*bufio.Writer
	file      *os.File
	separator string
}

// writeCluster makes teams whose accounts have small random roles, operators with cluster-wide
// ones, and one chain of tokens that leads from ns-0/sa-0 to cluster-admin.
func writeCluster(folder string, scale float64) (err error) {
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	c := clusterWriter{newSeededRandom(), map[string]*list{}}
	for _, kind := range kinds {
		file, err := os.Create(filepath.Join(folder, kind.resource+".json"))
		if err != nil {
			return err
		}
		c.lists[kind.name] = &list{bufio.NewWriter(file), file, `{"apiVersion":"v1","items":[` + "\n"}
	}
	c.populate(scale)
	for _, l := range c.lists {
		fmt.Fprintln(l, "\n"+`],"kind":"List","metadata":{"resourceVersion":""}}`)
		err = errors.Join(err, l.Flush(), l.file.Close())
	}
	return err
}

func (c clusterWriter) populate(scale float64) {
	const chainLength = 3
	nodes, namespaces := scaled(nodesPerScale, scale), scaled(namespacesPerScale, scale)
	for n := range nodes {
		c.object("Node", "", fmt.Sprint("node-", n), "", "")
	}
	c.role("", "cluster-admin", rule(resource{"*", "*"}, "*"), `{"nonResourceURLs": ["*"], "verbs": ["*"]}`)
	var developer []string
	for _, r := range slices.Concat(everyday, powerful) {
		developer = append(developer, rule(r, verbs...))
	}
	c.role("", "team-developer", developer...)
	for n := range namespaces {
		risk := 0.05
		if n < chainLength {
			risk = 0
		}
		c.namespace(n, nodes, risk)
	}
	for n := range scaled(operatorsPerScale, scale) {
		name, rules := fmt.Sprint("operator-", n), c.randomRules(10, 0.1)
		for kind := range 10 {
			rules = append(rules, c.randomRule(resource{fmt.Sprintf("op%d.example.com", n), fmt.Sprintf("kind%ds", kind)}))
		}
		c.role("", name, rules...)
		c.binding("", name, "ClusterRole", name, account(chainLength+c.IntN(namespaces-chainLength), accountsEach-1))
	}
	for n := 1; n < chainLength; n++ {
		namespace := fmt.Sprint("ns-", n)
		c.role(namespace, "chain", fmt.Sprintf(`{"apiGroups": [""], "resources": ["serviceaccounts/token"], "resourceNames": ["sa-%d"], "verbs": ["create"]}`, n))
		c.binding(namespace, "chain", "Role", "chain", account(n-1, n-1))
	}
	c.binding("", "chain", "ClusterRole", "cluster-admin", account(chainLength-1, chainLength-1))
}

func (c clusterWriter) namespace(n, nodes int, risk float64) {
	const accountsWithRoles = 3
	namespace := fmt.Sprint("ns-", n)
	c.object("Namespace", "", namespace, "", "")
	c.binding(namespace, "developers", "ClusterRole", "team-developer",
		fmt.Sprintf(`{"kind": "Group", "apiGroup": %q, "name": "team-%d"}`, rbacGroup, n/namespacesPerTeam))
	for a := range accountsEach {
		c.object("ServiceAccount", namespace, fmt.Sprint("sa-", a), "", "")
		for replica := range replicas {
			c.object("Pod", namespace, fmt.Sprintf("app-%d-%d", a, replica),
				fmt.Sprintf(`, "labels": {"app": "app-%d", "pod-template-hash": "7c9f6b84d5"}`, a), fmt.Sprintf(podFields, namespace, a, c.IntN(nodes)))
		}
		if a < accountsWithRoles {
			role := fmt.Sprint("role-", a)
			c.role(namespace, role, c.randomRules(6, risk)...)
			c.binding(namespace, role, "Role", role, account(n, a))
		}
	}
}

// podFields takes the namespace, the number of the account and that of the node.
var podFields = strings.NewReplacer("\n", " ", "\t", "").Replace(`, "spec": {
	"nodeName": "node-%[3]d", "serviceAccountName": "sa-%[2]d", "dnsPolicy": "ClusterFirst", "restartPolicy": "Always",
	"containers": [{"name": "main", "image": "registry.example.com/%[1]s/app-%[2]d:2.7.1",
		"envFrom": [{"secretRef": {"name": "app-%[2]d"}}],
		"env": [{"name": "LOG_LEVEL", "value": "warning"}, {"name": "LOG_STYLE", "value": "compact"}, {"name": "HTTP_HOST", "value": "example"},
			{"name": "POOL_SIZE", "value": "sixteen"}, {"name": "CACHE_TTL", "value": "3600s"}, {"name": "TIME_ZONE", "value": "Etc/UTC"},
			{"name": "TRACE_ALL", "value": "sampled"}, {"name": "DATA_PATH", "value": "/var/data"}],
		"ports": [{"containerPort": 8443, "protocol": "TCP"}],
		"resources": {"limits": {"memory": "512Mi"}, "requests": {"cpu": "250m", "memory": "256Mi"}},
		"volumeMounts": [{"mountPath": "/var/run/secrets/kubernetes.io/serviceaccount", "name": "kube-api-access", "readOnly": true}]}],
	"volumes": [{"name": "kube-api-access", "projected": {"sources": [
		{"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}}, {"configMap": {"name": "kube-root-ca.crt"}}]}}]},
	"status": {"phase": "Running", "conditions": [
		{"lastTransitionTime": "2026-01-01T00:00:00Z", "status": "True", "type": "PodScheduled"},
		{"lastTransitionTime": "2026-01-01T00:00:00Z", "status": "True", "type": "Initialized"},
		{"lastTransitionTime": "2026-01-01T00:00:00Z", "status": "True", "type": "ContainersReady"},
		{"lastTransitionTime": "2026-01-01T00:00:00Z", "status": "True", "type": "Ready"}]}`)

func (c clusterWriter) object(kind, namespace, name, metadata, fields string) {
	apiVersion := "v1"
	if strings.Contains(kind, "Role") {
		apiVersion = rbacGroup + "/v1"
	}
	if namespace != "" {
		metadata = fmt.Sprintf(`, "namespace": %q%s`, namespace, metadata)
	}
	l := c.lists[kind]
	fmt.Fprintf(l, `%s{"apiVersion": %q, "kind": %q, "metadata": {"name": %q, "uid": %q, "resourceVersion": "%d", "creationTimestamp": "2026-01-01T00:00:00Z"%s}%s}`,
		l.separator, apiVersion, kind, name, c.uid(), c.IntN(1<<30), metadata, fields)
	l.separator = ",\n"
}

func scopedKind(namespace, kind string) string {
	if namespace == "" {
		return "Cluster" + kind
	}
	return kind
}

func (c clusterWriter) role(namespace, name string, rules ...string) {
	c.object(scopedKind(namespace, "Role"), namespace, name, "", `, "rules": [`+strings.Join(rules, ", ")+"]")
}

func (c clusterWriter) binding(namespace, name, roleKind, role, subject string) {
	c.object(scopedKind(namespace, "RoleBinding"), namespace, name, "",
		fmt.Sprintf(`, "roleRef": {"apiGroup": %q, "kind": %q, "name": %q}, "subjects": [%s]`, rbacGroup, roleKind, role, subject))
}

// randomRules makes rules of which about the share risk are on powerful resources.
func (c clusterWriter) randomRules(count int, risk float64) []string {
	rules := make([]string, count)
	for i := range rules {
		choices := everyday
		if c.Float64() < risk {
			choices = powerful
		}
		rules[i] = c.randomRule(pick(c.seededRandom, choices))
	}
	return rules
}

func (c clusterWriter) randomRule(r resource) string {
	var chosen []string
	for _, i := range c.Perm(len(verbs))[:1+c.IntN(5)] {
		chosen = append(chosen, verbs[i])
	}
	return rule(r, chosen...)
}

func rule(r resource, verbs ...string) string {
	return fmt.Sprintf(`{"apiGroups": [%q], "resources": [%q], "verbs": ["%s"]}`, r.group, r.name, strings.Join(verbs, `", "`))
}

func account(namespace, number int) string {
	return fmt.Sprintf(`{"kind": "ServiceAccount", "name": "sa-%d", "namespace": "ns-%d"}`, number, namespace)
}

// toFile adapts a writer of one stream to bench.input.
func toFile(write func(io.Writer) error) func(path string) error {
	return func(path string) error {
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		buffered := bufio.NewWriter(file)
		return errors.Join(write(buffered), buffered.Flush(), file.Close())
	}
}
