apiVersion: v1
kind: ServiceAccount
metadata: {name: table-of-pairs, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: table-of-pairs}
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: table-of-pairs}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: table-of-pairs}
subjects: [{kind: ServiceAccount, name: table-of-pairs, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: table-of-pairs, namespace: ops}
spec:
  selector: {matchLabels: {app: table-of-pairs}}
  template:
    metadata: {labels: {app: table-of-pairs}}
    spec:
      serviceAccountName: table-of-pairs
      containers:
      - name: main
        image: ko://example.com/cases/table-of-pairs
