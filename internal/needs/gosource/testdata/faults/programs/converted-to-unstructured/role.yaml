apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: converted-to-unstructured}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: converted-to-unstructured, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: converted-to-unstructured, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: converted-to-unstructured
      containers:
      - name: main
        image: ko://example.com/cases/converted-to-unstructured
