apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: viper-nested-default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: viper-nested-default, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: viper-nested-default, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: viper-nested-default
      containers:
      - name: main
        image: ko://example.com/cases/viper-nested-default
        command: [/viper-nested-default]
