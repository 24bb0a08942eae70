apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: seven-flags}
rules:
- {apiGroups: [""], resources: [pods], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: seven-flags}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: seven-flags}
subjects: [{kind: ServiceAccount, name: seven-flags, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: seven-flags, namespace: ops}
spec:
  selector: {matchLabels: {app: seven-flags}}
  template:
    metadata: {labels: {app: seven-flags}}
    spec:
      serviceAccountName: seven-flags
      containers:
      - name: main
        image: ko://example.com/cases/seven-flags
