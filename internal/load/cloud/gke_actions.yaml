# The requests that the permission container.RESOURCE.NAME allows. A name with a dot has its own RESOURCE.
# The names are those in the output of `gcloud iam roles describe roles/container.admin`, as stored in
# github.com/darkbitio/gcp-iam-role-permissions. That copy is too old to have the last five.
# Model knowledge, not checked: those five, and the verbs of each name.

- {name: get, verbs: [get], resources: ["*"]}
- {name: list, verbs: [list, watch], resources: ["*"]}
- {name: create, verbs: [create], resources: ["*"]}
- {name: update, verbs: [update, patch], resources: ["*"]}
- {name: delete, verbs: [delete, deletecollection], resources: ["*"]}
- {name: getStatus, verbs: [get], resources: ["*/status"]}
- {name: updateStatus, verbs: [update, patch], resources: ["*/status"]}
- {name: getScale, verbs: [get], resources: ["*/scale"]}
- {name: updateScale, verbs: [update, patch], resources: ["*/scale"]}
- {name: getLogs, verbs: [get], resources: [pods/log]}
- {name: exec, verbs: [get, create], resources: [pods/exec]}
- {name: attach, verbs: [get, create], resources: [pods/attach]}
- {name: portForward, verbs: [get, create], resources: [pods/portforward]}
- {name: evict, verbs: [create], resources: [pods/eviction]}
- {name: proxy, verbs: [get, create, update, patch, delete], resources: ["*/proxy"]}
- {name: approve, verbs: [update, patch], resources: [certificatesigningrequests/approval]}
- {name: bind, verbs: [bind], resources: [roles, clusterroles]}
- {name: escalate, verbs: [escalate], resources: [roles, clusterroles]}
- {name: createToken, verbs: [create], resources: [serviceaccounts/token]}
- {name: finalize, verbs: [update], resources: [namespaces/finalize]}
- {name: update, verbs: [update, patch], resources: [pods/ephemeralcontainers, pods/resize]}
- {name: clusters.impersonate, verbs: [impersonate], resources: [users, groups, serviceaccounts]}
