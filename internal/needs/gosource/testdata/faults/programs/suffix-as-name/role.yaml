apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: suffix-as-name}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: suffix-as-name, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: suffix-as-name, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: suffix-as-name
      containers:
      - name: main
        image: ko://example.com/cases/suffix-as-name
