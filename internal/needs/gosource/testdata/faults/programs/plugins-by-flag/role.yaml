apiVersion: v1
kind: ServiceAccount
metadata: {name: plugins-by-flag, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: plugins-by-flag}
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: plugins-by-flag}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plugins-by-flag}
subjects: [{kind: ServiceAccount, name: plugins-by-flag, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: plugins-by-flag, namespace: ops}
spec:
  selector: {matchLabels: {app: plugins-by-flag}}
  template:
    metadata: {labels: {app: plugins-by-flag}}
    spec:
      serviceAccountName: plugins-by-flag
      containers:
      - name: main
        image: ko://example.com/cases/plugins-by-flag
        args: ["--source=pods", "--sink=nodes", "--prune-every=0m"]
