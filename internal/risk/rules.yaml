# The rules of `leastwise audit`, most important first. An id never changes: users accept findings by id.
#
# A rule with `permissions` reports a binding that grants any of them. The severity comes from
# `scopes`, or from `named` for a grant with resourceNames. A scope that is not listed gives no
# finding. The subject must also have every entry of a permission's `with`, through any binding.
# `namespacedRemedy` and `namedRemedy` replace `remedy` for a grant that is already that narrow.
# The other rules have a `severity`, and `ranking` says when a finding has a different one.

- id: cluster-admin
  title: Is cluster-admin
  severity: critical
  why: >-
    The subject can use every verb on every resource, in every namespace. Anyone who gets its credential
    controls the cluster, the Secrets and the nodes, and can hide what they did.
  remedy: >-
    Bind a role that lists only what the subject uses. `leastwise fix` writes such a role from source or
    audit logs. If the subject must be able to install every kind of object, accept the finding and
    protect the subject's namespace.

- id: path-to-cluster-admin
  title: Can become cluster-admin
  severity: critical
  ranking: High if a step depends on an assumption, such as the node that a pod may be scheduled on.
  why: >-
    The subject is not cluster-admin, but can become cluster-admin in one or more steps. A list of its
    permissions does not show this, and an attacker needs only the permission for the first step.
  remedy: >-
    Remove or narrow the permission for the first step, or move the service account that this step leads
    to into a separate namespace. `leastwise paths --from SUBJECT` shows each step.

- id: applied-as-cluster-admin
  title: Applies manifests as cluster-admin
  severity: high
  why: >-
    The object's manifests are applied with every permission. Anyone who can change its Git repository,
    chart or image can change anything in the cluster.
  remedy: >-
    In the object, name a service account that has only the permissions that these manifests need.
    Accept the finding for the one object that manages the cluster itself.

- id: tenant-lockdown
  title: Is not locked down for tenants
  severity: high
  ranking: >-
    Medium if the controller is not cluster-admin. Low if the controller impersonates a service account,
    but the other lockdown settings are missing.
  why: >-
    The controller applies an object's manifests with its own permissions, not with those of the
    object's author. Anyone who can create such an object can use the controller's permissions. Often
    that is everyone with `edit` in one namespace.
  remedy: Make the controller impersonate a service account in the object's own namespace.

- id: forbidden-access
  title: Has a permission that an invariant forbids
  severity: high
  ranking: An invariant can set its own severity.
  why: An invariant in the configuration file says that this subject must not have this permission.
  remedy: Remove the permission. If the permission is intended, change the invariant.

- id: forbidden-path
  title: Has a path that an invariant forbids
  severity: critical
  ranking: An invariant can set its own severity.
  why: An invariant in the configuration file says that this subject must have no path to this target.
  remedy: >-
    Remove a step of the path that `leastwise paths --from SUBJECT` shows. If the path is intended,
    change the invariant.

- id: wildcard-resources
  title: Has a wildcard that includes dangerous resources
  severity: high
  ranking: The highest severity of the rules that the wildcard includes. Those rules are not reported separately.
  why: >-
    `resources: ["*"]` includes Secrets and subresources such as pods/exec and nodes/proxy, even with
    read-only verbs. It also includes every resource that is installed later.
  remedy: Replace "*" with the resources that the subject uses.

- id: escalate-roles
  title: Can write roles with permissions that it does not have
  permissions:
  - verbs: [escalate]
    resources: [clusterroles.rbac.authorization.k8s.io]
    with: [{verbs: [create, update, patch], resources: [clusterroles.rbac.authorization.k8s.io], anyName: true}]
  - verbs: [escalate]
    resources: [roles.rbac.authorization.k8s.io]
    with: [{verbs: [create, update, patch], resources: [roles.rbac.authorization.k8s.io], anyName: true}]
  scopes: {cluster: high, system: high, other: high, own: medium}
  named: {cluster: high, system: high, other: high, own: medium}
  why: >-
    Normally, a subject can put only its own permissions into a role. `escalate` turns this check off.
    The subject can add any permission to a role, and gets that permission at once if the role is bound
    to the subject.
  remedy: Remove `escalate`, and grant the subject the permissions that it must put into roles.

