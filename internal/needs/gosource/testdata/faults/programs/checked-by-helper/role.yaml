apiVersion: v1
kind: ServiceAccount
metadata: {name: checked-by-helper, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: checked-by-helper}
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: checked-by-helper}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: checked-by-helper}
subjects: [{kind: ServiceAccount, name: checked-by-helper, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: checked-by-helper, namespace: ops}
spec:
  selector: {matchLabels: {app: checked-by-helper}}
  template:
    metadata: {labels: {app: checked-by-helper}}
    spec:
      serviceAccountName: checked-by-helper
      containers:
      - name: main
        image: ko://example.com/cases/checked-by-helper
