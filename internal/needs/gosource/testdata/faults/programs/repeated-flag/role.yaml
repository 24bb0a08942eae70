apiVersion: apps/v1
kind: Deployment
metadata: {name: repeated-flag, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: repeated-flag
      containers:
      - name: main
        image: ko://example.com/cases/repeated-flag
        args: [--source=pod, --source=service]
