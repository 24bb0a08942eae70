# Every key of an --operators file, for inputs/operators.yaml.
version: 1
operators:
- name: deployer
  product: Example Deploy
  recognise: {images: [example.com/deployer], notImages: [deployer-ui]}
  acts: applies
  objects:
  - {resource: rollouts.example.com, kind: Rollout, editable: true}
  accountField: spec.account
  remoteFields: [spec.cluster]
  sources: [repositories.example.com]
  flags: {defaultAccount: fallback-account, ownNamespace: everywhere=false, localSources: local-sources=true}
  lockdown:
  - {flag: --local-sources=true, effect: a tenant cannot use another namespace's sources}
- name: job-runner
  recognise: {names: [job-runner]}
  acts: runs-pods
  objects: [{resource: runs.example.com, kind: Run}]
  flags: {namespace: watch-namespace}
  restrictedBy: {configMap: workflow-controller-configmap, key: workflowRestrictions}
- name: syncer
  recognise: {labels: {app: syncer}}
  acts: syncs-projects
  objects: [{resource: syncs.example.com, kind: Sync}]
