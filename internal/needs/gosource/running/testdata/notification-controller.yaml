apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: named, namespace: shop}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: labelled, namespace: shop, labels: {team: shop}}
---
apiVersion: v1
kind: Secret
metadata: {name: push, namespace: shop, labels: {reconcile.fluxcd.io/watch: Enabled}}
stringData: {token: example}
---
apiVersion: notification.toolkit.fluxcd.io/v1
kind: Receiver
metadata: {name: push, namespace: shop}
spec:
  type: generic
  secretRef: {name: push}
  resources:
  - {kind: GitRepository, name: named}
  - {kind: GitRepository, name: "*", matchLabels: {team: shop}}
---
apiVersion: notification.toolkit.fluxcd.io/v1beta3
kind: Provider
metadata: {name: chat, namespace: shop}
spec: {type: generic, secretRef: {name: chat}}
---
apiVersion: notification.toolkit.fluxcd.io/v1beta3
kind: Alert
metadata: {name: chat, namespace: shop}
spec:
  providerRef: {name: chat}
  eventSources: [{kind: GitRepository, name: "*", matchLabels: {team: shop}}]
---
# The controller reports the absent Provider with an event.
apiVersion: notification.toolkit.fluxcd.io/v1beta3
kind: Alert
metadata: {name: broken, namespace: shop}
spec:
  providerRef: {name: absent}
  eventSources: [{kind: GitRepository, name: "*"}]
