apiVersion: v1
kind: ServiceAccount
metadata: {name: structs-in-a-circle, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: structs-in-a-circle}
rules:
- {apiGroups: ["", apps], resources: ["*"], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: structs-in-a-circle}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: structs-in-a-circle}
subjects: [{kind: ServiceAccount, name: structs-in-a-circle, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: structs-in-a-circle, namespace: ops}
spec:
  selector: {matchLabels: {app: structs-in-a-circle}}
  template:
    metadata: {labels: {app: structs-in-a-circle}}
    spec:
      serviceAccountName: structs-in-a-circle
      containers:
      - name: main
        image: ko://example.com/cases/structs-in-a-circle
