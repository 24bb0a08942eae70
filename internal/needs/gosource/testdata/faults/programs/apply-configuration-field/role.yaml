apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: apply-configuration-field}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: apply-configuration-field, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: apply-configuration-field, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: apply-configuration-field
      containers:
      - name: main
        image: ko://example.com/cases/apply-configuration-field
