apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: viper-library-flag}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: viper-library-flag, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: viper-library-flag, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: viper-library-flag
      containers:
      - name: main
        image: ko://example.com/cases/viper-library-flag
        command: [/viper-library-flag]
        args: [--namespace=team]
