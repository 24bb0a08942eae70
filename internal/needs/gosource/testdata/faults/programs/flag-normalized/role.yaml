apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: flag-normalized}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: flag-normalized, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: flag-normalized, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: flag-normalized
      containers:
      - name: main
        image: ko://example.com/cases/flag-normalized
        args: [--tenant=billing]
