apiVersion: v1
kind: ServiceAccount
metadata: {name: field-by-reflection, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: field-by-reflection}
rules:
- {apiGroups: ["", apps], resources: ["*"], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: field-by-reflection}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: field-by-reflection}
subjects: [{kind: ServiceAccount, name: field-by-reflection, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: field-by-reflection, namespace: ops}
spec:
  selector: {matchLabels: {app: field-by-reflection}}
  template:
    metadata: {labels: {app: field-by-reflection}}
    spec:
      serviceAccountName: field-by-reflection
      containers:
      - name: main
        image: ko://example.com/cases/field-by-reflection
