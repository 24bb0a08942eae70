apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kind-from-object}
rules:
- {apiGroups: [""], resources: [configmaps], verbs: [get]}
- {apiGroups: [""], resources: [secrets], verbs: [delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kind-from-object}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kind-from-object}
subjects: [{kind: ServiceAccount, name: kind-from-object, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: kind-from-object, namespace: ops}
spec:
  selector: {matchLabels: {app: kind-from-object}}
  template:
    metadata: {labels: {app: kind-from-object}}
    spec:
      serviceAccountName: kind-from-object
      containers:
      - name: main
        image: ko://example.com/cases/kind-from-object
