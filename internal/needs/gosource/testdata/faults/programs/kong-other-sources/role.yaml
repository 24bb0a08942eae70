apiVersion: v1
kind: ServiceAccount
metadata: {name: kong-other-sources, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kong-other-sources}
rules:
- {apiGroups: ["", apps], resources: ["*"], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kong-other-sources}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kong-other-sources}
subjects: [{kind: ServiceAccount, name: kong-other-sources, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: kong-other-sources, namespace: ops}
spec:
  selector: {matchLabels: {app: kong-other-sources}}
  template:
    metadata: {labels: {app: kong-other-sources}}
    spec:
      serviceAccountName: kong-other-sources
      containers:
      - name: main
        image: ko://example.com/cases/kong-other-sources
        args: ["second", "--namespace=web", "--tls-namespace=tls"]
