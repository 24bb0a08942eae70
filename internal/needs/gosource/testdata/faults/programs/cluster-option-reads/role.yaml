apiVersion: v1
kind: ServiceAccount
metadata: {name: cluster-option-reads, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: cluster-option-reads}
rules:
- {apiGroups: ["", apps], resources: ["*"], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: cluster-option-reads}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-option-reads}
subjects: [{kind: ServiceAccount, name: cluster-option-reads, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cluster-option-reads, namespace: ops}
spec:
  selector: {matchLabels: {app: cluster-option-reads}}
  template:
    metadata: {labels: {app: cluster-option-reads}}
    spec:
      serviceAccountName: cluster-option-reads
      containers:
      - name: main
        image: ko://example.com/cases/cluster-option-reads
