apiVersion: v1
kind: ServiceAccount
metadata: {name: cluster-options, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: cluster-options}
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: cluster-options}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-options}
subjects: [{kind: ServiceAccount, name: cluster-options, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cluster-options, namespace: ops}
spec:
  selector: {matchLabels: {app: cluster-options}}
  template:
    metadata: {labels: {app: cluster-options}}
    spec:
      serviceAccountName: cluster-options
      containers:
      - name: main
        image: ko://example.com/cases/cluster-options
