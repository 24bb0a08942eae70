package running

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"leastwise/internal/load"
	"leastwise/internal/load/helm"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
	"leastwise/internal/test/testenv"
)

// operator is a public operator, with what it takes to run it.
type operator struct {
	name, checkout, namespace string
	// The install is a path in the checkout, or else one in the corpus. A chart may have values.
	manifests, corpusManifests string
	values                     []string
	// definitions is a folder in the checkout with the CRDs, if the install lacks them or their schemas.
	definitions string
	components  []component
	// falseAssumptions do not hold for the install. Any other that fix offers is accepted.
	falseAssumptions []string
	scenario         func(*installation)
}

// component is a Deployment of an operator. In its changes, {webhook}, {metrics} and {events} are free ports.
type component struct {
	// deployment is also the name of the service account.
	deployment, mainPackage, binary string
	// extraArgs come last, so they replace the Deployment's own.
	extraArgs []string
	// fileChanges are pairs of old and new text, for the files from ConfigMaps.
	fileChanges []string
}

var operators = []operator{
	{
		name: "trust-manager", checkout: "trust-manager", namespace: "trust-manager",
		manifests: "deploy/charts/trust-manager",
		// With helmCert, the webhook's certificate needs no cert-manager.
		values: []string{"defaultPackage.enabled=false", "app.webhook.tls.helmCert.enabled=true"},
		components: []component{{
			deployment: "trust-manager", mainPackage: "cmd/trust-manager", binary: "trust-manager",
			extraArgs: []string{"--webhook-host=127.0.0.1", "--webhook-port={webhook}", "--metrics-port=0", "--readiness-probe-port=0"},
		}},
		scenario: distributeBundle,
	},
	{
		name: "cert-manager", checkout: "cert-manager", namespace: "cert-manager",
		corpusManifests: "installs/cert-manager.yaml", definitions: "deploy/crds",
		components: []component{{
			deployment: "cert-manager", mainPackage: "cmd/controller", binary: "cert-manager-controller",
			extraArgs: []string{"--metrics-listen-address=127.0.0.1:0", "--internal-healthz-listen-address=127.0.0.1:0"},
		}, {
			deployment: "cert-manager-webhook", mainPackage: "cmd/webhook", binary: "cert-manager-webhook",
			extraArgs: []string{"--secure-port={webhook}", "--metrics-listen-address=127.0.0.1:0", "--healthz-port=0"},
		}, {
			deployment: "cert-manager-cainjector", mainPackage: "cmd/cainjector", binary: "cert-manager-cainjector",
			extraArgs: []string{"--metrics-listen-address=127.0.0.1:0"},
		}},
		scenario: issueCertificates,
	},
	{
		name: "kueue", checkout: "kueue-after", namespace: "kueue-system",
		corpusManifests: "cases/kueue/before-kustomize.yaml",
		components: []component{{
			deployment: "kueue-controller-manager", mainPackage: "cmd/kueue", binary: "kueue",
			fileChanges: []string{":8081", "127.0.0.1:0", ":8443", "127.0.0.1:{metrics}", "9443", "{webhook}"},
		}},
		scenario: queueJobs,
	},
	{
		name: "prometheus-operator", checkout: "prometheus-operator", namespace: "default",
		manifests: "example/rbac/prometheus-operator", definitions: "example/prometheus-operator-crd",
		components: []component{{
			deployment: "prometheus-operator", mainPackage: "cmd/operator", binary: "prometheus-operator",
			extraArgs: []string{"--web.listen-address=127.0.0.1:0"},
		}},
		scenario: deployMonitoring,
	},
	{
		name: "notification-controller", checkout: "notification-controller", namespace: "flux-system",
		corpusManifests: "installs/flux.yaml", definitions: "config/crd/bases",
		components: []component{{
			deployment: "notification-controller", mainPackage: ".", binary: "notification-controller",
			extraArgs: []string{
				"--receiverAddr=127.0.0.1:{webhook}", "--events-addr=127.0.0.1:{events}", "--metrics-addr=127.0.0.1:0", "--health-addr=127.0.0.1:0",
			},
		}},
		scenario: relayNotifications,
	},
}

