apiVersion: v1
kind: ServiceAccount
metadata: {name: store-through-common-type, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: store-through-common-type}
rules:
- {apiGroups: ["", apps], resources: ["*"], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: store-through-common-type}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: store-through-common-type}
subjects: [{kind: ServiceAccount, name: store-through-common-type, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: store-through-common-type, namespace: ops}
spec:
  selector: {matchLabels: {app: store-through-common-type}}
  template:
    metadata: {labels: {app: store-through-common-type}}
    spec:
      serviceAccountName: store-through-common-type
      containers:
      - name: main
        image: ko://example.com/cases/store-through-common-type
