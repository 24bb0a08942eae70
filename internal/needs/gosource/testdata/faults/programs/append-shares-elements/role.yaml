apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: append-shares-elements}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: append-shares-elements, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: append-shares-elements, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: append-shares-elements
      containers:
      - name: main
        image: ko://example.com/cases/append-shares-elements
