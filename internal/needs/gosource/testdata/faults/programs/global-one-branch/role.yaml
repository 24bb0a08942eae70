apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: global-one-branch}
rules:
- {apiGroups: [""], resources: [pods], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: global-one-branch}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: global-one-branch}
subjects: [{kind: ServiceAccount, name: global-one-branch, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: global-one-branch, namespace: ops}
spec:
  selector: {matchLabels: {app: global-one-branch}}
  template:
    metadata: {labels: {app: global-one-branch}}
    spec:
      serviceAccountName: global-one-branch
      containers:
      - name: main
        image: ko://example.com/cases/global-one-branch