- id: bind-roles
  title: Can bind roles with permissions that it does not have
  permissions:
  - verbs: [bind]
    resources: [clusterroles.rbac.authorization.k8s.io]
    with:
    - verbs: [create, update, patch]
      resources: [clusterrolebindings.rbac.authorization.k8s.io, rolebindings.rbac.authorization.k8s.io]
  - verbs: [bind]
    resources: [roles.rbac.authorization.k8s.io]
    with: [{verbs: [create, update, patch], resources: [rolebindings.rbac.authorization.k8s.io]}]
  scopes: {cluster: high, system: high, other: high, own: medium}
  named: {cluster: medium, system: medium, other: medium, own: low}
  why: >-
    Normally, a subject can bind a role only if the subject has all of the role's permissions. `bind`
    turns this check off. The subject can bind the role to anyone, including itself.
  remedy: Use resourceNames to limit `bind` to the roles that the subject must bind.
  namedRemedy: Check that the named roles grant nothing that the subject must not have. Then accept the finding.

- id: impersonate
  title: Can impersonate others
  permissions:
  - {verbs: [impersonate], resources: [users, serviceaccounts]}
  - verbs: [impersonate]
    resources: [groups]
    with: [{verbs: [impersonate], resources: [users, serviceaccounts], anyScope: true, anyName: true}]
  - {verbs: ["impersonate:user-info"], resources: [users.authentication.k8s.io], since: 36}
  - {verbs: ["impersonate:serviceaccount"], resources: [serviceaccounts.authentication.k8s.io], since: 36}
  - {verbs: ["impersonate:arbitrary-node"], resources: [nodes.authentication.k8s.io], since: 36}
  - {verbs: ["impersonate:associated-node"], resources: [nodes.authentication.k8s.io], names: ["*"], since: 36}
  scopes: {cluster: high, system: high, other: high, own: medium}
  named: {cluster: high, system: high, other: high, own: medium}
  why: >-
    The subject can use the permissions of everyone that it can impersonate. If it can impersonate
    groups, that includes system:masters, which has every permission without any binding.
  remedy: >-
    Limit the permission with resourceNames. For service accounts, also grant it with a RoleBinding in
    their namespace.
  namedRemedy: &named >-
    The permission is already limited by resourceNames. Remove it if it is not used. Otherwise, accept
    the finding.

- id: token-create
  title: Can create service account tokens
  permissions:
  - {verbs: [create], resources: [serviceaccounts/token]}
  scopes: {cluster: high, system: high, other: high, own: medium}
  named: {cluster: high, system: high, other: high, own: medium}
  why: >-
    Anyone with a service account's token can act as that service account. The subject can use the
    permissions of every service account that it can create a token for.
  remedy: >-
    Grant the permission with a Role in the service account's namespace, and use resourceNames to limit
    it to that service account.
  namespacedRemedy: >-
    Use resourceNames to limit the permission to the service accounts that the subject must act as.
  namedRemedy: *named

