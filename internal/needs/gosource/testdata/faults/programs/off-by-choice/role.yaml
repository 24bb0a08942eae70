apiVersion: v1
kind: ServiceAccount
metadata: {name: off-by-choice, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: off-by-choice}
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: off-by-choice}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: off-by-choice}
subjects: [{kind: ServiceAccount, name: off-by-choice, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: off-by-choice, namespace: ops}
spec:
  selector: {matchLabels: {app: off-by-choice}}
  template:
    metadata: {labels: {app: off-by-choice}}
    spec:
      serviceAccountName: off-by-choice
      containers:
      - name: main
        image: ko://example.com/cases/off-by-choice
