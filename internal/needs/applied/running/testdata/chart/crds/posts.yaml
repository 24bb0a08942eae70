apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: posts.blog.example.com}
spec:
  group: blog.example.com
  scope: Namespaced
  names: {kind: Post, plural: posts}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
