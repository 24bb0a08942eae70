# Permissions that are checked while another request is handled, so they have no request and no
# audit event of their own. docs/server-checks.md is generated from this table.
#
# id:            a stable name.
# reason:        why the permission is kept, as shown to the user.
# after:         the requests that cause the check. "cluster: true" marks cluster-scoped resources.
#                With no "after", someone else's request causes it.
# except:        requests that do not cause it.
# noSubresource: a request for a subresource does not cause it.
# when:          the fact that must hold too.
# keeps:         the permissions: in the request's scope, or cluster-wide with "cluster: true", and
#                for any name. A rule with only verbs has the request's resource and name.
# unless:        with all of these granted, the server does not ask for "keeps". Written as "keeps"
#                is. Another record must keep them.
# special:       the verb or subresource exists only for this check, so a rule that names it shows intent.

# The storage of a subresource refuses to create the object. The next record has the exceptions.
- id: create-on-apply
  reason: a server-side apply needs create if the object does not exist yet
  after:
    - {verbs: [patch], apiGroups: ["*"], resources: ["*"]}
  noSubresource: true
  when: applies
  keeps:
    - {verbs: [create]}

- id: create-on-status-apply
  reason: a server-side apply to the status of this resource creates a missing object, and then needs create
  after:
    - {verbs: [patch], apiGroups: [""], resources: [services/status]}
    - {verbs: [patch], apiGroups: [admissionregistration.k8s.io], resources: [validatingadmissionpolicies/status], cluster: true}
  when: applies
  keeps:
    - {verbs: [create]}

# For every other built-in resource, and for custom resources, the answer is 404.
- id: create-on-update
  reason: an update of this resource creates a missing object, and then needs create
  after:
    - {verbs: [update], apiGroups: [""], resources: [endpoints, events, limitranges, services, services/status]}
    - {verbs: [update], apiGroups: [events.k8s.io], resources: [events]}
    - {verbs: [update], apiGroups: [coordination.k8s.io], resources: [leases, leasecandidates]}
    - {verbs: [update], apiGroups: [node.k8s.io], resources: [runtimeclasses], cluster: true}
    - {verbs: [update], apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings]}
    - {verbs: [update], apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles, clusterrolebindings], cluster: true}
  keeps:
    - {verbs: [create]}

# The server asks about the request's subresource too, as in "delete deployments/status".
- id: owner-change
  reason: changing the owner references of an object needs delete on the object, where the cluster enforces this
  after:
    - {verbs: [update, patch], apiGroups: ["*"], resources: ["*"]}
  except:
    - {verbs: ["*"], apiGroups: [""], resources: [pods/status]}
    - {verbs: ["*"], apiGroups: ["*"], resources: ["*/scale"]}
  when: changes-owners
  keeps:
    - {verbs: [delete]}

# The server asks in the object's namespace for a namespaced owner, and cluster-wide for any other.
- id: owner-finalizers
  reason: an owner reference with blockOwnerDeletion needs update on the owner's finalizers, where the cluster enforces this
  after:
    - {verbs: &write [create, update, patch], apiGroups: ["*"], resources: ["*"]}
  except:
    - {verbs: ["*"], apiGroups: [""], resources: [pods/status]}
  when: blocks-owner
  keeps:
    - {verbs: [update], apiGroups: ["*"], resources: ["*/finalizers"], cluster: true}
  special: true

- id: escalate
  reason: the API server checks escalate when a role is written
  after: &roles
    - {verbs: *write, apiGroups: [rbac.authorization.k8s.io], resources: [roles]}
    - {verbs: *write, apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], cluster: true}
  when: grants
  keeps: &escalate
    - {verbs: [escalate]}
  special: true

# An aggregationRule, in the new or the old ClusterRole, counts as every permission.
- id: role-rules
  reason: it writes roles without escalate, so it must have every permission that it puts in them
  after: *roles
  when: grants
  keeps:
    - {verbs: ["*"], apiGroups: ["*"], resources: ["*"]}
    - {verbs: ["*"], nonResourceURLs: ["*"]}
  unless: *escalate

# The server asks in the binding's namespace, also for a ClusterRole.
- id: bind
  reason: the API server checks bind when a RoleBinding is written
  after: &bindings
    - {verbs: *write, apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings]}
  when: grants
  keeps: &bind
    - {verbs: [bind], apiGroups: [rbac.authorization.k8s.io], resources: [roles, clusterroles]}
  special: true

