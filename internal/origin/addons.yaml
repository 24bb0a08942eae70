# Well-known add-ons. An install counts as one of them if it has one of the names, or if one of its accounts runs one of the
# images. An image is written as the last part of its path, or as the part before that with a slash.
# optionalAccounts are those that the add-on's bindings name although they may not be installed.
- {name: argocd, names: [argo-cd], images: [argocd]}
- {name: argo-rollouts, images: [argo-rollouts]}
- {name: argo-workflows, images: [workflow-controller]}
- {name: aws-ebs-csi-driver, images: [aws-ebs-csi-driver]}
- {name: aws-load-balancer-controller, images: [aws-load-balancer-controller]}
- {name: calico, names: [tigera-operator], images: [calico/, tigera/], optionalAccounts: [calico-cni-plugin]}
- {name: cert-manager, images: [cert-manager-controller, cert-manager-cainjector, cert-manager-webhook]}
- {name: cilium, images: [cilium/]}
- {name: cloudnative-pg, images: [cloudnative-pg]}
- {name: cluster-autoscaler, images: [cluster-autoscaler]}
- {name: coredns, images: [coredns]}
- {name: crossplane, images: [crossplane/]}
- {name: descheduler, images: [descheduler]}
- {name: external-dns, images: [external-dns]}
- {name: external-secrets, images: [external-secrets]}
- {name: falco, images: [falcosecurity/]}
- {name: flannel, images: [flannel]}
- {name: fluent-bit, images: [fluent-bit]}
- name: flux
  names: [flux2]
  images: [fluxcd/]
  optionalAccounts: [helm-controller, image-automation-controller, image-reflector-controller, kustomize-controller, notification-controller,
    source-controller, source-watcher]
- {name: gatekeeper, images: [gatekeeper]}
- {name: grafana, images: [grafana/]}
- {name: ingress-nginx, images: [ingress-nginx/]}
- {name: istio, names: [istiod], images: [pilot]}
- {name: karpenter, images: [karpenter/]}
- {name: keda, names: [keda-operator], images: [kedacore/]}
- {name: kindnet, images: [kindnetd]}
- {name: kube-prometheus, names: [kube-prometheus-stack, prometheus], images: [prometheus-operator/]}
- {name: kube-state-metrics, images: [kube-state-metrics]}
- {name: kueue, images: [kueue]}
- {name: kured, images: [kured]}
- {name: kyverno, images: [kyverno/]}
- {name: linkerd, images: [linkerd/]}
- {name: local-path-provisioner, images: [local-path-provisioner]}
- {name: longhorn, images: [longhornio/]}
- {name: metallb, images: [metallb/]}
- {name: metrics-server, images: [metrics-server]}
- {name: reloader, images: [reloader]}
- {name: rook, names: [rook-ceph], images: [rook/]}
- {name: sealed-secrets, images: [sealed-secrets-controller]}
- {name: tekton-pipelines}
- {name: traefik, images: [traefik]}
- {name: velero, images: [velero]}
