apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kingpin-shared-variable}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: kingpin-shared-variable, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: kingpin-shared-variable, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: kingpin-shared-variable
      containers:
      - name: main
        image: ko://example.com/cases/kingpin-shared-variable
        command: [/kingpin-shared-variable]
        args: [serve]
