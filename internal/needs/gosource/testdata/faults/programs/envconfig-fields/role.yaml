apiVersion: apps/v1
kind: Deployment
metadata: {name: envconfig-fields, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: envconfig-fields
      containers:
      - name: main
        image: ko://example.com/cases/envconfig-fields
        env: [{name: APP_POD_NAMESPACE, value: split}, {name: VAULT, value: tagged}]
