# The kubelet's Endpoints are valid only with an address.
apiVersion: v1
kind: Node
metadata: {name: worker}
status: {addresses: [{type: InternalIP, address: 192.0.2.1}]}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: disks}
provisioner: example.com/disks
---
apiVersion: v1
kind: Secret
metadata: {name: scraper, namespace: shop}
stringData: {token: example}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: valid, namespace: shop}
spec:
  selector: {}
  endpoints: [{port: web, authorization: {credentials: {name: scraper, key: token}}}]
---
# The operator rejects it with an event.
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: invalid, namespace: shop}
spec:
  selector: {}
  endpoints: [{port: web, authorization: {credentials: {name: absent, key: token}}}]
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {name: main, namespace: shop}
spec: {groups: [{name: main, rules: [{record: one, expr: vector(1)}]}]}
---
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: main, namespace: shop}
spec:
  shards: 2
  serviceMonitorSelector: {}
  ruleSelector: {}
  storage:
    volumeClaimTemplate:
      spec: {storageClassName: disks, resources: {requests: {storage: 1Gi}}}
---
apiVersion: monitoring.coreos.com/v1alpha1
kind: PrometheusAgent
metadata: {name: agent, namespace: shop}
spec: {serviceMonitorSelector: {}}
---
apiVersion: monitoring.coreos.com/v1
kind: Alertmanager
metadata: {name: main, namespace: shop}
spec: {replicas: 1}
---
apiVersion: monitoring.coreos.com/v1
kind: ThanosRuler
metadata: {name: main, namespace: shop}
spec: {ruleSelector: {}, queryEndpoints: [query.example]}
