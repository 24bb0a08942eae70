apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: flag-registered-again}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: flag-registered-again, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: flag-registered-again, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: flag-registered-again
      containers:
      - name: main
        image: ko://example.com/cases/flag-registered-again
        args: [--store.namespace=billing]
