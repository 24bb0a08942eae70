apiVersion: v1
kind: ServiceAccount
metadata: {name: list-watch-called, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: list-watch-called}
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: list-watch-called}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: list-watch-called}
subjects: [{kind: ServiceAccount, name: list-watch-called, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: list-watch-called, namespace: ops}
spec:
  selector: {matchLabels: {app: list-watch-called}}
  template:
    metadata: {labels: {app: list-watch-called}}
    spec:
      serviceAccountName: list-watch-called
      containers:
      - name: main
        image: ko://example.com/cases/list-watch-called
