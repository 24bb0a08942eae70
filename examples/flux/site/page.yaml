apiVersion: v1
kind: ConfigMap
metadata: {name: page, namespace: blog}
data: {index.html: Hello}
