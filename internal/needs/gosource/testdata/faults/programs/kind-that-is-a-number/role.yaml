apiVersion: v1
kind: ServiceAccount
metadata: {name: kind-that-is-a-number, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kind-that-is-a-number}
rules:
- {apiGroups: ["", apps], resources: ["*"], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kind-that-is-a-number}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kind-that-is-a-number}
subjects: [{kind: ServiceAccount, name: kind-that-is-a-number, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: kind-that-is-a-number, namespace: ops}
spec:
  selector: {matchLabels: {app: kind-that-is-a-number}}
  template:
    metadata: {labels: {app: kind-that-is-a-number}}
    spec:
      serviceAccountName: kind-that-is-a-number
      containers:
      - name: main
        image: ko://example.com/cases/kind-that-is-a-number