- id: client-certificate
  title: Can issue client certificates
  permissions:
  - verbs: [approve]
    resources: [signers.certificates.k8s.io]
    names: [kubernetes.io/kube-apiserver-client, kubernetes.io/*]
    with:
    - {verbs: [create], resources: [certificatesigningrequests.certificates.k8s.io]}
    - {verbs: [update, patch], resources: [certificatesigningrequests.certificates.k8s.io/approval]}
  scopes: {cluster: high}
  why: >-
    The subject can request and approve a certificate for any user, and for any group except
    system:masters. Kubernetes cannot revoke a certificate.
  remedy: >-
    Use resourceNames to limit `approve` to the subject's own signer, or let another subject approve the
    requests.

- id: node-certificate
  title: Can get any node's certificate
  permissions:
  - verbs: [create]
    resources: [certificatesigningrequests.certificates.k8s.io/nodeclient]
    with:
    - {verbs: [create], resources: [certificatesigningrequests.certificates.k8s.io]}
    - {verbs: [get, list, watch], resources: [certificatesigningrequests.certificates.k8s.io]}
  - verbs: [approve]
    resources: [signers.certificates.k8s.io]
    names: [kubernetes.io/kube-apiserver-client-kubelet, kubernetes.io/*]
    with:
    - {verbs: [create], resources: [certificatesigningrequests.certificates.k8s.io]}
    - {verbs: [update, patch], resources: [certificatesigningrequests.certificates.k8s.io/approval]}
  scopes: {cluster: high}
  why: >-
    The subject can get a kubelet certificate for any node. With that certificate, it can get the
    Secrets and tokens of the node's pods.
  remedy: >-
    Grant the permission only to the group that new nodes use to join the cluster, and make that group's
    bootstrap tokens expire soon.

- id: pod-certificate
  title: Can request the certificates of any pod
  permissions:
  - {verbs: [create], resources: [podcertificaterequests.certificates.k8s.io], since: 37}
  scopes: {cluster: medium, system: medium, other: medium, own: low}
  why: >-
    A signer trusts what a PodCertificateRequest says about its pod and service account. The API server
    checks these fields only for kubelets, so any other subject can get a certificate for any pod.
  remedy: Remove the permission. Kubelets have it from the Node authorizer, and signers need only the status.

- id: trust-bundle-write
  title: Can change which certificate authorities pods trust
  permissions:
  - verbs: [attest]
    resources: [signers.certificates.k8s.io]
    with: [{verbs: [create, update, patch], resources: [clustertrustbundles.certificates.k8s.io], anyName: true}]
    since: 37
  scopes: {cluster: medium}
  why: >-
    Pods mount the ClusterTrustBundles of a signer. The subject can add its own certificate authority to
    them, and then act as the servers and clients that those pods trust.
  remedy: Use resourceNames to limit `attest` to the subject's own signer.

- id: workload-write
  title: Can run pods
  permissions:
  - {verbs: [create], resources: [pods, jobs.batch]}
  - verbs: [create, update, patch]
    resources: [deployments.apps, daemonsets.apps, statefulsets.apps, replicasets.apps, cronjobs.batch, replicationcontrollers]
  scopes: {cluster: high, system: high, other: high, own: medium}
  named: {cluster: high, system: high, other: high, own: medium}
  why: >-
    A pod can run as any service account in its namespace and mount any Secret there, at every Pod
    Security level. If no level is enforced, the pod can also take control of its node.
  remedy: >-
    Grant the permission only in the namespaces that the subject manages. Keep service accounts with
    more permissions out of those namespaces, and enforce the baseline Pod Security level there.
  namespacedRemedy: >-
    Remove the permission if the subject runs no pods. Otherwise, keep more powerful service accounts
    and Secrets out of this namespace, and enforce the baseline Pod Security level there.

- id: pod-exec
  title: Can run commands in pods
  permissions:
  - {verbs: [create], resources: [pods/exec, pods/attach]}
  - {verbs: [get], resources: [pods/exec, pods/attach], before: 35}
  - {verbs: [update, patch], resources: [pods/ephemeralcontainers]}
  scopes: {cluster: high, system: high, other: high, own: medium}
  named: {cluster: medium, system: high, other: medium, own: medium}
  why: >-
    A command in a pod can read the pod's token and Secrets. Before Kubernetes 1.35, `get` is enough to
    exec over WebSocket.
  remedy: >-
    Grant the permission only in the namespaces where it is needed. Grant it to people only while they
    need it.
  namespacedRemedy: >-
    Grant the permission only while it is needed, and keep the pods of more powerful service accounts
    out of this namespace.

- id: pod-write
  title: Can change running pods
  permissions:
  - {verbs: [update, patch], resources: [pods]}
  scopes: {cluster: high, system: high, other: high, own: medium}
  named: {cluster: medium, system: high, other: medium, own: medium}
  why: >-
    The subject can change the image of a running pod. The new image runs with that pod's token and
    Secrets. RBAC cannot limit a write to labels or annotations.
  remedy: >-
    Grant the permission only in the namespaces where it is needed. If it must be cluster-wide, use a
    ValidatingAdmissionPolicy to deny image changes by this subject.
  namespacedRemedy: >-
    Keep the pods of more powerful service accounts out of this namespace, or deny image changes with an
    admission policy.

- id: node-proxy
  title: Can use the kubelet API
  permissions:
  - {verbs: [get, create], resources: [nodes/proxy]}
  scopes: {cluster: high}
  named: {cluster: high}
  why: >-
    Even with only `get` on nodes/proxy, a subject that can connect to the kubelet can run commands in
    any pod on the node. Admission control does not check these commands, and the audit log does not
    record them.
  remedy: >-
    Replace nodes/proxy with nodes/metrics or nodes/stats. From Kubernetes 1.33, there are also
    nodes/pods, nodes/healthz and nodes/configz.

- id: secret-read
  title: Can read Secrets
  permissions:
  - {verbs: [get, list, watch, patch, deletecollection], resources: [secrets]}
  scopes: {cluster: high, system: high, other: medium, own: medium}
  named: {cluster: medium, system: medium, other: low, own: info}
  why: >-
    Secrets contain the passwords, keys and tokens of other workloads and systems. Like `get`, the verbs
    `list`, `watch`, `patch` and `deletecollection` return the contents of Secrets.
  remedy: >-
    Grant the permission with a Role in each namespace where it is needed, and add resourceNames if the
    names are known. A controller's cache must then be limited to the same namespaces and names.
  namespacedRemedy: >-
    Use resourceNames to limit the permission to the Secrets that the subject reads. A list or watch
    request must then select a Secret by name.
  namedRemedy: *named

- id: token-secret
  title: Can get tokens by creating Secrets
  permissions:
  - verbs: [create]
    resources: [secrets]
    with: [{verbs: [get, list, watch, patch, deletecollection], resources: [secrets]}]
  scopes: {cluster: high, system: high, other: high, own: medium}
  why: >-
    When a Secret of type kubernetes.io/service-account-token is created, Kubernetes adds a token for
    the service account that the Secret names. A subject that can create and read Secrets can therefore
    act as every service account in the namespace.
  remedy: >-
    Create the Secrets at install time and limit the permissions with resourceNames, or deny this type
    of Secret with a ValidatingAdmissionPolicy.

- id: secret-write
  title: Can write Secrets
  permissions:
  - {verbs: [create, update, patch, delete, deletecollection], resources: [secrets]}
  scopes: {cluster: high, system: high, other: medium, own: medium}
  named: {cluster: medium, system: medium, other: low, own: info}
  why: >-
    The subject can add or replace the credentials and certificates that other workloads trust. In
    kube-system, a new Secret can be a bootstrap token, with which a node can join the cluster.
  remedy: >-
    Grant the permission with a Role in each namespace where it is needed, and use resourceNames to
    limit which Secrets the subject can change.
  namespacedRemedy: >-
    Create the Secrets at install time, and use resourceNames to limit which Secrets the subject can
    change.
  namedRemedy: *named

- id: mutating-admission
  title: Can change mutating admission
  permissions:
  - verbs: [create, update, patch, delete, deletecollection]
    resources:
    - mutatingwebhookconfigurations.admissionregistration.k8s.io
    - mutatingadmissionpolicies.admissionregistration.k8s.io
    - mutatingadmissionpolicybindings.admissionregistration.k8s.io
  scopes: {cluster: high}
  named: {cluster: high}
  why: >-
    A mutating webhook or policy can add a container to every new pod. Access to one configuration is
    enough, because the subject can change which requests the configuration matches.
  remedy: >-
    If the subject only sets a CA bundle, let a certificate manager's CA injector do that, or use a
    ValidatingAdmissionPolicy that allows changes only to that field.

- id: validating-admission
  title: Can change validating admission
  permissions:
  - verbs: [create, update, patch, delete, deletecollection]
    resources:
    - validatingwebhookconfigurations.admissionregistration.k8s.io
    - validatingadmissionpolicies.admissionregistration.k8s.io
    - validatingadmissionpolicybindings.admissionregistration.k8s.io
  scopes: {cluster: high}
  named: {cluster: medium}
  why: >-
    The subject can turn off the cluster's policies or block any write. It can also have every object
    that is written, including Secrets, sent to its own webhook.
  remedy: Use resourceNames to limit the permission to the subject's own configuration.
  namedRemedy: *named

- id: apiservice-write
  title: Can redirect API groups
  permissions:
  - {verbs: [create, update, patch, delete, deletecollection], resources: [apiservices.apiregistration.k8s.io]}
  scopes: {cluster: high}
  named: {cluster: medium}
  why: >-
    An APIService says which server handles an API group. The subject can send a group's requests to its
    own server, or make the group unavailable.
  remedy: Use resourceNames to limit the permission to the subject's own APIService.
  namedRemedy: *named

- id: node-write
  title: Can change nodes
  permissions:
  - {verbs: [create, update, patch, delete, deletecollection], resources: [nodes]}
  - {verbs: [update, patch], resources: [nodes/status]}
  scopes: {cluster: high}
  named: {cluster: medium}
  why: >-
    A node's labels, taints and conditions decide where pods run. The subject can therefore have
    sensitive pods scheduled on a node that it controls. A write to nodes/status can also change labels.
  remedy: >-
    Remove the permission, or use a ValidatingAdmissionPolicy to limit which node and which fields the
    subject can change.

- id: host-volume
  title: Can mount a node's files through a volume
  permissions:
  - verbs: [create]
    resources: [persistentvolumes]
    with:
    - {verbs: [create], resources: [persistentvolumeclaims], anyScope: true}
    - &runs-pods
      verbs: [create]
      resources: [pods, jobs.batch, deployments.apps, daemonsets.apps, statefulsets.apps, replicasets.apps, cronjobs.batch, replicationcontrollers]
      anyScope: true
  scopes: {cluster: high}
  why: >-
    A PersistentVolume can point to any file or directory on a node. A pod can mount the volume through
    a claim, even at the restricted Pod Security level.
  remedy: >-
    Let only a provisioner that cannot run pods create volumes, or deny hostPath and local volumes with
    an admission policy.

- id: pod-security-bypass
  title: Can turn off Pod Security and run pods
  permissions:
  - verbs: [update, patch]
    resources: [namespaces, namespaces/status, namespaces/finalize]
    with: [{<<: *runs-pods, anyScope: false}]
  scopes: {cluster: high, system: high, other: high, own: medium}
  named: {cluster: high, system: high, other: high, own: medium}
  why: >-
    The Pod Security level is a label on the Namespace. The subject can remove the label, and then run a
    privileged pod that takes control of a node.
  remedy: >-
    Remove the permission to change namespaces, or protect the pod-security.kubernetes.io labels with an
    admission policy.

- id: namespace-write
  title: Can change namespaces
  permissions:
  - {verbs: [update, patch], resources: [namespaces, namespaces/status, namespaces/finalize]}
  scopes: {cluster: medium, system: medium, other: medium, own: low}
  named: {cluster: low, system: medium, other: low, own: low}
  why: >-
    A Namespace's labels decide its Pod Security level, and which webhooks and network policies apply to
    it. Even a RoleBinding can grant the permission to change the Namespace that the RoleBinding is in.
  remedy: Remove the permission, or use resourceNames to limit it to the namespaces that the subject manages.
  namedRemedy: *named

- id: crd-write
  title: Can change CustomResourceDefinitions
  permissions:
  - {verbs: [create, update, patch, delete, deletecollection], resources: [customresourcedefinitions.apiextensions.k8s.io]}
  scopes: {cluster: medium}
  named: {cluster: low}
  why: >-
    Deleting a CRD deletes all its objects, and a conversion webhook can read and change those objects.
    The objects can be the policies of other controllers.
  remedy: >-
    Install the CRDs together with the other manifests, or use resourceNames to limit the permission to
    the subject's own CRDs.
  namedRemedy: *named

- id: traffic-redirect
  title: Can redirect Services
  permissions:
  - {verbs: [create, update, patch], resources: [services, endpoints, endpointslices.discovery.k8s.io]}
  - {verbs: [update, patch], resources: [services/status]}
  scopes: {cluster: medium, system: medium}
  why: >-
    The subject can point a Service, such as DNS or a webhook, at its own pod. It can also give a
    Service an external address, and intercept the traffic to that address.
  remedy: Grant the permission only in the namespaces whose Services the subject manages.
  namespacedRemedy: >-
    Limit the permission with resourceNames, or move the Services that the subject manages out of
    kube-system.

- id: aws-auth-write
  title: Can change which AWS identities have access
  permissions:
  - {verbs: [update, patch], resources: [configmaps], namespace: kube-system, names: [aws-auth], ifPresent: true}
  scopes: {cluster: high, system: high}
  why: On EKS, the aws-auth ConfigMap maps AWS roles and users to groups, including system:masters.
  remedy: Do not grant write access to ConfigMaps in kube-system, or move the cluster to EKS access entries.

- id: configmap-write
  title: Can change the cluster's own configuration
  permissions:
  - {verbs: [update, patch], resources: [configmaps], namespace: kube-system}
  - {verbs: [update, patch], resources: [configmaps], namespace: kube-system, names: [coredns, kube-proxy, kubelet-config, kubeadm-config]}
  scopes: {cluster: medium, system: medium}
  why: >-
    ConfigMaps in kube-system configure DNS, kube-proxy and nodes that join the cluster. On EKS,
    aws-auth says which AWS identities are cluster-admin.
  remedy: Grant the permission with a Role in the subject's own namespace, or limit it with resourceNames.
  namespacedRemedy: Use resourceNames to limit the permission to the subject's own ConfigMaps.

- id: pod-network
  title: Can connect to pods through the API server
  permissions:
  - {verbs: [get, create], resources: [pods/proxy, services/proxy]}
  - {verbs: [create], resources: [pods/portforward]}
  - {verbs: [get], resources: [pods/portforward], before: 35}
  scopes: {cluster: medium, system: medium, other: low, own: low}
  why: >-
    No NetworkPolicy checks these connections. A forwarded port also reaches programs that listen only
    on localhost.
  remedy: Grant the permission only in the namespaces where it is needed.
  namespacedRemedy: Grant the permission only while it is needed, or limit it with resourceNames.

- id: rbac-write
  title: Can grant its own permissions to others
  permissions:
  - verbs: [create, update, patch, delete, deletecollection]
    resources:
    - clusterroles.rbac.authorization.k8s.io
    - clusterrolebindings.rbac.authorization.k8s.io
    - roles.rbac.authorization.k8s.io
    - rolebindings.rbac.authorization.k8s.io
  scopes: {cluster: low, system: low, other: low, own: low}
  why: >-
    Without `bind` or `escalate`, the subject cannot get more permissions, because the API server lets
    it grant only the permissions that it has. The subject can still grant those to others, or remove
    the permissions of others.
  remedy: Create roles and bindings at install time, or limit the permission with resourceNames.
  namedRemedy: *named

- id: anonymous-access
  title: Grants access without credentials
  severity: high
  ranking: Low if the binding only allows reading named objects or URLs.
  why: Anyone who can connect to the API server has these permissions, unless anonymous authentication is off.
  remedy: Bind the role only to the service accounts or groups that use it.

- id: all-authenticated
  title: Grants access to everyone with credentials
  severity: medium
  ranking: >-
    High if another rule reports the same grant as medium or higher. Info if the binding only allows
    reading named objects or URLs.
  why: >-
    Every user, node and pod is in system:authenticated. On some managed clusters, so is everyone who
    has an account with the cloud provider.
  remedy: Bind the role only to the service accounts or groups that use it.

- id: all-service-accounts
  title: Grants access to a whole group of service accounts
  severity: medium
  ranking: The same as for all-authenticated, but at most low for the service accounts of one namespace.
  why: >-
    Every pod whose service account is in the group has these permissions, including pods that are
    deployed later.
  remedy: Bind the role only to the service accounts that use it.

- id: default-account
  title: Grants access to a default service account
  severity: medium
  ranking: Low if no other rule reports the same grant as medium or higher.
  why: Every pod in the namespace that names no service account runs as `default`, and so has these permissions.
  remedy: Give the workload its own service account, and bind the role to that service account.

- id: node-widened
  title: Grants nodes more than the Node authorizer does
  severity: low
  ranking: >-
    The highest severity with which another rule reports the same grant. No rule counts the permissions
    that NodeRestriction blocks. Medium if a node may choose the API server's audience for a token, and
    high if a pod without a token then gives it a path to cluster-admin.
  why: >-
    A request is allowed if any authorizer allows it. The Node authorizer limits a kubelet to the
    objects of its own pods, but does not limit what RBAC grants. NodeRestriction never limits reads.
  remedy: Delete the binding. Kubelets need no RBAC permissions if the Node authorizer is on.

- id: daemonset-token
  title: Puts a powerful token on every node
  severity: high
  why: >-
    A DaemonSet's token is on each node that the DaemonSet runs on. An attacker who controls any of
    these nodes gets the token's permissions.
  remedy: >-
    Move the work that needs the dangerous permissions to a Deployment with its own service account.
    Grant the DaemonSet only what it needs on each node.

- id: aws-auth-admin
  title: Makes an AWS identity cluster-admin
  severity: critical
  why: >-
    The aws-auth ConfigMap puts this AWS role or user in a group that is cluster-admin. IAM decides who
    can use the AWS identity, and RBAC does not show that.
  remedy: Map the AWS identity to a group with fewer permissions, and review who can use the AWS identity.

- id: cloud-identity
  title: Has an identity outside the cluster
  severity: low
  ranking: Medium for a default service account.
  why: >-
    Anyone who can act as this service account, for example by running a pod in its namespace, also gets
    its permissions at the cloud provider. Those permissions can include access to this cluster, and
    RBAC does not show them.
  remedy: Review the cloud role's policy. `leastwise paths --to SUBJECT` shows who can act as the service account.

- id: shared-role
  title: Shares a powerful role among workloads
  severity: low
  why: >-
    Each workload has the permissions that all the workloads need together. An attacker who controls the
    least important workload gets the permissions of the most powerful one.
  remedy: Give each workload its own service account and role. `leastwise fix` splits a shared role.

- id: static-token
  title: Has a powerful token that never expires
  severity: high
  why: >-
    A token in a Secret is valid until the Secret is deleted. Anyone who reads the token can act as the
    service account. So the finding is as severe as the worst finding of the account's binding.
  remedy: Delete the Secret, and use projected tokens or `kubectl create token`.

- id: widens-built-in-role
  title: Adds dangerous permissions to view, edit or admin
  severity: low
  why: >-
    The role is aggregated into a built-in role. Every subject that is bound to the built-in role, now
    or later, gets these permissions without a new binding.
  remedy: Remove the aggregation label, or move these rules to a role without that label.

- id: wildcard
  title: Uses a wildcard
  severity: low
  why: >-
    A wildcard also grants everything that is added later. A wildcard verb includes `deletecollection`
    and special verbs such as `bind` and `impersonate`.
  remedy: List the verbs, API groups and resources that the subject uses.

- id: missing-role
  title: Binds a role that is not defined
  severity: low
  why: >-
    The binding grants nothing while the role does not exist. Anyone who creates a role with that name
    decides what the binding grants.
  remedy: Correct the name or kind in roleRef, add the role to the input, or delete the binding.

- id: missing-subject
  title: Binds a service account that is not defined
  severity: low
  ranking: >-
    Info if the files define no service account in that namespace, because another installation probably
    defines it.
  why: Anyone who can create a service account with that name gets the role's permissions.
  remedy: Correct the name or namespace, or remove the subject from the binding.

- id: dead-binding
  title: Binds a cluster-scoped role in a namespace
  severity: low
  why: >-
    A RoleBinding grants permissions only on namespaced resources. This RoleBinding therefore grants
    nothing, and its subjects' requests will be denied.
  remedy: If the permissions are needed, replace the RoleBinding with a ClusterRoleBinding. Otherwise, delete it.

- id: dead-rule
  title: Has a rule that grants nothing
  severity: low
  why: >-
    The API server accepts such a rule without an error. Either the program is missing a permission that
    it needs, or the rule is unnecessary and misleads reviewers.
  remedy: If the permission is needed, correct the rule. Otherwise, delete the rule.

- id: crossed-groups
  title: Has a rule that a namespace admin cannot write
  severity: low
  why: >-
    A rule grants each of its resources in each of its API groups, also where no such resource exists. Nobody
    but a cluster-admin has those permissions, so the API server refuses the Role to a namespace admin with
    "attempting to grant RBAC permissions not currently held".
  remedy: Write one rule for each API group.
