apiVersion: apps/v1
kind: Deployment
metadata: {name: informer-by-flag, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: informer-by-flag
      containers:
      - name: main
        image: ko://example.com/cases/informer-by-flag
        args: [--secret=ca]
