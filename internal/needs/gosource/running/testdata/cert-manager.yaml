apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: root, namespace: shop}
spec:
  isCA: true
  commonName: root
  secretName: root
  privateKey: {algorithm: ECDSA}
  issuerRef: {kind: ClusterIssuer, name: self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: shop, namespace: shop}
spec: {ca: {secretName: root}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: web, namespace: shop}
spec:
  dnsNames: [shop.example]
  secretName: web
  privateKey: {algorithm: ECDSA}
  issuerRef: {name: shop}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: front, namespace: shop, annotations: {cert-manager.io/issuer: shop}}
spec:
  defaultBackend: {service: {name: front, port: {number: 80}}}
  tls: [{secretName: front, hosts: [shop.example]}]
---
# It has no rules, so the server never calls it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: shop, annotations: {cert-manager.io/inject-ca-from: shop/web}}
webhooks:
- name: check.shop.example
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {namespace: shop, name: web}}
