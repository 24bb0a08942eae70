apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: owners-copied-into}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: owners-copied-into, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: owners-copied-into, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: owners-copied-into
      containers:
      - name: main
        image: ko://example.com/cases/owners-copied-into
