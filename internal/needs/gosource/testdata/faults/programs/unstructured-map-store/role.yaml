apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: unstructured-map-store}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: unstructured-map-store, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: unstructured-map-store, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: unstructured-map-store
      containers:
      - name: main
        image: ko://example.com/cases/unstructured-map-store
