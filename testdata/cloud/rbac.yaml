{apiVersion: v1, kind: Namespace, metadata: {name: dev-a}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: readers, namespace: billing}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: Group, name: oncall}, {kind: User, name: auditor}]
