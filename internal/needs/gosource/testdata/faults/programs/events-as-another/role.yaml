apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: events-as-another}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: events-as-another, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: events-as-another, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: events-as-another
      containers:
      - name: main
        image: ko://example.com/cases/events-as-another
