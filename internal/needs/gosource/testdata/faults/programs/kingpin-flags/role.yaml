apiVersion: apps/v1
kind: Deployment
metadata: {name: kingpin-flags, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: kingpin-flags
      containers:
      - name: main
        image: ko://example.com/cases/kingpin-flags
        args: [-p, short, --services=a, --services=b]
        env: [{name: MY_APP_SECRET_NAMESPACE, value: from-variable}]
