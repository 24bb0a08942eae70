# Every key of a --models file, for inputs/rotator.
version: 1
packages:
  seeds: [example.com/kube]
  unread: ["example.com/kube*"]
  read: [example.com/kube/helper]
  unreadGenerators: [stub-gen]
  skippedGenerators: [table-gen]
  skippedFiles: ["*_table.go"]
functions:
- {match: [example.com/kube.Load], new: {}}
- {match: [example.com/kube.New], unread: true, new: {config: arg0, cache: result, namespaces: '"watched" | unknown'}}
- {match: [example.com/kube.Switch], does: flag, with: [arg0, arg1]}
- {match: [example.com/kube.Client.In], returns: recv, sets: {recv.namespace: arg0}}
- match: ["example.com/kube.Client.{Rotate,RotateEvery}"]
  before: v1.0.0
  requests: [{verbs: [delete], group: "", resource: "secrets"}]
- match: ["example.com/kube.Client.{Rotate,RotateEvery}"]
  since: v1.0.0
  requests:
  - {verbs: [get, update], client: recv, group: "", resource: "secrets", namespace: arg0.Namespace, name: arg0.Name, reason: certificate rotation, since: v1.1.0}
  - {verbs: [delete], group: "", resource: "secrets", before: v1.1.0}
- match: [example.com/kube.Client.Scale]
  requests:
  - {verbs: [update], group: "apps", resource: "deployments", subresource: "scale", namespace: recv.namespace, name: arg0, if: recv.namespace}
  - {verbs: [delete], group: "apps", resource: "deployments", unless: recv.namespace}
- match: [example.com/kube.Client.Raw]
  requests: [{verbsOf: arg0, url: arg1}]
- match: [example.com/kube.Client.Lock]
  requests:
  - {verbs: [create], group: "coordination.k8s.io", resource: "leases", namespace: setting, where: arg0, is: [leases]}
  - {verbs: [delete], group: "", resource: "endpoints", where: arg0, is: [endpoints]}
- match: [example.com/kube.Client.Apply]
  requests:
  - {verbs: [patch], group: "", resource: "configmaps", namespace: "certs", name: arg0, applies: "apply"}
  - {verbs: [update], group: "", resource: "pods", subresource: "finalizers", when: {kind: admission-plugin, name: OwnerReferencesPermissionEnforcement}}
- match: [example.com/kube.Client.Follow]
  requests: [{verbs: [list, watch], group: "", resource: "services", via: cache}]
- match: [example.com/kube.Client.Prune]
  requests: [{verbs: [deletecollection], group: "batch", resource: "jobs", unlock: prune one namespace}]
- match: [example.com/kube.Client.Approve]
  requests: [{verbs: [approve], group: "certificates.k8s.io", resource: "signers", maybe: approves for any signer}]
- match: [example.com/kube.Client.Fetch]
  fills: {object: arg0, namespace: recv.namespace, name: unknown}
  requests: [{verbs: [get], object: arg0, body: arg0, via: cache-if-any}]
- match: [example.com/kube.Client.Grant]
  requests: [{verbs: [create], group: "rbac.authorization.k8s.io", resource: "rolebindings", body: unknown}]
- match: [example.com/kube.Client.Anything]
  requests: [{verbs: [patch], group: unknown, resource: unknown}, {verbs: [get], url: unknown}]
