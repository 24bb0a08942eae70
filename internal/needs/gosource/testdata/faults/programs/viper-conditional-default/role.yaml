apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: viper-conditional-default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: viper-conditional-default, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: viper-conditional-default, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: viper-conditional-default
      containers:
      - name: main
        image: ko://example.com/cases/viper-conditional-default
        command: [/viper-conditional-default]
