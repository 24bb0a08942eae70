apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: manager-by-reflection}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: manager-by-reflection, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: manager-by-reflection, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: manager-by-reflection
      containers:
      - name: main
        image: ko://example.com/cases/manager-by-reflection
