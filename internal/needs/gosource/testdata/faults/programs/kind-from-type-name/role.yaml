apiVersion: v1
kind: ServiceAccount
metadata: {name: kind-from-type-name, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kind-from-type-name}
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kind-from-type-name}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kind-from-type-name}
subjects: [{kind: ServiceAccount, name: kind-from-type-name, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: kind-from-type-name, namespace: ops}
spec:
  selector: {matchLabels: {app: kind-from-type-name}}
  template:
    metadata: {labels: {app: kind-from-type-name}}
    spec:
      serviceAccountName: kind-from-type-name
      containers:
      - name: main
        image: ko://example.com/cases/kind-from-type-name
