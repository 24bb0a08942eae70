apiVersion: apps/v1
kind: Deployment
metadata: {name: subcommand-nested, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: subcommand-nested
      containers:
      - name: main
        image: ko://example.com/cases/subcommand-nested
        args: [controller, start]
        livenessProbe: {exec: {command: [/app, health]}}
