apiVersion: v1
kind: ServiceAccount
metadata: {name: cluster-option-maybe, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: cluster-option-maybe}
rules:
- {apiGroups: ["", apps], resources: ["*"], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: cluster-option-maybe}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-option-maybe}
subjects: [{kind: ServiceAccount, name: cluster-option-maybe, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cluster-option-maybe, namespace: ops}
spec:
  selector: {matchLabels: {app: cluster-option-maybe}}
  template:
    metadata: {labels: {app: cluster-option-maybe}}
    spec:
      serviceAccountName: cluster-option-maybe
      containers:
      - name: main
        image: ko://example.com/cases/cluster-option-maybe
