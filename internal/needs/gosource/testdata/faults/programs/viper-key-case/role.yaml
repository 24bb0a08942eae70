apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: viper-key-case}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: viper-key-case, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: viper-key-case, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: viper-key-case
      containers:
      - name: main
        image: ko://example.com/cases/viper-key-case
        command: [/viper-key-case]
        args: [--watchNamespace=team]
