apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: owner-runtime-kind}
rules:
- {apiGroups: [""], resources: [pods], verbs: [get]}
- {apiGroups: [""], resources: [configmaps], verbs: [create]}
- {apiGroups: [apps], resources: [replicasets/finalizers], verbs: [update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: owner-runtime-kind}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: owner-runtime-kind}
subjects: [{kind: ServiceAccount, name: owner-runtime-kind, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: owner-runtime-kind, namespace: ops}
spec:
  selector: {matchLabels: {app: owner-runtime-kind}}
  template:
    metadata: {labels: {app: owner-runtime-kind}}
    spec:
      serviceAccountName: owner-runtime-kind
      containers:
      - name: main
        image: ko://example.com/cases/owner-runtime-kind
