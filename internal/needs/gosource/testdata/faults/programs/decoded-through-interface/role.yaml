apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: decoded-through-interface}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: decoded-through-interface, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: decoded-through-interface, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: decoded-through-interface
      containers:
      - name: main
        image: ko://example.com/cases/decoded-through-interface
