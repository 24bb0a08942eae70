# Every key of the configuration.
version: 1
inputs:
  files: [../inputs/shop.yaml, ../inputs/operators.yaml, ../inputs/chart]
  kustomizations: ../inputs/overlay
  values: [../inputs/values.yaml]
  set: [fromSet=set]
  release: prod
  installNamespace: installed
  kubeVersion: "1.33"
sources:
- ../inputs/rotator
- {dir: ../inputs/rotator/cmd/sweeper, subject: sa:shop/backup}
auditLogs: [../inputs/audit.jsonl]
needs: [source-needs.json]
models: [models.yaml]
operators: [operators.yaml]
failOn: medium

accept:
- rule: token-create
  cause: RoleBinding shop/ci
  subjects: ["user:c*"]
  grant:
  - {verbs: [create], apiGroups: [""], resources: [serviceaccounts/token], resourceNames: [backup], namespace: shop}
  reason: The pipeline starts backups.
  expires: "2999-12-31"
- rule: cluster-admin
  cause: ClusterRoleBinding backup
  subjects: sa:shop/backup
  grant:
  - {verbs: "*", apiGroups: "*", resources: "*"}
  - {verbs: "*", nonResourceURLs: "*"}
  reason: A restore writes every kind.
- rule: path-to-cluster-admin
  cause: RoleBinding shop/ci
  subjects: [user:ci]
  reason: This one has expired.
  expires: "2020-01-01"
- rule: secret-read
  cause: ClusterRoleBinding agent
  subjects: [sa:shop/agent]
  grant: [{verbs: [get, list], apiGroups: [""], resources: [secrets], namespace: shop}]
  reason: The grant is wider than this.
- {rule: dead-rule, cause: Role shop/gone, reason: This one matches nothing.}

invariants:
- name: keys
  severity: low
  only: [sa:shop/backup]
  can: {verbs: [get], resources: [secrets], namespaces: [shop], names: [keys]}
- name: other-name
  never: [user:ci]
  can: {verbs: [create], resources: [serviceaccounts/token], names: [agent]}
- name: other-namespace
  never: [user:ci]
  can: {verbs: [create], resources: [serviceaccounts/token], namespaces: [ops]}
- name: no-admins
  never: ["group:rel*"]
  reach: cluster-admin