- id: binding-rules
  reason: it writes RoleBindings without bind on every role, so it must have every permission that they grant
  after: *bindings
  when: grants
  keeps: &everything
    - {verbs: ["*"], apiGroups: ["*"], resources: ["*"]}
    - {verbs: ["*"], nonResourceURLs: ["*"], cluster: true}
  unless: *bind

- id: cluster-bind
  reason: the API server checks bind when a ClusterRoleBinding is written
  after: &clusterBindings
    - {verbs: *write, apiGroups: [rbac.authorization.k8s.io], resources: [clusterrolebindings], cluster: true}
  when: grants
  keeps: &clusterBind
    - {verbs: [bind], apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles]}

- id: cluster-binding-rules
  reason: it writes ClusterRoleBindings without bind on every ClusterRole, so it must have every permission that they grant
  after: *clusterBindings
  when: grants
  keeps: *everything
  unless: *clusterBind

- id: policy-params
  reason: writing an admission policy needs get on every object of its paramKind
  after:
    - verbs: *write
      apiGroups: [admissionregistration.k8s.io]
      resources: [validatingadmissionpolicies, mutatingadmissionpolicies]
      cluster: true
  when: has-params
  keeps:
    - {verbs: [get], apiGroups: ["*"], resources: ["*"]}

# A paramRef with a name takes get, and one with a selector takes list.
- id: policy-binding-params
  reason: writing the binding of an admission policy needs get or list on the objects in its paramRef
  after:
    - verbs: *write
      apiGroups: [admissionregistration.k8s.io]
      resources: [validatingadmissionpolicybindings, mutatingadmissionpolicybindings]
      cluster: true
  when: has-params
  keeps:
    - {verbs: [get, list], apiGroups: ["*"], resources: ["*"]}

- id: signer-approve
  reason: approving or denying a certificate request needs approve on its signer
  after:
    - {verbs: [update, patch], apiGroups: [certificates.k8s.io], resources: [certificatesigningrequests/approval], cluster: true}
  keeps:
    - {verbs: [approve], apiGroups: [certificates.k8s.io], resources: [signers]}
  special: true

- id: signer-sign
  reason: writing the status of a certificate request needs sign on its signer
  after:
    - {verbs: [update, patch], apiGroups: [certificates.k8s.io], resources: [certificatesigningrequests/status], cluster: true}
    - {verbs: [update, patch], apiGroups: [certificates.k8s.io], resources: [podcertificaterequests/status]}
  keeps:
    - {verbs: [sign], apiGroups: [certificates.k8s.io], resources: [signers], cluster: true}
  special: true

- id: signer-attest
  reason: writing a ClusterTrustBundle needs attest on its signer
  after:
    - {verbs: *write, apiGroups: [certificates.k8s.io], resources: [clustertrustbundles], cluster: true}
  keeps:
    - {verbs: [attest], apiGroups: [certificates.k8s.io], resources: [signers]}
  special: true

# The approver is in kube-controller-manager. A patch may be an apply that creates the request.
- id: node-certificate
  reason: a kubelet's certificate request is approved automatically only if the sender has this permission
  after:
    - {verbs: [create, patch], apiGroups: [certificates.k8s.io], resources: [certificatesigningrequests], cluster: true}
  keeps:
    - verbs: [create]
      apiGroups: [certificates.k8s.io]
      resources: [certificatesigningrequests/nodeclient, certificatesigningrequests/selfnodeclient]
  special: true

# From 1.36. These four use the request's verb. For a driver, the name is the driver's.
- id: claim-binding-update
  reason: an update that allocates or reserves a ResourceClaim needs update on resourceclaims/binding
  after: &claimUpdate
    - {verbs: [update], apiGroups: [resource.k8s.io], resources: [resourceclaims/status]}
  keeps:
    - {verbs: [update], apiGroups: [resource.k8s.io], resources: [resourceclaims/binding], cluster: true}
  special: true

