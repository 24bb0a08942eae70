apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: arguments-appended}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: arguments-appended, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: arguments-appended, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: arguments-appended
      containers:
      - name: main
        image: ko://example.com/cases/arguments-appended
