apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: urfave-flag-of-parent}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: urfave-flag-of-parent, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: urfave-flag-of-parent, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: urfave-flag-of-parent
      containers:
      - name: main
        image: ko://example.com/cases/urfave-flag-of-parent
        command: [/urfave-flag-of-parent]
        args: [--namespace=team, serve]
