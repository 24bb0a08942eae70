apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: app, namespace: tenant}
spec:
  serviceAccountName: installer
  sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
  path: ./flux/app
  interval: 1h
  retryInterval: 2s
  timeout: 1m
  prune: true
  wait: true
