apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: wrapper-as-cache}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: wrapper-as-cache, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: wrapper-as-cache, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: wrapper-as-cache
      containers:
      - name: main
        image: ko://example.com/cases/wrapper-as-cache
