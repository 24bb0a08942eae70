apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: another-namespace-file}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: another-namespace-file, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: another-namespace-file, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: another-namespace-file
      containers:
      - name: main
        image: ko://example.com/cases/another-namespace-file
