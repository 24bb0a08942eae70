apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: binds-view}
rules:
- {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles, clusterrolebindings], verbs: [create]}
- {apiGroups: ["*"], resources: ["*"], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: binds-view}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: binds-view}
subjects: [{kind: ServiceAccount, name: binds-view, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: binds-view, namespace: ops}
spec:
  selector: {matchLabels: {app: binds-view}}
  template:
    metadata: {labels: {app: binds-view}}
    spec:
      serviceAccountName: binds-view
      containers:
      - name: main
        image: ko://example.com/cases/binds-view
