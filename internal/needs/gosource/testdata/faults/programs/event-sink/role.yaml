apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: event-sink}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: event-sink, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: event-sink, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: event-sink
      containers:
      - name: main
        image: ko://example.com/cases/event-sink
