apiVersion: v1
kind: ServiceAccount
metadata: {name: table-across-rows, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: table-across-rows}
rules:
- {apiGroups: ["", apps], resources: ["*"], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: table-across-rows}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: table-across-rows}
subjects: [{kind: ServiceAccount, name: table-across-rows, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: table-across-rows, namespace: ops}
spec:
  selector: {matchLabels: {app: table-across-rows}}
  template:
    metadata: {labels: {app: table-across-rows}}
    spec:
      serviceAccountName: table-across-rows
      containers:
      - name: main
        image: ko://example.com/cases/table-across-rows
