apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: selector-for-each-namespace}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: selector-for-each-namespace, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: selector-for-each-namespace, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: selector-for-each-namespace
      containers:
      - name: main
        image: ko://example.com/cases/selector-for-each-namespace
