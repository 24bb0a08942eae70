apiVersion: v1
kind: ServiceAccount
metadata: {name: methods-inside-values, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: methods-inside-values}
rules:
- {apiGroups: ["", apps], resources: ["*"], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: methods-inside-values}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: methods-inside-values}
subjects: [{kind: ServiceAccount, name: methods-inside-values, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: methods-inside-values, namespace: ops}
spec:
  selector: {matchLabels: {app: methods-inside-values}}
  template:
    metadata: {labels: {app: methods-inside-values}}
    spec:
      serviceAccountName: methods-inside-values
      containers:
      - name: main
        image: ko://example.com/cases/methods-inside-values
