apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: urfave-flag-of-another}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: urfave-flag-of-another, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: urfave-flag-of-another, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: urfave-flag-of-another
      containers:
      - name: main
        image: ko://example.com/cases/urfave-flag-of-another
        command: [/urfave-flag-of-another]
        args: [cluster]
