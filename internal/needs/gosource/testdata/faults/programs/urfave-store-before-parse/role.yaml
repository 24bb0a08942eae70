apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: urfave-store-before-parse}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: urfave-store-before-parse, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: urfave-store-before-parse, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: urfave-store-before-parse
      containers:
      - name: main
        image: ko://example.com/cases/urfave-store-before-parse
        command: [/urfave-store-before-parse]
        env: [{name: NS, value: "team"}]