- id: claim-binding-patch
  reason: a patch that allocates or reserves a ResourceClaim needs patch on resourceclaims/binding
  after: &claimPatch
    - {verbs: [patch], apiGroups: [resource.k8s.io], resources: [resourceclaims/status]}
  keeps:
    - {verbs: [patch], apiGroups: [resource.k8s.io], resources: [resourceclaims/binding], cluster: true}
  special: true

- id: claim-driver-update
  reason: an update of the devices in a ResourceClaim's status needs a permission on resourceclaims/driver
  after: *claimUpdate
  keeps:
    - {verbs: ["associated-node:update", "arbitrary-node:update"], apiGroups: [resource.k8s.io], resources: [resourceclaims/driver]}
  special: true

- id: claim-driver-patch
  reason: a patch of the devices in a ResourceClaim's status needs a permission on resourceclaims/driver
  after: *claimPatch
  keeps:
    - {verbs: ["associated-node:patch", "arbitrary-node:patch"], apiGroups: [resource.k8s.io], resources: [resourceclaims/driver]}
  special: true

- id: unsafe-delete
  reason: deleting an object that the API server cannot read needs this verb too
  after:
    - {verbs: [delete], apiGroups: ["*"], resources: ["*"]}
  noSubresource: true
  when: ignores-read-errors
  keeps:
    - {verbs: [unsafe-delete-ignore-read-errors]}

# The server checks both from 1.35.
- id: websocket
  reason: exec, attach and port-forward over WebSocket need both get and create, and clients fall back from one to the other
  after:
    - {verbs: [get, create], apiGroups: [""], resources: [pods/exec, pods/attach, pods/portforward]}
  keeps:
    - {verbs: [get, create]}

- id: watch-list
  reason: a client can use a watch in place of a list, and falls back to list if the server does not offer that
  after:
    - {verbs: [watch], apiGroups: ["*"], resources: ["*"]}
  noSubresource: true
  when: watch-list
  keeps:
    - {verbs: [list]}

# Evidence reports a request made as someone else as a need for impersonate.
- id: impersonate
  reason: a request made as someone else needs impersonate on the user, and on each group, UID and extra field
  after: &impersonation
    - {verbs: [impersonate], apiGroups: [""], resources: [users, groups, serviceaccounts]}
    - {verbs: [impersonate], apiGroups: [authentication.k8s.io], resources: ["*"]}
  keeps:
    - {verbs: [impersonate], apiGroups: [""], resources: [users, groups, serviceaccounts], cluster: true}
    - {verbs: [impersonate], apiGroups: [authentication.k8s.io], resources: ["*"], cluster: true}
  special: true

# From 1.35. If these are not granted, the server tries plain impersonate.
- id: constrained-impersonation
  reason: without impersonate, a request made as someone else needs the verbs of constrained impersonation
  after: *impersonation
  keeps:
    - verbs: ["impersonate:user-info", "impersonate:serviceaccount", "impersonate:arbitrary-node", "impersonate:associated-node"]
      apiGroups: [authentication.k8s.io]
      resources: ["*"]
      cluster: true
    - verbs:
        ["impersonate-on:user-info:get", "impersonate-on:user-info:list", "impersonate-on:user-info:watch", "impersonate-on:user-info:create",
         "impersonate-on:user-info:update", "impersonate-on:user-info:patch", "impersonate-on:user-info:delete", "impersonate-on:user-info:deletecollection",
         "impersonate-on:serviceaccount:get", "impersonate-on:serviceaccount:list", "impersonate-on:serviceaccount:watch", "impersonate-on:serviceaccount:create",
         "impersonate-on:serviceaccount:update", "impersonate-on:serviceaccount:patch", "impersonate-on:serviceaccount:delete", "impersonate-on:serviceaccount:deletecollection",
         "impersonate-on:arbitrary-node:get", "impersonate-on:arbitrary-node:list", "impersonate-on:arbitrary-node:watch", "impersonate-on:arbitrary-node:create",
         "impersonate-on:arbitrary-node:update", "impersonate-on:arbitrary-node:patch", "impersonate-on:arbitrary-node:delete", "impersonate-on:arbitrary-node:deletecollection",
         "impersonate-on:associated-node:get", "impersonate-on:associated-node:list", "impersonate-on:associated-node:watch", "impersonate-on:associated-node:create",
         "impersonate-on:associated-node:update", "impersonate-on:associated-node:patch", "impersonate-on:associated-node:delete", "impersonate-on:associated-node:deletecollection"]
      apiGroups: ["*"]
      resources: ["*"]
      cluster: true
    # Discovery is made as someone else too.
    - verbs: ["impersonate-on:user-info:get", "impersonate-on:serviceaccount:get", "impersonate-on:arbitrary-node:get", "impersonate-on:associated-node:get"]
      nonResourceURLs: ["*"]
      cluster: true
  unless:
    - {verbs: [impersonate]}

