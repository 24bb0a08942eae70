apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: wrapper-given-to-library}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: wrapper-given-to-library, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: wrapper-given-to-library, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: wrapper-given-to-library
      containers:
      - name: main
        image: ko://example.com/cases/wrapper-given-to-library
