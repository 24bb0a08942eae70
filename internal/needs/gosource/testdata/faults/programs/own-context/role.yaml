apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: own-context}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: own-context, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: own-context, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: own-context
      containers:
      - name: main
        image: ko://example.com/cases/own-context