# In these two, the resource is the audience or the signer, and the name is the service account's.
- id: token-audience
  reason: a node needs this verb to get a token for an audience that the pod does not name
  after:
    - {verbs: [create], apiGroups: [""], resources: [serviceaccounts/token]}
  when: from-node
  keeps:
    - {verbs: [request-serviceaccounts-token-audience], apiGroups: [""], resources: ["*"]}

- id: pod-certificate-signer
  reason: a node needs this verb to ask for a pod certificate from a signer that the pod does not name
  after:
    - {verbs: [create, patch], apiGroups: [certificates.k8s.io], resources: [podcertificaterequests]}
  when: from-node
  keeps:
    - {verbs: [request-serviceaccounts-podcertificate-signer], apiGroups: [certificates.k8s.io], resources: ["*"]}

# From 1.37. The server asks about the token's service account, whoever requests the token.
- id: webhook-token
  reason: a service account needs attest to get a token for calls to admission webhooks
  keeps:
    - {verbs: [attest], apiGroups: [authentication.k8s.io], resources: [admissionReviewAPIGroups]}
  special: true

# Admission asks about the pod's service account, and about whoever creates the pod.
- id: pod-security-use
  reason: admission checks "use" when it admits the account's pods, and no request shows that
  keeps:
    - {verbs: [use], apiGroups: [policy, extensions], resources: [podsecuritypolicies]}
    - {verbs: [use], apiGroups: [security.openshift.io], resources: [securitycontextconstraints]}
  special: true

- id: openshift-route-host
  reason: on OpenShift, setting the host or the certificate of a Route needs a permission on routes/custom-host
  after:
    - {verbs: *write, apiGroups: [route.openshift.io], resources: [routes]}
  keeps:
    - {verbs: [create, update], apiGroups: [route.openshift.io], resources: [routes/custom-host]}
  special: true

- id: openshift-endpoints
  reason: on OpenShift, Endpoints with an address inside the cluster's network need create on endpoints/restricted
  after:
    - {verbs: *write, apiGroups: [""], resources: [endpoints]}
  keeps:
    - {verbs: [create], apiGroups: [""], resources: [endpoints/restricted]}
  special: true

- id: openshift-endpoint-slices
  reason: on OpenShift, an EndpointSlice with an address inside the cluster's network needs create on endpointslices/restricted
  after:
    - {verbs: *write, apiGroups: [discovery.k8s.io], resources: [endpointslices]}
  keeps:
    - {verbs: [create], apiGroups: [discovery.k8s.io], resources: [endpointslices/restricted]}
  special: true

# The server does spell the resource in the singular.
- id: openshift-external-ips
  reason: on OpenShift, setting the external IPs of a Service can need create on service/externalips
  after:
    - {verbs: *write, apiGroups: [""], resources: [services]}
  keeps:
    - {verbs: [create], apiGroups: [network.openshift.io], resources: [service/externalips], cluster: true}
  special: true

- id: openshift-build-strategy
  reason: on OpenShift, writing or starting a build needs create on its strategy
  after:
    - verbs: *write
      apiGroups: [build.openshift.io]
      resources: [builds, builds/clone, buildconfigs, buildconfigs/instantiate, buildconfigs/instantiatebinary]
  keeps:
    - verbs: [create]
      apiGroups: [build.openshift.io]
      resources: [builds/docker, builds/optimizeddocker, builds/source, builds/custom, builds/jenkinspipeline]
  special: true

- id: openshift-image-layers
  reason: on OpenShift, a tag that points to an image stream in another namespace needs get on the layers of that stream
  after:
    - {verbs: *write, apiGroups: [image.openshift.io], resources: [imagestreams, imagestreamtags, imagetags]}
  keeps:
    - {verbs: [get], apiGroups: [image.openshift.io], resources: [imagestreams/layers], cluster: true}
  special: true
