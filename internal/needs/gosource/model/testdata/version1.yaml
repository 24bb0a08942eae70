version: 1
packages:
  unread: [example.com/certs]
functions:
  - match: ["example.com/certs.{Rotate,RotateEvery}"]
    since: v1.2.0
    requests:
      - {verbs: [get, update], client: arg0, group: "", resource: "secrets", namespace: arg1.Namespace, name: arg1.Name, reason: rotation}
  - match: [os.Exit]
    does: nothing
