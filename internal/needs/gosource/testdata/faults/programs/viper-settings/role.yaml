apiVersion: apps/v1
kind: Deployment
metadata: {name: viper-settings, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: viper-settings
      containers:
      - name: main
        image: ko://example.com/cases/viper-settings
        args: [--pods=from-flag]
        env: [{name: APP_PODS, value: unused}, {name: APP_SECRET_NAMESPACE, value: from-variable}]
