# Permissions that can be in use although a log or source analysis does not show it. What the API
# server checks on the side of a request is in sidecheck/checks.yaml.
#
# reason:  why the permission is kept, as shown to the user.
# keeps:   the permissions.
# source:  source analysis cannot see them either.
# logs:    the kinds of log concerned; all if absent. withoutReads limits it to a log with no read in it.
# follows: the verbs in "keeps" are kept only on the resources (not subresources) that are logged with one of these verbs.

- reason: a kubelet checks this permission when it is called directly, so no API request shows it
  source: true
  keeps:
    - verbs: [get, create]
      apiGroups: [""]
      resources: [nodes/proxy, nodes/metrics, nodes/stats, nodes/log, nodes/spec, nodes/pods, nodes/healthz, nodes/configz, nodes/statusz, nodes/checkpoint]

- reason: other servers check URL permissions too, such as a metrics endpoint that it scrapes, and audit policies often leave URLs out
  source: true
  keeps:
    - {verbs: ["*"], nonResourceURLs: ["*"]}

- reason: EKS and GKE log no requests for events
  logs: [eks, gke]
  keeps:
    - {verbs: ["*"], apiGroups: [""], resources: [events]}

- reason: AKS logs no writes of events outside default and kube-system
  logs: [aks, aks-admin, aks-table, aks-admin-table]
  keeps:
    - {verbs: [create, update, patch, delete, deletecollection], apiGroups: ["", events.k8s.io], resources: [events]}

- reason: AKS's admin log has no get or list
  logs: [aks-admin, aks-admin-table]
  keeps:
    - {verbs: [get, list], apiGroups: ["*"], resources: ["*"]}

- reason: AKS's audit tables have no column for impersonation, so a request made as someone else is credited to the caller
  logs: [aks-table, aks-admin-table]
  keeps:
    - {verbs: [impersonate], apiGroups: [""], resources: [users, groups, serviceaccounts]}
    - {verbs: [impersonate], apiGroups: [authentication.k8s.io], resources: ["*"]}

- reason: GKE's entries name no groups, and do not say whether an apply or update created its object
  logs: [gke]
  follows: [update, patch]
  keeps:
    - {verbs: [create]}

- reason: the log has no get, list or watch by anyone, so reads are not being recorded (on GKE, turn on Data Access logs)
  withoutReads: true
  keeps:
    - {verbs: [get, list, watch], apiGroups: ["*"], resources: ["*"]}
