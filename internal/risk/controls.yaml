# Section 5.1 of the CIS Kubernetes Benchmark, by control number, as of versions 1.8 to 1.11. The topics are our own words.
# `rules` report what the control is about. `ofAdmins` is set where being cluster-admin includes it.
# `ofMasters` also counts the known people in system:masters, as `ofAdmins` does. `ofAdminRole` counts a RoleBinding to cluster-admin.
# `manual` says what a person must still check, because no rule can.
- {id: 5.1.1, topic: Use of cluster-admin, rules: [cluster-admin, applied-as-cluster-admin, aws-auth-admin], ofMasters: true, ofAdminRole: true}
- {id: 5.1.2, topic: Access to Secrets, rules: [secret-read, token-secret], ofAdmins: true}
- id: 5.1.3
  topic: Wildcards in roles
  rules: [wildcard, wildcard-resources]
  ofAdmins: true
  manual: Only roles that are bound are audited. `leastwise subjects` lists the others.
- {id: 5.1.4, topic: Creating pods, rules: [workload-write], ofAdmins: true}
- id: 5.1.5
  topic: Use of default service accounts
  rules: [default-account]
  manual: Check that each default service account has `automountServiceAccountToken` set to false.
- id: 5.1.6
  topic: Tokens in pods that do not need them
  rules: [daemonset-token]
  manual: Decide for each workload whether it uses the API. `leastwise show` says which workloads of an account have a token.
- id: 5.1.7
  topic: Use of system:masters
  rules: [aws-auth-admin]
  ofMasters: true
  manual: No object shows who has a certificate for this group. Give `--audit-log` to count those who used one.
- id: 5.1.8
  topic: The verbs bind, impersonate and escalate
  rules: [bind-roles, impersonate, escalate-roles]
  ofAdmins: true
  manual: The rules report bind and escalate only where they have an effect. `leastwise who-can bind,escalate clusterroles` lists all.
- id: 5.1.9
  topic: Creating persistent volumes
  rules: [host-volume]
  ofAdmins: true
  manual: The rule reports only subjects that can also use the volume. `leastwise who-can create persistentvolumes` lists all.
- {id: 5.1.10, topic: The proxy subresource of nodes, rules: [node-proxy], ofAdmins: true}
- id: 5.1.11
  topic: Approving certificate requests
  rules: [client-certificate, node-certificate]
  ofAdmins: true
  manual: The rules report only approvals that give an identity. `leastwise who-can update certificatesigningrequests/approval` lists all.
- {id: 5.1.12, topic: Changing webhook configurations, rules: [mutating-admission, validating-admission], ofAdmins: true}
- {id: 5.1.13, topic: Creating service account tokens, rules: [token-create], ofAdmins: true}
