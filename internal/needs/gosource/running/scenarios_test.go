package running

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"
)

// shop is the namespace of the operators' users.
const (
	shop     = "/api/v1/namespaces/shop"
	shopApps = "/apis/apps/v1/namespaces/shop"
)

func distributeBundle(in *installation) {
	const (
		bundles = "/apis/trust.cert-manager.io/v1alpha1/bundles"
		bank    = "/api/v1/namespaces/bank"
		target  = "/configmaps/roots"
	)
	in.apply(fmt.Sprintf(`
apiVersion: v1
kind: Secret
metadata: {name: root, namespace: cert-manager}
stringData: {ca.crt: %[1]q}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: root, namespace: cert-manager}
data: {ca.crt: %[1]q}
`, in.server.Admin.CAData))
	in.create("/api/v1/namespaces", `metadata: {name: shop, labels: {trust: "yes"}}`)
	in.create(bundles, `
apiVersion: trust.cert-manager.io/v1alpha1
kind: Bundle
metadata: {name: roots}
spec:
  sources: [{secret: {name: root, key: ca.crt}}, {configMap: {name: root, key: ca.crt}}]
  target: {configMap: {key: roots}, namespaceSelector: {matchLabels: {trust: "yes"}}}
`)
	in.expect(shop+target, "{.data.roots}", "BEGIN CERTIFICATE")
	in.expectCondition(bundles+"/roots", "Synced")
	in.expectEvent("default", "Synced")

	in.create("/api/v1/namespaces", `metadata: {name: bank, labels: {trust: "yes"}}`)
	in.expectRestored(bank + target)
	in.patch(bundles+"/roots", `{"spec": {"target": {"configMap": {"key": "renamed"}}}}`)
	in.expect(bank+target, "{.data.renamed}", "BEGIN CERTIFICATE")

	in.patch(bank, `{"metadata": {"labels": {"trust": "no"}}}`)
	in.expectGone(bank + target)
	in.remove(bundles + "/roots")
	in.expectGone(shop + target)
}

func issueCertificates(in *installation) {
	const (
		group   = "/apis/cert-manager.io/v1"
		inShop  = group + "/namespaces/shop"
		web     = inShop + "/certificates/web"
		ingress = "/apis/networking.k8s.io/v1/namespaces/shop/ingresses/front"
	)
	// This succeeds once the webhook has made its CA, and cainjector has passed it on.
	in.create(group+"/clusterissuers", `
apiVersion: cert-manager.io/v1
kind: ClusterIssuer
metadata: {name: self-signed}
spec: {selfSigned: {}}
`)
	in.applyFile("testdata/cert-manager.yaml")
	in.expectCondition(web, "Ready")
	in.expect(shop+"/secrets/web", "{.data}", "tls.crt")
	in.expectEvent("shop", "Issuing")
	in.expectCondition(inShop+"/certificates/front", "Ready")
	in.expect("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/shop", "{.webhooks[0].clientConfig.caBundle}", "")

	in.patch(web, `{"spec": {"dnsNames": ["www.shop.example"]}}`)
	in.expect(web, "{.status.revision}", "2")
	in.expectGone(inShop + "/certificaterequests/web-1")
	in.expectRestored(shop + "/secrets/web")
	in.expect(web, "{.status.revision}", "3")

	in.patch(ingress, `{"spec": {"tls": [{"secretName": "renamed", "hosts": ["shop.example"]}]}}`)
	in.expectGone(inShop + "/certificates/front")
	in.expectCondition(inShop+"/certificates/renamed", "Ready")
	in.remove(ingress)
	in.expectGone(inShop + "/certificates/renamed")
	in.remove(web)
	in.expectGone(inShop + "/certificaterequests/web-3")
	in.remove(inShop + "/issuers/shop")
}

// queuedJob takes the whole quota of the queue.
const queuedJob = `
apiVersion: batch/v1
kind: Job
metadata:
  name: %s
  labels: {kueue.x-k8s.io/queue-name: main, kueue.x-k8s.io/priority-class: %s}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: none, resources: {requests: {cpu: 1}}}]
`

func queueJobs(in *installation) {
	const (
		group     = "/apis/kueue.x-k8s.io/v1beta1"
		workloads = group + "/namespaces/shop/workloads"
		jobs      = "/apis/batch/v1/namespaces/shop/jobs"
		// Kueue has no setting for this port.
		visibility = "https://127.0.0.1:8082/apis/visibility.kueue.x-k8s.io/v1beta1"
	)
	submit := func(job, priority string) (workload string) {
		in.create(jobs, fmt.Sprintf(queuedJob, job, priority))
		return workloads + "/" + in.expect(workloads+"?labelSelector=kueue.x-k8s.io/job-uid="+in.expectPresent(jobs+"/"+job), "{.items[*].metadata.name}", job)
	}
	in.create(group+"/resourceflavors", "apiVersion: kueue.x-k8s.io/v1beta1\nkind: ResourceFlavor\nmetadata: {name: plain}")
	in.applyFile("testdata/kueue.yaml")
	in.expectCondition(group+"/clusterqueues/main", "Active")
	// Only by reading the Secret can Kueue know what it lacks.
	in.expect(group+"/multikueueclusters/worker", "{.status.conditions[*].message}", `key "kubeconfig" not found`)

	first := submit("first", "low")
	in.expectCondition(first, "Admitted")
	in.expectEvent("shop", "Started")
	second := submit("second", "low")
	token := in.server.Token(in.t, "shop", "observer")
	in.call(http.MethodGet, visibility+"/clusterqueues/main/pendingworkloads", token, "", "job-second")
	in.call(http.MethodGet, "https://127.0.0.1:{metrics}/metrics", token, "", "kueue_pending_workloads")

	pod := in.expect(shop+"/pods?labelSelector=job-name=first", "{.items[*].metadata.name}", "first")
	in.patch(shop+"/pods/"+pod+"/status", `{"status": {"phase": "Succeeded"}}`)
	in.expectCondition(first, "Finished")
	in.expect(jobs+"/second", "{.spec.suspend}", "false")

	urgent := submit("urgent", "high")
	in.expectCondition(second, "Evicted")
	in.expect(jobs+"/second", "{.spec.suspend}", "true")
	in.expectCondition(urgent, "Admitted")

	for _, job := range []string{"first", "second", "urgent"} {
		in.remove(jobs + "/" + job)
	}
	for _, workload := range []string{first, second, urgent} {
		in.expectGone(workload)
	}
	for _, object := range []string{"/namespaces/shop/localqueues/main", "/clusterqueues/main", "/resourceflavors/plain", "/multikueueclusters/worker"} {
		in.remove(group + object)
	}
}

