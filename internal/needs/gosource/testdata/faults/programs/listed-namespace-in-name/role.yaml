apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: listed-namespace-in-name}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: listed-namespace-in-name, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: listed-namespace-in-name, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: listed-namespace-in-name
      containers:
      - name: main
        image: ko://example.com/cases/listed-namespace-in-name
