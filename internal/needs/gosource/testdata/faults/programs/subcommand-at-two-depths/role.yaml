apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: subcommand-at-two-depths}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: subcommand-at-two-depths, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: subcommand-at-two-depths, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: subcommand-at-two-depths
      containers:
      - name: main
        image: ko://example.com/cases/subcommand-at-two-depths
        args: [run]
