apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: object-in-store}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: object-in-store, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: object-in-store, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: object-in-store
      containers:
      - name: main
        image: ko://example.com/cases/object-in-store
