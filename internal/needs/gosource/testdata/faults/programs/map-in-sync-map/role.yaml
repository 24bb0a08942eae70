apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: map-in-sync-map}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: map-in-sync-map, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: map-in-sync-map, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: map-in-sync-map
      containers:
      - name: main
        image: ko://example.com/cases/map-in-sync-map
