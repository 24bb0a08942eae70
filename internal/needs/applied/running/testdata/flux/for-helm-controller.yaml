apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: app, namespace: tenant}
spec:
  serviceAccountName: installer
  chart:
    spec:
      chart: ./chart
      sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
  targetNamespace: blog
  interval: 1h
  timeout: 1m
  install: {createNamespace: true}
