apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kubeconfig-from-secret}
rules:
- {apiGroups: [""], resources: [pods], verbs: [list]}
- {apiGroups: [""], resources: [secrets], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kubeconfig-from-secret}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kubeconfig-from-secret}
subjects: [{kind: ServiceAccount, name: kubeconfig-from-secret, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: kubeconfig-from-secret, namespace: ops}
spec:
  selector: {matchLabels: {app: kubeconfig-from-secret}}
  template:
    metadata: {labels: {app: kubeconfig-from-secret}}
    spec:
      serviceAccountName: kubeconfig-from-secret
      containers:
      - name: main
        image: ko://example.com/cases/kubeconfig-from-secret
