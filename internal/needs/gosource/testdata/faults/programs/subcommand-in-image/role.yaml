apiVersion: apps/v1
kind: Deployment
metadata: {name: subcommand-in-image, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: subcommand-in-image
      containers:
      - name: main
        image: ko://example.com/cases/subcommand-in-image
        args: [start]
