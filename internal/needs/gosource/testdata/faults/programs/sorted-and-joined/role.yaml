apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: sorted-and-joined}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: sorted-and-joined, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: sorted-and-joined, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: sorted-and-joined
      containers:
      - name: main
        image: ko://example.com/cases/sorted-and-joined
