apiVersion: v1
kind: ServiceAccount
metadata: {name: helper-for-any-kind, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: helper-for-any-kind}
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: helper-for-any-kind}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: helper-for-any-kind}
subjects: [{kind: ServiceAccount, name: helper-for-any-kind, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: helper-for-any-kind, namespace: ops}
spec:
  selector: {matchLabels: {app: helper-for-any-kind}}
  template:
    metadata: {labels: {app: helper-for-any-kind}}
    spec:
      serviceAccountName: helper-for-any-kind
      containers:
      - name: main
        image: ko://example.com/cases/helper-for-any-kind
