# yaml-language-server: $schema=../docs/leastwise.schema.json
#
# A configuration for shop.yaml. If you name it .leastwise.yaml, you do not need --config.
version: 1
inputs:
  files: [shop.yaml]
failOn: high

accept:
- rule: cluster-admin
  cause: ClusterRoleBinding shop-backup
  subjects: [sa:shop/backup]
  grant:
  - {verbs: ["*"], apiGroups: ["*"], resources: ["*"]}
  reason: A restore has to write every kind.

invariants:
- name: payment-keys
  only: [sa:shop/storefront, sa:shop/backup]
  can: {verbs: [get, list, watch], resources: [secrets], namespaces: [shop], names: [payment-keys]}
- name: support-stays-out
  never: [group:shop-support]
  reach: cluster-admin
