apiVersion: v1
kind: Pod
metadata: {name: rotator, namespace: certs}
spec: {serviceAccountName: rotator, containers: [{name: rotator, image: example.com/rotator}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: rotator}
rules:
- {apiGroups: [""], resources: [nodes/proxy], verbs: [get]}
- {nonResourceURLs: [/healthz/etcd], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: rotator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rotator}
subjects: [{kind: ServiceAccount, name: rotator, namespace: certs}]
