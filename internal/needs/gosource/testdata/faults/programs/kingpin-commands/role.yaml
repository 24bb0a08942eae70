apiVersion: v1
kind: ServiceAccount
metadata: {name: kingpin-commands, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kingpin-commands}
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kingpin-commands}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kingpin-commands}
subjects: [{kind: ServiceAccount, name: kingpin-commands, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: kingpin-commands, namespace: ops}
spec:
  selector: {matchLabels: {app: kingpin-commands}}
  template:
    metadata: {labels: {app: kingpin-commands}}
    spec:
      serviceAccountName: kingpin-commands
      containers:
      - name: main
        image: ko://example.com/cases/kingpin-commands
        args: ["envoy"]
