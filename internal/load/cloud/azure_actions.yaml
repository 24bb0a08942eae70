# The requests that the data action GROUP/RESOURCE/NAME allows.
# Source: the authorization webhook of AKS, github.com/kubeguard/guard, authz/providers/azure/rbac/checkaccessreqhelper.go.

- {name: read, verbs: [get, list, watch], resources: ["*", "*/*"]}
- {name: write, verbs: [create, update, patch], resources: ["*", "*/*"]}
- {name: delete, verbs: [delete, deletecollection], resources: ["*", "*/*"]}
- {name: bind/action, verbs: [bind], resources: [roles, clusterroles]}
- {name: escalate/action, verbs: [escalate], resources: [roles, clusterroles]}
- {name: impersonate/action, verbs: [impersonate], resources: [users, groups, serviceaccounts, userextras, uids]}
# The webhook has no name for other verbs, so only a pattern matches them.
- {name: "", verbs: [approve, sign, attest], resources: [signers]}
