apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: resource-in-camel-case}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: resource-in-camel-case, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: resource-in-camel-case, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: resource-in-camel-case
      containers:
      - name: main
        image: ko://example.com/cases/resource-in-camel-case
