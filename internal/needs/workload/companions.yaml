# Images that often share a pod with a controller, by the last part of their name, and what they
# need of the API. Any other container whose source is not given keeps all of the account's permissions.

- images: [kube-rbac-proxy, ose-kube-rbac-proxy, oauth-proxy, ose-oauth-proxy]
  needs:
    - {verbs: [create], apiGroups: [authentication.k8s.io], resources: [tokenreviews]}
    - {verbs: [create], apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews]}

- images: [alpine, busybox, cloud-sql-proxy, configmap-reload, envoy, livenessprobe, memcached, nginx, pause, proxy-init, proxyv2, redis]
