apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: closure-in-error}
rules:
- {apiGroups: [""], resources: [pods], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: closure-in-error}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: closure-in-error}
subjects: [{kind: ServiceAccount, name: closure-in-error, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: closure-in-error, namespace: ops}
spec:
  selector: {matchLabels: {app: closure-in-error}}
  template:
    metadata: {labels: {app: closure-in-error}}
    spec:
      serviceAccountName: closure-in-error
      containers:
      - name: main
        image: ko://example.com/cases/closure-in-error
