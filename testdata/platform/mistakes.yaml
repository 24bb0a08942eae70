# 1. A token that never expires, for an account that is cluster-admin.
apiVersion: v1
kind: ServiceAccount
metadata: {name: old-ci, namespace: kube-system}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: old-ci-token
  namespace: kube-system
  annotations: {kubernetes.io/service-account.name: old-ci}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: old-ci}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: old-ci, namespace: kube-system}]
---
# 2. A namespace of a team without Pod Security.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: developers, namespace: search-staging}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: developer}
subjects: [{kind: Group, name: team-search, apiGroup: rbac.authorization.k8s.io}]
---
# 3. A powerful workload in a team's namespace.
apiVersion: v1
kind: ServiceAccount
metadata: {name: backup, namespace: shop}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: backup, namespace: shop}
spec:
  schedule: "@daily"
  jobTemplate:
    spec:
      template:
        spec: {serviceAccountName: backup, restartPolicy: Never, containers: [{name: backup, image: example.com/backup:1}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: backup}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: backup, namespace: shop}]
---
# 4. A person in the binding of an add-on.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sealed-secrets
  labels: {app.kubernetes.io/managed-by: Helm, app.kubernetes.io/instance: sealed-secrets}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: secrets-unsealer}
subjects:
- {kind: ServiceAccount, name: sealed-secrets, namespace: kube-system}
- {kind: User, name: contractor@example.com, apiGroup: rbac.authorization.k8s.io}
---
# 5. Every service account of a team may use the kubelets' API.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: node-stats}
rules: [{apiGroups: [""], resources: [nodes/proxy], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: node-stats}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: node-stats}
subjects: [{kind: Group, name: "system:serviceaccounts:billing", apiGroup: rbac.authorization.k8s.io}]
---
# 6. The chart of a team reads the Secrets of every namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: search-web
  labels: {app.kubernetes.io/managed-by: Helm, app.kubernetes.io/instance: search-web}
rules: [{apiGroups: [""], resources: [secrets], verbs: [get, list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: search-web
  labels: {app.kubernetes.io/managed-by: Helm, app.kubernetes.io/instance: search-web}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: search-web}
subjects: [{kind: ServiceAccount, name: web, namespace: search}]
---
# 7. The account of an add-on was given more than it came with.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: grafana-debug}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: grafana, namespace: monitoring}]
