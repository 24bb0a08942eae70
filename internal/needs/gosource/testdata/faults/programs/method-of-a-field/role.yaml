apiVersion: v1
kind: ServiceAccount
metadata: {name: method-of-a-field, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: method-of-a-field}
rules:
- {apiGroups: ["", apps], resources: ["*"], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: method-of-a-field}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: method-of-a-field}
subjects: [{kind: ServiceAccount, name: method-of-a-field, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: method-of-a-field, namespace: ops}
spec:
  selector: {matchLabels: {app: method-of-a-field}}
  template:
    metadata: {labels: {app: method-of-a-field}}
    spec:
      serviceAccountName: method-of-a-field
      containers:
      - name: main
        image: ko://example.com/cases/method-of-a-field
        args: ["prune"]
