apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: wrapper-wrapped}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: wrapper-wrapped, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: wrapper-wrapped, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: wrapper-wrapped
      containers:
      - name: main
        image: ko://example.com/cases/wrapper-wrapped
