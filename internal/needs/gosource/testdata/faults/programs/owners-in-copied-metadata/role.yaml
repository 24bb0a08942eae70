apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: owners-in-copied-metadata}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: owners-in-copied-metadata, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: owners-in-copied-metadata, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: owners-in-copied-metadata
      containers:
      - name: main
        image: ko://example.com/cases/owners-in-copied-metadata
