apiVersion: v1
kind: ServiceAccount
metadata: {name: very-many-plugins, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: very-many-plugins}
rules:
- {apiGroups: ["", apps], resources: ["*"], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: very-many-plugins}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: very-many-plugins}
subjects: [{kind: ServiceAccount, name: very-many-plugins, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: very-many-plugins, namespace: ops}
spec:
  selector: {matchLabels: {app: very-many-plugins}}
  template:
    metadata: {labels: {app: very-many-plugins}}
    spec:
      serviceAccountName: very-many-plugins
      containers:
      - name: main
        image: ko://example.com/cases/very-many-plugins
