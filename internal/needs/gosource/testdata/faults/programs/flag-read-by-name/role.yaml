apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: flag-read-by-name}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: flag-read-by-name, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: flag-read-by-name, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: flag-read-by-name
      containers:
      - name: main
        image: ko://example.com/cases/flag-read-by-name
        command: [/flag-read-by-name]
        env: [{name: NS, value: "team"}]
