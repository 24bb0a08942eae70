apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: flag-alias}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: flag-alias, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: flag-alias, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: flag-alias
      containers:
      - name: main
        image: ko://example.com/cases/flag-alias
        args: [--namespace=billing]
