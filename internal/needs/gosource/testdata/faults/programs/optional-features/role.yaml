apiVersion: apps/v1
kind: Deployment
metadata: {name: optional-features, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: optional-features
      containers:
      - name: main
        image: ko://example.com/cases/optional-features
