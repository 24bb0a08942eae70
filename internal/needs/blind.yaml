# Rights that can be in use without the evidence showing it.
#
# reason:  why the right is kept, as shown to the user.
# keeps:   the rights.
# source:  source analysis cannot see them either.
# logs:    the kinds of log concerned; all if absent. withoutReads limits it to a log with no read in it.
# trace:   the request that goes with such a use.
# follows: the rights go with each traced request: in its scope, on its resource (for a request that is
#          not for a subresource), or on its subresource.
# unless:  holding this right makes the kept ones needless.

- reason: admission checks "use" when it admits the account's pods, and no request shows that
  source: true
  keeps:
    - {verbs: [use], apiGroups: [policy, extensions], resources: [podsecuritypolicies]}
    - {verbs: [use], apiGroups: [security.openshift.io], resources: [securitycontextconstraints]}

- reason: a kubelet checks this right when it is called directly, so no API request shows it
  source: true
  keeps:
    - verbs: [get, create]
      apiGroups: [""]
      resources: [nodes/proxy, nodes/metrics, nodes/stats, nodes/log, nodes/spec, nodes/pods, nodes/healthz, nodes/configz, nodes/checkpoint]

- reason: other servers check URL rights too, such as a metrics endpoint that it scrapes, and audit policies often leave URLs out
  source: true
  keeps:
    - {verbs: ["*"], nonResourceURLs: ["*"]}

- reason: the certificate approver checks this right on the account's behalf, so no request shows it
  source: true
  keeps:
    - verbs: [create]
      apiGroups: [certificates.k8s.io]
      resources: [certificatesigningrequests/nodeclient, certificatesigningrequests/selfnodeclient]
  trace:
    - {verbs: [create], apiGroups: [certificates.k8s.io], resources: [certificatesigningrequests]}

- reason: rights on signers are checked within a write to a certificate request or trust bundle, with no request of their own
  source: true
  keeps:
    - {verbs: [approve, sign, attest], apiGroups: [certificates.k8s.io], resources: [signers]}
  trace:
    - verbs: [create, update, patch]
      apiGroups: [certificates.k8s.io]
      resources: [certificatesigningrequests/approval, certificatesigningrequests/status, clustertrustbundles, podcertificaterequests/status]

- reason: bind and escalate are checked within a write to a role or binding, with no request of their own
  source: true
  keeps:
    - {verbs: [bind, escalate], apiGroups: [rbac.authorization.k8s.io], resources: [roles, clusterroles]}
  trace:
    - {verbs: [create, update, patch], apiGroups: [rbac.authorization.k8s.io], resources: [roles, clusterroles, rolebindings, clusterrolebindings]}

- reason: it writes roles, so it must hold every right that it puts in them, and no event shows which those are
  follows: scope
  keeps:
    - {verbs: ["*"], apiGroups: ["*"], resources: ["*"]}
  trace:
    - {verbs: [create, update, patch], apiGroups: [rbac.authorization.k8s.io], resources: [roles, clusterroles]}
  unless:
    - {verbs: [escalate], apiGroups: [rbac.authorization.k8s.io], resources: [roles, clusterroles]}

- reason: it writes bindings, so it must hold every right that they grant, and no event shows which those are
  follows: scope
  keeps:
    - {verbs: ["*"], apiGroups: ["*"], resources: ["*"]}
  trace:
    - {verbs: [create, update, patch], apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings, clusterrolebindings]}
  unless:
    - {verbs: [bind], apiGroups: [rbac.authorization.k8s.io], resources: [roles, clusterroles]}

- reason: impersonation has no event of its own; it shows only on requests made as someone else
  keeps: &impersonation
    - {verbs: [impersonate], apiGroups: [""], resources: [users, groups, serviceaccounts]}
    - {verbs: [impersonate], apiGroups: [authentication.k8s.io], resources: ["*"]}
  trace: *impersonation

- reason: setting a blocking owner reference can take update on the owner's finalizers, with no event of its own
  keeps:
    - {verbs: [update], apiGroups: ["*"], resources: ["*/finalizers"]}
  trace:
    - {verbs: [create, update, patch], apiGroups: ["*"], resources: ["*"]}

- reason: changing an object's owner references can take delete on it, with no event of its own
  follows: resource
  keeps:
    - {verbs: [delete]}
  trace:
    - {verbs: [update, patch], apiGroups: ["*"], resources: ["*"]}

- reason: a watch can stand in for a list, and the client falls back to list where the server does not offer that
  follows: resource
  keeps:
    - {verbs: [list]}
  trace:
    - {verbs: [watch], apiGroups: ["*"], resources: ["*"]}

- reason: over WebSocket this is logged as get but also takes create, and clients fall back from one to the other
  follows: subresource
  source: true
  keeps:
    - {verbs: [get, create]}
  trace:
    - {verbs: [get, create], apiGroups: [""], resources: [pods/exec, pods/attach, pods/portforward]}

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
  keeps: *impersonation

- reason: GKE's entries name no groups, and do not say whether an apply or update created its object
  logs: [gke]
  follows: resource
  keeps:
    - {verbs: [create]}
  trace:
    - {verbs: [update, patch], apiGroups: ["*"], resources: ["*"]}

- reason: the log has no get, list or watch by anyone, so reads are not being recorded (on GKE, turn on Data Access logs)
  withoutReads: true
  keeps:
    - {verbs: [get, list, watch], apiGroups: ["*"], resources: ["*"]}