func deployMonitoring(in *installation) {
	const (
		inShop     = "/apis/monitoring.coreos.com/v1/namespaces/shop"
		prometheus = inShop + "/prometheuses/main"
		sets       = shopApps + "/statefulsets/"
	)
	statefulSets := map[string]string{
		prometheus:                     sets + "prometheus-main",
		inShop + "/alertmanagers/main": sets + "alertmanager-main",
		inShop + "/thanosrulers/main":  sets + "thanos-ruler-main",
		"/apis/monitoring.coreos.com/v1alpha1/namespaces/shop/prometheusagents/agent": sets + "prom-agent-agent",
	}
	in.applyFile("testdata/prometheus-operator.yaml")
	for owner, statefulSet := range statefulSets {
		in.expectPresent(statefulSet)
		in.expectCondition(owner, "Reconciled")
	}
	in.expectPresent(shop + "/services/prometheus-operated")
	in.expectPresent("/api/v1/namespaces/kube-system/endpoints/kubelet")
	in.expect(shop+"/configmaps/prometheus-main-rulefiles-0", "{.data}", "vector(1)")
	in.expectEvent("shop", "InvalidConfiguration")
	in.expectRestored(shop + "/secrets/prometheus-main")

	in.patch(inShop+"/prometheusrules/main", `{"spec": {"groups": [{"name": "main", "rules": [{"record": "two", "expr": "vector(2)"}]}]}}`)
	in.expect(shop+"/configmaps/prometheus-main-rulefiles-0", "{.data}", "vector(2)")
	in.expectPresent(sets + "prometheus-main-shard-1")
	in.patch(prometheus, `{"spec": {"shards": 1, "replicas": 2}}`)
	in.expectGone(sets + "prometheus-main-shard-1")
	in.expect(sets+"prometheus-main", "{.spec.replicas}", "2")
	// This field of a StatefulSet cannot change, so the operator replaces the StatefulSet.
	in.patch(prometheus, `{"spec": {"podManagementPolicy": "OrderedReady"}}`)
	in.expect(sets+"prometheus-main", "{.spec.podManagementPolicy}", "OrderedReady")

	for owner, statefulSet := range statefulSets {
		in.remove(owner)
		in.expectGone(statefulSet)
	}
	in.expectGone(shop + "/secrets/prometheus-main")
}

func relayNotifications(in *installation) {
	const (
		receiver     = "/apis/notification.toolkit.fluxcd.io/v1/namespaces/shop/receivers/push"
		inShop       = "/apis/notification.toolkit.fluxcd.io/v1beta3/namespaces/shop"
		repositories = "/apis/source.toolkit.fluxcd.io/v1/namespaces/shop/gitrepositories/"
		event        = `{"involvedObject": {"apiVersion": "source.toolkit.fluxcd.io/v1", "kind": "GitRepository", "namespace": "shop", "name": "labelled"},
"severity": "info", "timestamp": %q, "reason": "NewArtifact", "message": "stored at %[1]s", "reportingController": "source-controller"}`
	)
	var notified atomic.Bool
	chat := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { notified.Store(true) }))
	defer chat.Close()
	in.applyFile("testdata/notification-controller.yaml")
	in.create(shop+"/secrets", fmt.Sprintf("metadata: {name: chat}\nstringData: {address: %q}", chat.URL))

	in.expectCondition(receiver, "Ready")
	in.call(http.MethodPost, "http://127.0.0.1:{webhook}"+in.expect(receiver, "{.status.webhookPath}", "/hook/"), "", "{}", "")
	for _, name := range []string{"named", "labelled"} {
		in.expect(repositories+name, "{.metadata.annotations}", "reconcile.fluxcd.io/requestedAt")
	}
	in.eventually(func() error {
		if notified.Load() {
			return nil
		}
		// The controller drops an event that it has seen before.
		in.call(http.MethodPost, "http://127.0.0.1:{events}", "", fmt.Sprintf(event, time.Now().Format(time.RFC3339)), "")
		return errors.New("the provider has had no notification")
	})
	in.expectEvent("shop", "NotificationDispatchFailed")

	in.remove(shop + "/secrets/push")
	in.expect(receiver, "{.status.conditions[*].reason}", "TokenNotFound")
	for _, object := range []string{receiver, inShop + "/alerts/chat", inShop + "/providers/chat"} {
		in.remove(object)
	}
}
