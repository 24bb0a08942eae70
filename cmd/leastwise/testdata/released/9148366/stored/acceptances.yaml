# For .leastwise.yaml. Fill in each reason, and add "expires: YYYY-MM-DD" to make one temporary.
version: 1
accept:
- rule: cluster-admin
  cause: ClusterRoleBinding backup
  subjects:
  - sa:shop/backup
  grant:
  - verbs: ['*']
    apiGroups: ['*']
    resources: ['*']
  reason: Reviewed.
- rule: path-to-cluster-admin
  cause: RoleBinding shop/ci
  subjects:
  - group:release
  - user:ci
  reason: Reviewed.
- rule: secret-read
  cause: ClusterRoleBinding agent
  subjects:
  - sa:shop/agent
  grant:
  - verbs: [get, list]
    apiGroups: [""]
    resources: [secrets]
  reason: Reviewed.
- rule: token-create
  cause: RoleBinding shop/ci
  subjects:
  - group:release
  - user:ci
  grant:
  - verbs: [create]
    apiGroups: [""]
    resources: [serviceaccounts/token]
    resourceNames: [backup]
    namespace: shop
  reason: Reviewed.
