apiVersion: v1
kind: ServiceAccount
metadata: {name: create-if-not-found, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: create-if-not-found}
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: create-if-not-found}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: create-if-not-found}
subjects: [{kind: ServiceAccount, name: create-if-not-found, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: create-if-not-found, namespace: ops}
spec:
  selector: {matchLabels: {app: create-if-not-found}}
  template:
    metadata: {labels: {app: create-if-not-found}}
    spec:
      serviceAccountName: create-if-not-found
      containers:
      - name: main
        image: ko://example.com/cases/create-if-not-found
