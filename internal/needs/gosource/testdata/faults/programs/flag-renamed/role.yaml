apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: flag-renamed}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: flag-renamed, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: flag-renamed, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: flag-renamed
      containers:
      - name: main
        image: ko://example.com/cases/flag-renamed
        args: [--namespace=billing]
