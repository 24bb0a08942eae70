apiVersion: v1
kind: ServiceAccount
metadata: {name: kong-late-values, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kong-late-values}
rules:
- {apiGroups: ["", apps], resources: ["*"], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kong-late-values}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kong-late-values}
subjects: [{kind: ServiceAccount, name: kong-late-values, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: kong-late-values, namespace: ops}
spec:
  selector: {matchLabels: {app: kong-late-values}}
  template:
    metadata: {labels: {app: kong-late-values}}
    spec:
      serviceAccountName: kong-late-values
      containers:
      - name: main
        image: ko://example.com/cases/kong-late-values
        args: ["start", "--first=first", "--kube-second=second"]
