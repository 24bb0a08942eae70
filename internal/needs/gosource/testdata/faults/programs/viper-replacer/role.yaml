apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: viper-replacer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: viper-replacer, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: viper-replacer, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: viper-replacer
      containers:
      - name: main
        image: ko://example.com/cases/viper-replacer
        command: [/viper-replacer]
        env: [{name: APP_WATCH__NAMESPACE, value: "team"}]
