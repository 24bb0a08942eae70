apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: leader-election-config}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: leader-election-config, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: leader-election-config, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: leader-election-config
      containers:
      - name: main
        image: ko://example.com/cases/leader-election-config
