apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: unstructured-kind-store}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: unstructured-kind-store, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: unstructured-kind-store, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: unstructured-kind-store
      containers:
      - name: main
        image: ko://example.com/cases/unstructured-kind-store
