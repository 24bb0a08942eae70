apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: urfave-shared-variable}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: urfave-shared-variable, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: urfave-shared-variable, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: urfave-shared-variable
      containers:
      - name: main
        image: ko://example.com/cases/urfave-shared-variable
        command: [/urfave-shared-variable]
        args: [serve]
