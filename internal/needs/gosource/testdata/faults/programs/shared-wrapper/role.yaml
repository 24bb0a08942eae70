apiVersion: v1
kind: ServiceAccount
metadata: {name: shared-wrapper, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: shared-wrapper}
rules:
- {apiGroups: [""], resources: [pods, secrets], verbs: [list, create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: shared-wrapper}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: shared-wrapper}
subjects: [{kind: ServiceAccount, name: shared-wrapper, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shared-wrapper, namespace: ops}
spec:
  selector: {matchLabels: {app: shared-wrapper}}
  template:
    metadata: {labels: {app: shared-wrapper}}
    spec:
      serviceAccountName: shared-wrapper
      containers:
      - name: main
        image: ko://example.com/cases/shared-wrapper
        args: ["list"]
