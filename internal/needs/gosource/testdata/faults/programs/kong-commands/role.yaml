apiVersion: v1
kind: ServiceAccount
metadata: {name: kong-commands, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kong-commands}
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kong-commands}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kong-commands}
subjects: [{kind: ServiceAccount, name: kong-commands, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: kong-commands, namespace: ops}
spec:
  selector: {matchLabels: {app: kong-commands}}
  template:
    metadata: {labels: {app: kong-commands}}
    spec:
      serviceAccountName: kong-commands
      containers:
      - name: main
        image: ko://example.com/cases/kong-commands
        args: ["controller", "start", "--watch-namespace=shop"]
