apiVersion: v1
kind: ServiceAccount
metadata: {name: flux, namespace: default}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: kustomize-controller, namespace: default}
spec:
  selector: {matchLabels: {app: flux}}
  template:
    metadata: {labels: {app: flux}}
    spec:
      serviceAccountName: flux
      containers: [{name: manager, image: example.com/kustomize-controller, args: [--default-service-account=tenant]}]
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: site, namespace: shop}
spec: {serviceAccountName: agent, suspend: true}