// TestOperatorsRunUnderTheirFixedRoles needs the checkouts in LEASTWISE_SOURCES, and in
// LEASTWISE_OPERATORS their binaries, built with CGO_ENABLED=0.
func TestOperatorsRunUnderTheirFixedRoles(t *testing.T) {
	for _, o := range operators {
		t.Run(o.name, func(t *testing.T) {
			for _, c := range o.components {
				testenv.Operator(t, c.binary) // skips before the slow analysis
			}
			manifests, offered := o.fix(t, nil)
			o.judge(t, "no assumptions", manifests)

			accepted := slices.DeleteFunc(offered, func(id string) bool { return slices.Contains(o.falseAssumptions, id) })
			if len(accepted) > 0 {
				manifests, _ = o.fix(t, accepted)
				o.judge(t, "true assumptions", manifests)
			}
		})
	}
}

// judge fails the test for each denial that the fix causes. Those under the shipped roles are logged.
func (o operator) judge(t *testing.T, name, manifests string) {
	denied := o.run(t, name, manifests)
	if len(denied) == 0 {
		return
	}
	deniedAsShipped := o.run(t, "as shipped", o.shipped(t))
	for request, denial := range denied {
		if _, found := deniedAsShipped[request]; found {
			t.Logf("%s: denied under the shipped roles too: %s", name, denial)
		} else {
			t.Errorf("%s: denied because of the fix: %s", name, denial)
		}
	}
}

// run plays the scenario on a new cluster, and returns the denials even if the scenario fails.
func (o operator) run(t *testing.T, name, manifests string) (denied denials) {
	t.Run(name, func(t *testing.T) {
		in := install(t, o, manifests)
		defer func() { denied = in.denials() }()
		for _, c := range o.components {
			in.start(c)
		}
		o.scenario(in)
	})
	return denied
}

// fix returns the narrowed manifests, and the IDs of the assumptions that fix offers.
func (o operator) fix(t *testing.T, assumptions []string) (manifests string, offered []string) {
	args := []string{"-f", o.installPath(t), "--install-namespace", o.namespace}
	for _, value := range o.values {
		args = append(args, "--set", value)
	}
	for _, c := range o.components {
		args = append(args, "--source", "sa:"+o.namespace+"/"+c.deployment+"="+testenv.Source(t, o.checkout, c.mainPackage))
	}
	for _, id := range assumptions {
		args = append(args, "--assume", id)
	}
	start := time.Now()
	output, err := runFix(t, append(args, "-o", "json")...)
	check(t, err)
	t.Logf("fix %s took %.0f s", strings.Join(args, " "), time.Since(start).Seconds())

	var result struct {
		Subjects []struct {
			Subject       rbac.Subject
			Before, After report.Count
		}
		Assumptions []struct{ ID string }
	}
	check(t, json.Unmarshal([]byte(output), &result))
	for _, s := range result.Subjects {
		t.Logf("%s: %d permissions (%d cluster-wide) before, %d (%d) after",
			s.Subject, s.Before.Permissions, s.Before.ClusterWide, s.After.Permissions, s.After.ClusterWide)
	}
	for _, assumption := range result.Assumptions {
		offered = append(offered, assumption.ID)
	}
	manifests, err = runFix(t, append(args, "-o", "yaml")...)
	check(t, err)
	return manifests, slices.Compact(slices.Sorted(slices.Values(offered)))
}

func (o operator) installPath(t *testing.T) string {
	if o.corpusManifests != "" {
		return testenv.Corpus(t, o.corpusManifests)
	}
	return testenv.Source(t, o.checkout, o.manifests)
}

func (o operator) shipped(t *testing.T) string {
	input, err := load.Read(t.Context(), load.Options{
		Paths: []string{o.installPath(t)}, Helm: helm.Render, Set: o.values, Namespace: o.namespace, KeepStreams: true,
	})
	check(t, err)
	var documents []string
	for _, stream := range input.Streams {
		documents = append(documents, string(stream.Text))
	}
	return strings.Join(documents, "\n---\n")
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
