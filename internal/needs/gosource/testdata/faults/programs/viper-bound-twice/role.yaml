apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: viper-bound-twice}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: viper-bound-twice, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: viper-bound-twice, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: viper-bound-twice
      containers:
      - name: main
        image: ko://example.com/cases/viper-bound-twice
        command: [/viper-bound-twice]
        env: [{name: APP_NAMESPACE, value: "team"}]
