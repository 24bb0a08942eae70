apiVersion: apps/v1
kind: Deployment
metadata: {name: urfave-commands, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: urfave-commands
      containers:
      - name: main
        image: ko://example.com/cases/urfave-commands
        args: [serve, --workers=by-alias]
        env: [{name: SECRETS, value: from-variable}]
