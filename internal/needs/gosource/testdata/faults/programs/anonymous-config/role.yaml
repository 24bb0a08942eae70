apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: anonymous-config}
rules:
- {apiGroups: [""], resources: [pods], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: anonymous-config}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: anonymous-config}
subjects: [{kind: ServiceAccount, name: anonymous-config, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: anonymous-config, namespace: ops}
spec:
  selector: {matchLabels: {app: anonymous-config}}
  template:
    metadata: {labels: {app: anonymous-config}}
    spec:
      serviceAccountName: anonymous-config
      containers:
      - name: main
        image: ko://example.com/cases/anonymous-config
