apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: viper-two-instances}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: viper-two-instances, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: viper-two-instances, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: viper-two-instances
      containers:
      - name: main
        image: ko://example.com/cases/viper-two-instances
        command: [/viper-two-instances]
        env: [{name: NAMESPACE, value: "team"}]
