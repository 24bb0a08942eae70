apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: two-groups}
rules:
- {apiGroups: [networking.k8s.io, config.example.com], resources: [ingresses], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: two-groups}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: two-groups}
subjects: [{kind: ServiceAccount, name: two-groups, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: two-groups, namespace: ops}
spec:
  selector: {matchLabels: {app: two-groups}}
  template:
    metadata: {labels: {app: two-groups}}
    spec:
      serviceAccountName: two-groups
      containers:
      - name: main
        image: ko://example.com/cases/two-groups
