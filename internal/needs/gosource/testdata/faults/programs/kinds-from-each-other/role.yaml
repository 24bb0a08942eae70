apiVersion: v1
kind: ServiceAccount
metadata: {name: kinds-from-each-other, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kinds-from-each-other}
rules:
- {apiGroups: ["", apps], resources: ["*"], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kinds-from-each-other}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kinds-from-each-other}
subjects: [{kind: ServiceAccount, name: kinds-from-each-other, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: kinds-from-each-other, namespace: ops}
spec:
  selector: {matchLabels: {app: kinds-from-each-other}}
  template:
    metadata: {labels: {app: kinds-from-each-other}}
    spec:
      serviceAccountName: kinds-from-each-other
      containers:
      - name: main
        image: ko://example.com/cases/kinds-from-each-other
