apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kingpin-store-before-parse}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: kingpin-store-before-parse, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: kingpin-store-before-parse, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: kingpin-store-before-parse
      containers:
      - name: main
        image: ko://example.com/cases/kingpin-store-before-parse
        command: [/kingpin-store-before-parse]
        env: [{name: NS, value: "a"}]
