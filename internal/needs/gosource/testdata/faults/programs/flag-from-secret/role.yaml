apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: flag-from-secret}
rules:
- {apiGroups: [""], resources: [pods], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: flag-from-secret}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: flag-from-secret}
subjects: [{kind: ServiceAccount, name: flag-from-secret, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: flag-from-secret, namespace: ops}
spec:
  selector: {matchLabels: {app: flag-from-secret}}
  template:
    metadata: {labels: {app: flag-from-secret}}
    spec:
      serviceAccountName: flag-from-secret
      containers:
      - name: main
        image: ko://example.com/cases/flag-from-secret
        args: [--tenant=$(TENANT)]
        env:
        - {name: TENANT, valueFrom: {secretKeyRef: {name: settings, key: tenant}}}
