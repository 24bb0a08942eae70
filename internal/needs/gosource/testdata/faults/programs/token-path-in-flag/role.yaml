apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: token-path-in-flag}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: token-path-in-flag, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: token-path-in-flag, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: token-path-in-flag
      containers:
      - name: main
        image: ko://example.com/cases/token-path-in-flag
        args: [--token-file=/var/run/secrets/kubernetes.io/serviceaccount/token]
